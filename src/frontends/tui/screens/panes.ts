import { hang, padEnd, printable } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

type Pane = (width: number, height: number) => string[];

/** From here on a list stands beside what it selects. */
const WIDE_COLUMNS = 100;

export const isWide = (width: number): boolean => width >= WIDE_COLUMNS;

/** Of a list of files that stands beside the current one. */
export const fileListWidth = (width: number): number => Math.min(48, Math.round(width * 0.28));

export function sideBySide(left: Pane, right: Pane, leftWidth: number, width: number, height: number): string[] {
  const [lefts, rights] = [left(leftWidth, height), right(width - leftWidth - 1, height)];
  return Array.from(
    { length: height },
    (_, y) => `${padEnd(lefts[y] ?? '', leftWidth)}${theme.border('│')}${rights[y] ?? ''}`,
  );
}

/** What a pane says when it has nothing to show. */
export const remarkRows = (text: string, width: number): string[] => [
  '',
  ...printable(text)
    .split('\n')
    .flatMap((line) => hang('  ', line, width - 2).map((row) => theme.faint(row))),
];
