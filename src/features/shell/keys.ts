// The keys that the model sends to a program: text, with names such as <enter> in it.

const NAMED_KEYS: Record<string, string> = {
  enter: '\r',
  return: '\r',
  cr: '\r',
  esc: '\x1b',
  escape: '\x1b',
  tab: '\t',
  'shift+tab': '\x1b[Z',
  space: ' ',
  backspace: '\x7f',
  bs: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
  lt: '<',
};
const FUNCTION_KEYS = ['OP', 'OQ', 'OR', 'OS', ...[15, 17, 18, 19, 20, 21, 23, 24].map((code) => `[${code}~`)];
const CTRL_C = '\x03';

function namedKey(name: string): string | undefined {
  if (Object.hasOwn(NAMED_KEYS, name)) return NAMED_KEYS[name];
  const [, control, alt, number] = /^(?:(?:ctrl|c)[+-]([a-z[\\\]])|alt[+-](.)|f(\d+))$/.exec(name) ?? [];
  if (control) return String.fromCharCode(control.charCodeAt(0) & 31);
  const rest = alt ?? FUNCTION_KEYS[Number(number) - 1];
  return rest && `\x1b${rest}`;
}

/** Bytes in pieces, as fingers would send them: a program takes text and Enter in one piece for a paste. */
export function parseKeys(keys: string): string[] {
  return keys
    .split(/(<[\w+\-[\\\]]{1,12}>|\r\n|[\r\n])/)
    .filter(Boolean)
    .map((piece) => {
      if (/^[\r\n]/.test(piece)) return '\r';
      return (/^<.*>$/.test(piece) && namedKey(piece.slice(1, -1).toLowerCase())) || piece;
    });
}

/** What a shell would have been given so far of a command, as far as keys can tell. */
export interface Line {
  text: string;
  /** False after a key that a program may turn into other text, such as Tab or Up. */
  isExact: boolean;
}

export const EMPTY_LINE: Line = { text: '', isExact: true };

export const onlyInterrupts = (pieces: string[]): boolean => pieces.every((piece) => piece === CTRL_C);

/** `all` is everything that the keys enter or leave standing, and `rest` what later keys would continue. */
export function typeInto(line: Line, pieces: string[]): { all: Line; rest: Line } {
  const all = { ...line };
  let rest = { ...line };
  for (const key of pieces.join('').match(/\x1b\[[\d;]*[A-Z~]|./gsu) ?? []) {
    if (key === CTRL_C || (key === '\r' && !rest.text.endsWith('\\'))) {
      all.text += '\n';
      rest = { ...EMPTY_LINE };
      continue;
    }
    for (const each of [all, rest]) {
      if (key === '\x7f') each.text = each.text.replace(/[^\n]$/u, '');
      else if (key === '\r') each.text += '\n';
      else if (key >= ' ') each.text += key;
      else each.isExact = false;
    }
  }
  return { all, rest };
}
