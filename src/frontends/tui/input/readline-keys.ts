// What each readline key does to a text, as pure functions of the text and the caret.
import {
  graphemeAfter,
  graphemeBefore,
  isLetter,
  isNotSpace,
  lineEnd,
  lineStart,
  wordAfter,
  wordBefore,
} from './boundaries.ts';

type Target = (text: string, caret: number) => number;
/** The caret ends up after `text`. */
type Rewrite = (text: string, caret: number) => { from: number; to: number; text: string } | undefined;

export type EditorAction =
  | { kind: 'move' | 'delete' | 'kill'; target: Target }
  | { kind: 'rewrite'; rewrite: Rewrite }
  | { kind: 'up' | 'down' | 'yank' | 'yank-older' | 'undo' | 'redo' };

/** At the end of a line, the two before the caret change places. */
const transposeGraphemes: Rewrite = (text, caret) => {
  const middle = caret === lineEnd(text, caret) ? graphemeBefore(text, caret) : caret;
  const [from, to] = [graphemeBefore(text, middle), graphemeAfter(text, middle)];
  if (from < lineStart(text, caret) || from === middle) return undefined;
  return { from, to, text: text.slice(middle, to) + text.slice(from, middle) };
};

const transposeWords: Rewrite = (text, caret) => {
  const second = wordBefore(text, wordAfter(text, caret));
  const from = wordBefore(text, second);
  const [firstEnd, to] = [wordAfter(text, from), wordAfter(text, second)];
  if (firstEnd > second) return undefined;
  return { from, to, text: text.slice(second, to) + text.slice(firstEnd, second) + text.slice(from, firstEnd) };
};

const changeWord =
  (change: (word: string) => string): Rewrite =>
  (text, from) => {
    const to = wordAfter(text, from);
    return { from, to, text: change(text.slice(from, to)) };
  };

function capitalise(word: string): string {
  const letters = [...word.toLowerCase()];
  const first = letters.findIndex(isLetter);
  return letters.map((letter, at) => (at === first ? letter.toUpperCase() : letter)).join('');
}

const BINDINGS: [names: string, action: EditorAction][] = [
  ['left ctrl+b', { kind: 'move', target: graphemeBefore }],
  ['right ctrl+f', { kind: 'move', target: graphemeAfter }],
  ['alt+b alt+left ctrl+left', { kind: 'move', target: wordBefore }],
  ['alt+f alt+right ctrl+right', { kind: 'move', target: wordAfter }],
  ['home ctrl+a', { kind: 'move', target: lineStart }],
  ['end ctrl+e', { kind: 'move', target: lineEnd }],
  ['alt+< ctrl+home', { kind: 'move', target: () => 0 }],
  ['alt+> ctrl+end', { kind: 'move', target: (text) => text.length }],
  ['up', { kind: 'up' }],
  ['down ctrl+n', { kind: 'down' }],
  ['backspace shift+backspace ctrl+h', { kind: 'delete', target: graphemeBefore }],
  ['delete ctrl+d', { kind: 'delete', target: graphemeAfter }],
  ['ctrl+w', { kind: 'kill', target: (text, at) => wordBefore(text, at, isNotSpace) }],
  ['alt+backspace ctrl+backspace', { kind: 'kill', target: wordBefore }],
  ['alt+d alt+delete ctrl+delete', { kind: 'kill', target: wordAfter }],
  ['ctrl+u', { kind: 'kill', target: (text, at) => Math.min(lineStart(text, at), graphemeBefore(text, at)) }],
  ['ctrl+k', { kind: 'kill', target: (text, at) => Math.max(lineEnd(text, at), graphemeAfter(text, at)) }],
  ['ctrl+y', { kind: 'yank' }],
  ['alt+y', { kind: 'yank-older' }],
  ['ctrl+t', { kind: 'rewrite', rewrite: transposeGraphemes }],
  ['alt+t', { kind: 'rewrite', rewrite: transposeWords }],
  ['alt+u', { kind: 'rewrite', rewrite: changeWord((word) => word.toUpperCase()) }],
  ['alt+l', { kind: 'rewrite', rewrite: changeWord((word) => word.toLowerCase()) }],
  ['alt+c', { kind: 'rewrite', rewrite: changeWord(capitalise) }],
  // A plain terminal sends one byte for these three, and one with extended keys tells them apart.
  ['ctrl+_ ctrl+- ctrl+/', { kind: 'undo' }],
  ['alt+/ alt+_', { kind: 'redo' }],
];

export const EDITOR_KEYS: Map<string, EditorAction> = new Map(
  BINDINGS.flatMap(([names, action]) => names.split(' ').map((name) => [name, action] as const)),
);
