// What the sessions that are out of view are doing.
import type { LiveSession } from '../../../core/host.ts';
import type { OpenSessions } from '../client.ts';
import { truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

export const SWITCH_KEY = 'ctrl+s';

/** The most urgent first. */
export const STATES = {
  waiting: { mark: '?', token: 'warning' },
  finished: { mark: '✓', token: 'good' },
  working: { mark: '●', token: 'accent' },
  idle: { mark: '·', token: 'faint' },
} as const;

export type State = keyof typeof STATES;

export const stateOf = ({ state, isUnseen }: LiveSession): State => (state === 'idle' && isUnseen ? 'finished' : state);

export const othersOf = ({ list, handle }: OpenSessions): LiveSession[] =>
  list.filter((session) => session.handle !== handle);

/** The footer's last row, while several sessions are open. */
export function othersRows(sessions: OpenSessions, width: number): string[] {
  const others = othersOf(sessions);
  if (others.length === 0) return [];
  const counts = Object.entries(STATES).flatMap(([state, { mark, token }]) => {
    const count = others.filter((other) => stateOf(other) === state).length;
    return count > 0 && state !== 'idle' ? theme[token](`${mark} ${count} ${state}`) : [];
  });
  const parts = [...counts, theme.faint(`${others.length + 1} sessions`), theme.faint(`${SWITCH_KEY} switches`)];
  const row = (): string => `  ${parts.join(theme.faint(' · '))}`;
  while (parts.length > 2 && widthOf(row()) >= width) parts.splice(-2, 1);
  return [truncate(row(), width)];
}
