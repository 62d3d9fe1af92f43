import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { inert } from '../../../core/text.ts';

const MAX_WORD_WRAPPED = 1000;

export const widthOf: (text: string) => number = stringWidth;

/** Untrusted text, ready to be measured and styled. */
export const printable = (text: string): string => inert(text).replaceAll('\t', '    ');

/** The last name of a path from any system. A root stays as it is. */
export const baseName = (path: string): string => path.replace(/^.*[\\/](?=.)/, '');

export function truncate(row: string, width: number, position: 'start' | 'end' = 'end'): string {
  return widthOf(row) <= width ? row : cliTruncate(row, Math.max(1, width), { position });
}

export function padEnd(row: string, width: number): string {
  return row + ' '.repeat(Math.max(0, width - widthOf(row)));
}

/** Where a window of `count` among `total` items starts, to have the one `at` in its middle. */
export const windowStart = (at: number, count: number, total: number): number =>
  Math.max(0, Math.min(at - (count >> 1), total - count));

export function rule(width: number, label = ''): string {
  return `${label && `── ${label} `}`.padEnd(width, '─').slice(0, width);
}

/** One line as rows of at most `width` cells, broken between words where there are any. */
export function wrap(line: string, width: number): string[] {
  return widthOf(line) <= width ? [line] : wrapAnsi(line, Math.max(2, width), { hard: true }).split('\n');
}

/** Like `wrap`, for code: it keeps every space. */
export function breakAnywhere(line: string, width: number): string[] {
  if (widthOf(line) <= width) return [line];
  return wrapAnsi(line, Math.max(2, width), { hard: true, wordWrap: false, trim: false }).split('\n');
}

/** Like `breakAnywhere`, between words while the line is short enough for that to be quick. */
export function breakAtSpaces(line: string, width: number): string[] {
  if (widthOf(line) <= width || widthOf(line) > MAX_WORD_WRAPPED) return breakAnywhere(line, width);
  return wrapAnsi(line, Math.max(2, width), { hard: true, trim: false }).split('\n');
}

/** `line` after `prefix`, with its later rows after `hanging`, which is as wide. */
export function hang(prefix: string, line: string, width: number, hanging = ' '.repeat(widthOf(prefix))): string[] {
  return wrap(line, width - widthOf(prefix)).map((row, at) => (at === 0 ? prefix : hanging) + row);
}

/** Like `hang`, for text of many lines that keep their own indents. */
export function hangLines(
  prefix: string,
  text: string,
  width: number,
  style = (line: string): string => line,
): string[] {
  const blank = ' '.repeat(widthOf(prefix));
  return text.split('\n').flatMap((line, at) => {
    const indent = ' '.repeat(Math.min(line.length - line.trimStart().length, width >> 1));
    return hang((at === 0 ? prefix : blank) + indent, style(line.trimStart()), width);
  });
}

/** Rows that the terminal itself wraps where they end, so that a copy of them has no added line breaks. */
export function softJoin(rows: string[], width: number): string {
  return rows.map((row, at) => (at < rows.length - 1 ? padEnd(row, width) : row)).join('');
}
