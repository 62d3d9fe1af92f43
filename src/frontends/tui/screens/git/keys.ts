import type { Client } from '../../client.ts';
import { type KeyGroup, type KeyHint, showKeyScreen } from '../key-screen.ts';

const COMMAND_KEYS: KeyHint[] = [
  ['C', 'commit'],
  ['B', 'branch'],
  ['F', 'fetch'],
  ['L', 'pull'],
  ['P', 'push'],
  ['O', 'pr'],
  ['R', 'review'],
];

const GROUPS: KeyGroup[] = [
  [
    'Move',
    [
      ['tab, 1 2 3', 'Changes, Turn or History'],
      ['↑ ↓, j k', 'A line; PgUp and PgDn a page; g and G the ends'],
      ['enter, →', 'Into the diff, or the commit'],
      ['esc, ←', 'Back; q closes'],
      ['] [', 'Next or previous hunk'],
      ['J K', 'Next or previous file'],
      ['< >', 'Earlier or later turn'],
      ['/, n N', 'Search'],
    ],
  ],
  [
    'Change a file or, in its diff, a hunk',
    [
      ['s, u, space', 'Stage, unstage, or either'],
      ['a, A', 'Stage all, unstage all'],
      ['x, z', 'Revert, undo the last revert'],
      ['e', 'Edit the file at this line'],
    ],
  ],
  [
    'Comment',
    [
      ['c', 'Write or edit one, on the line or the file'],
      ['v', 'Select lines for it'],
      ['m', 'Send them all as one message'],
    ],
  ],
];

/** The engine's commands that a key runs, of those that it has. */
export const commandKeys = (client: Client): KeyHint[] =>
  COMMAND_KEYS.filter(([, name]) => client.commands().some((command) => command.name === name));

export function showKeys(client: Client): void {
  const commands = commandKeys(client).map(([key, name]): KeyHint => [key, `/${name}`]);
  showKeyScreen(client, 'Git', commands.length > 0 ? [...GROUPS, ['Close and run', commands]] : GROUPS);
}
