// Where a file's changes and matches are: beside each line, and for the whole file in a strip.
import type { LineChange } from '../../../../core/files-service.ts';
import { hasColour, theme } from '../../terminal/theme.ts';
import { type Document, firstFrom, firstWhere } from './document.ts';

export const STRIP_WIDTH = 2;
const SIGNS = { added: '+', changed: '~', removed: '−' };

/** The mark of the first change in lines `first` to `last`, or a space. */
export function changeMark(changes: LineChange[], first: number, last: number, bar?: string): string {
  const change = changes[firstWhere(changes.length, (at) => (changes[at] as LineChange).last >= first)];
  if (!change || change.first > last) return ' ';
  const style = { added: theme.good, changed: theme.warning, removed: theme.bad }[change.kind];
  return style((hasColour && bar) || SIGNS[change.kind]);
}

export interface Overview {
  document: Document;
  changes: LineChange[];
  matchStarts: number[];
  shown: { first: number; last: number };
}

/** One column for changes, and one for matches and the part that is in view. */
export function stripRows({ document, changes, matchStarts, shown }: Overview, height: number): string[] {
  const perRow = document.count / height;
  return Array.from({ length: height }, (_, y) => {
    const first = Math.floor(y * perRow);
    const last = Math.max(first, Math.floor((y + 1) * perRow) - 1);
    const match = matchStarts[firstFrom(matchStarts, document.startOf(first))];
    const isInView = first <= shown.last && last >= shown.first;
    const hasMatch = match !== undefined && match < document.startOf(last + 1);
    const place = hasMatch ? (isInView ? theme.selected('◆') : theme.accent('◇')) : isInView ? '┃' : theme.border('│');
    return changeMark(changes, document.lineOf(first), document.lineOf(last), '▐') + place;
  });
}
