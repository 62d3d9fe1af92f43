export type KeyHelp = [keys: string, meaning: string];

const MAIN_KEYS: KeyHelp[] = [
  ['enter', 'Send, or steer the turn'],
  ['tab', 'Complete, or queue for later'],
  ['ctrl+j', 'New line'],
  ['esc', 'Interrupt'],
  ['esc esc', 'Go back to an earlier turn'],
  ['shift+tab', 'Switch plan and act'],
  ['/', 'Commands'],
  ['@', 'Mention a file or folder'],
  ['!', 'Run a shell command'],
  ['↑ ↓', 'Earlier or waiting messages'],
];

const EDITING_KEYS: KeyHelp[] = [
  ['ctrl+c', 'Clear the draft; twice quits'],
  ['ctrl+l', 'Clear the screen'],
  ['ctrl+_', 'Undo; alt+/ redoes'],
  ['ctrl+a e', 'Start, end of the line'],
  ['alt+b f', 'A word back, forward'],
  ['ctrl+w u k', 'Cut word, to start, to end'],
  ['ctrl+y', 'Put back; alt+y for older'],
  ['ctrl+t', 'Swap letters; alt+t words'],
  ['alt+e', 'Unfold a paste'],
];

/** The keys of the composer and of `commands`, the most needed first. */
export function keyList(commands: { key?: string; description: string }[]): KeyHelp[] {
  const bound = commands.flatMap(({ key, description }): KeyHelp[] => (key ? [[key, description]] : []));
  return [...MAIN_KEYS, ...bound, ...EDITING_KEYS];
}
