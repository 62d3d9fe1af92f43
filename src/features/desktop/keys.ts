// Keys as a model names them. Those that desktops keep for themselves, and those that paste, are refused.
import { ExpectedError } from '../../core/errors.ts';
import type { Stroke } from './protocol.ts';

const NAMED = new Map<string, number>([
  ...Object.entries({
    enter: 0xff0d,
    return: 0xff0d,
    tab: 0xff09,
    esc: 0xff1b,
    escape: 0xff1b,
    space: 0x20,
    plus: 0x2b,
    backspace: 0xff08,
    delete: 0xffff,
    home: 0xff50,
    left: 0xff51,
    up: 0xff52,
    right: 0xff53,
    down: 0xff54,
    pageup: 0xff55,
    pagedown: 0xff56,
    end: 0xff57,
  }),
  ...Array.from({ length: 12 }, (_, at): [string, number] => [`f${at + 1}`, 0xffbe + at]),
]);
const UNICODE_KEYSYMS = 0x1000000;
const MAX_STROKES = 2000;

function keysymOf(character: string): number {
  const code = character.codePointAt(0) as number;
  return code < 0x100 ? code : UNICODE_KEYSYMS + code;
}

const isModifier = (name: string): name is Stroke['modifiers'][number] => ['ctrl', 'alt', 'shift'].includes(name);

function strokeOf(chord: string): Stroke {
  const modifiers = chord.toLowerCase().replace('control', 'ctrl').split('+');
  const key = (modifiers.pop() as string).replace(/^arrow|(?<=^page)_/, '');
  const keysym = NAMED.get(key) ?? ([...key].length === 1 ? keysymOf(key) : undefined);
  if (!keysym || !modifiers.every(isModifier)) {
    const names =
      'enter, tab, esc, space, plus, backspace, delete, home, end, pageup, pagedown, up, down, left, right, f1 to f12';
    throw new ExpectedError(
      `"${chord}" is no key. Give a character or one of ${names}, after any of ctrl+, alt+ and shift+.`,
    );
  }
  const hasCtrl = modifiers.includes('ctrl');
  if (modifiers.includes('alt') ? hasCtrl || key.length > 1 : hasCtrl && key.startsWith('esc'))
    throw new ExpectedError(`Desktops keep keys such as ${chord} for themselves. Act on an element.`);
  if (hasCtrl && key === 'v')
    throw new ExpectedError('The clipboard may hold text of other applications. Type the text.');
  return { keysym, modifiers };
}

function limited(strokes: Stroke[]): Stroke[] {
  if (strokes.length > MAX_STROKES)
    throw new ExpectedError(`At most ${MAX_STROKES} keys go at once. Name an element to type in.`);
  return strokes;
}

/** Such as "ctrl+a delete". */
export const strokesOfKeys = (keys: string): Stroke[] =>
  limited(
    keys
      .trim()
      .replace(/\s*\+\s*/g, '+')
      .split(/\s+/)
      .map(strokeOf),
  );

export function strokesOfText(text: string): Stroke[] {
  const keys = [...text.replaceAll('\r\n', '\n')].map(
    (character) => ({ '\n': 'enter', '\t': 'tab' })[character] ?? character,
  );
  return limited(keys.map((key) => ({ keysym: NAMED.get(key) ?? keysymOf(key), modifiers: [] })));
}
