import { widthOf } from '../terminal/layout.ts';

/** A string in quotes, with whatever touches it, or a word; and the spaces after it. */
const WORD = /(?:(["'`])(?:\\.|(?!\1)[^\\])*\1|[^ ])+ */g;
const MAX_CHARS = 2000;

/**
 * The spaces to put into an indented line of code, by offset, so that the terminal wraps it under its own indent. A
 * copy then has no added line break, and they join only spaces that are outside quotes. A line with no indent, such as
 * a command, gets none.
 */
export function codeBreaks(line: string, width: number): Map<number, number> {
  const breaks = new Map<number, number>();
  const start = line.search(/[^ \t]|$/);
  if (start === 0 || line.length > MAX_CHARS || line.includes('\t', start)) return breaks;
  let column = [...line.slice(0, start)].reduce((at, space) => (space === ' ' ? at + 1 : at + 8 - (at % 8)), 0);
  const hanging = column + 2;
  if (hanging > width >> 1 || column + widthOf(line.slice(start)) <= width) return breaks;
  for (const { 0: word, index } of line.slice(start).matchAll(WORD)) {
    const size = widthOf(word.trimEnd());
    const needsRow = column >= hanging && column + size > width && hanging + size <= width;
    if (index > 0 && (needsRow || column < hanging)) {
      breaks.set(start + index, (needsRow ? width : 0) + hanging - column);
      column = hanging;
    }
    column = (column + widthOf(word)) % width;
  }
  return breaks;
}

/** `styled`, with `breaks` put in at the offsets of its text. */
export function withBreaks(styled: string, breaks: Map<number, number>): string {
  if (breaks.size === 0) return styled;
  let offset = 0;
  return styled.replace(/\x1b\[[\d;:]*m|[^\x1b]/g, (part) =>
    part.length > 1 ? part : ' '.repeat(breaks.get(offset++) ?? 0) + part,
  );
}
