import type { SessionEvent } from '../../../core/session.ts';
import { hangLines, printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

export type AttachedEvent = Extract<SessionEvent, { type: 'attached' }>;

const MIN_NAME_CELLS = 16;

/** The end of a path says more than its start. */
function shortPath(path: string, width: number): string {
  const parts = printable(path).split('/');
  let shown = parts.join('/');
  for (let from = 1; widthOf(shown) > width && from < parts.length; from++) shown = `…/${parts.slice(from).join('/')}`;
  return truncate(shown, width);
}

/** One row under the user's message. Only a failure takes more, to give its whole cause. */
export function attachmentRows(
  { subject, outcome, summary = '', text, isCut }: AttachedEvent,
  width: number,
): string[] {
  if (outcome === 'error') return hangLines(`  ${theme.bad('✗')} `, printable(text), width, theme.bad);
  const isDenied = outcome !== 'ok';
  const note = printable(isDenied ? `not attached: ${summary}` : summary);
  const name = shortPath(subject, Math.max(MIN_NAME_CELLS, width - 6 - widthOf(note)));
  const style = isDenied || isCut ? theme.warning : theme.faint;
  return [truncate(`  ${style(isDenied ? '⊘' : '+')} ${name}  ${style(note)}`, width)];
}
