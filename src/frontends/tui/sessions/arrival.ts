import type { SessionEvent, Status } from '../../../core/session.ts';
import { printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { sessionName } from './names.ts';

const SHOWN_MESSAGES = 3;
const EARLIER = 'Ctrl+O shows the earlier turns.';

/** Heads a session that has come into view. */
export function arrivalRows(status: Status, width: number): string[] {
  const name = truncate(printable(sessionName(status)), width - 8);
  const line = theme.accent('━'.repeat(Math.max(0, width - widthOf(name) - 4)));
  return [
    `${theme.accent('━━')} ${theme.strong(name)} ${line}`,
    theme.faint(`   ${truncate(printable(status.cwd), width - 3, 'start')}`),
  ];
}

/** As much as reminds the user of where they were. */
export function recentOf(history: SessionEvent[]): SessionEvent[] {
  const starts = history.flatMap(({ type }, at) => (type === 'user' ? at : []));
  if (starts.length <= SHOWN_MESSAGES) return history;
  return [{ type: 'notice', level: 'info', text: EARLIER }, ...history.slice(starts.at(-SHOWN_MESSAGES))];
}
