// A file's row in a list.
import type { ChangedFile } from '../../../core/git-service.ts';
import { padEnd, printable, truncate, widthOf } from '../terminal/layout.ts';
import { type Style, theme } from '../terminal/theme.ts';

/** Untrusted text that must stay on one row. */
export const oneRow = (text: string): string => printable(text.toWellFormed()).replaceAll('\n', '␊');

/** `left`, and `right` at the end of the row. */
export function spread(left: string, right: string, width: number): string {
  const room = width - (right ? widthOf(right) + 1 : 0);
  return padEnd(truncate(left, room), room) + (right && ` ${right}`);
}

export function letterStyle(letter: ChangedFile['letter']): Style {
  if (letter === 'A' || letter === '?') return theme.good;
  if (letter === 'D' || letter === 'U') return theme.bad;
  return letter === 'R' || letter === 'C' ? theme.accent : theme.warning;
}
