import type { CallOutcome, CallReport } from '../../../core/session.ts';
import { printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { lineCounts } from './changes.ts';

const MARKS: Record<CallOutcome, string> = {
  ok: theme.good('✓'),
  error: theme.bad('✗'),
  denied: theme.warning('⊘'),
  cancelled: theme.faint('⊘'),
};

/** One row: the mark, the tool, its subject and a note. The subject gives way to the note, up to half the row. */
export function callRow(mark: string, name: string, subject: string, note: string, width: number): string {
  const start = `${mark} ${theme.strong(printable(name))}`;
  const room = width - widthOf(start) - 1;
  const shown = truncate(printable(subject), Math.max(room >> 1, room - widthOf(note) - 2));
  return truncate([[start, shown].filter(Boolean).join(' '), note].filter(Boolean).join('  '), width);
}

export function finishedCallRow({ name, subject, outcome, summary, display }: CallReport, width: number): string {
  let note = theme.faint(printable(summary ?? (outcome === 'cancelled' ? 'interrupted' : '')).replaceAll('\n', ' '));
  if (display?.kind === 'diff' && outcome === 'ok') note = lineCounts(display) || note;
  return callRow(MARKS[outcome], name, subject, note, width);
}
