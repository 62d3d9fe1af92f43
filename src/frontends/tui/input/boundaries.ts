// Where graphemes, words and lines start and end. Each takes an index into the text and gives one.
import { segmenter } from '../terminal/simple-text.ts';

/** No grapheme that anyone types is longer. */
const GRAPHEME_REACH = 64;
/** Characters that never join their like. Asking the segmenter costs twenty times as much. */
const UNJOINED =
  '\n -~\u00a0-\u02ff\u0370-\u0482\u3001-\u3029\u3041-\u3096\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7a3\uff01-\uff5e';
const STANDS_ALONE = new RegExp(`[${UNJOINED}](?![^${UNJOINED}])`, 'y');

/** Says whether a character belongs to a word. */
export type WordTest = (character: string) => boolean;

export const isLetter: WordTest = (character) => /[\p{L}\p{N}\p{M}\p{Co}\p{Cs}]/u.test(character);
export const isNotSpace: WordTest = (character) => /\S/.test(character);

export function graphemeBefore(text: string, at: number): number {
  const before = text.slice(Math.max(0, at - GRAPHEME_REACH), at);
  return at - (segmenter.segment(before).containing(before.length - 1)?.segment.length ?? 0);
}

export function graphemeAfter(text: string, at: number): number {
  STANDS_ALONE.lastIndex = at;
  if (STANDS_ALONE.test(text)) return at + 1;
  return at + (segmenter.segment(text.slice(at, at + GRAPHEME_REACH)).containing(0)?.segment.length ?? 0);
}

export function wordBefore(text: string, from: number, isInWord = isLetter): number {
  let at = from;
  while (at > 0 && !isInWord(text[at - 1] as string)) at--;
  while (at > 0 && isInWord(text[at - 1] as string)) at--;
  return at === from ? at : graphemeAround(text, at)[0];
}

export function wordAfter(text: string, from: number, isInWord = isLetter): number {
  let at = from;
  while (at < text.length && !isInWord(text[at] as string)) at++;
  while (at < text.length && isInWord(text[at] as string)) at++;
  return at === from ? at : graphemeAround(text, at - 1)[1];
}

/** The start and end of the grapheme that holds the character at `at`. */
function graphemeAround(text: string, at: number): [start: number, end: number] {
  const from = Math.max(0, at - GRAPHEME_REACH);
  const found = segmenter.segment(text.slice(from, at + GRAPHEME_REACH)).containing(at - from);
  return found ? [from + found.index, from + found.index + found.segment.length] : [at, at];
}

export const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1);

export function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end < 0 ? text.length : end;
}
