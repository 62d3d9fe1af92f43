export type KeyHelp = [keys: string, meaning: string];

const MAIN_KEYS: KeyHelp[] = [
  ['enter', 'Send, or steer the turn'],
  ['tab', 'Complete, or queue'],
  ['ctrl+j', 'New line'],
  ['esc', 'Interrupt'],
  ['esc esc', 'Back to an earlier turn'],
  ['shift+tab', 'Switch plan and act'],
  ['/', 'Commands'],
  ['@', 'Mention a file or folder'],
  ['!', 'Run a shell command'],
  ['↑ ↓', 'Earlier messages'],
];

const EDITING_KEYS: KeyHelp[] = [
  ['ctrl+c', 'Clear draft; twice quits'],
  ['ctrl+l', 'Clear the screen'],
  ['ctrl+_', 'Undo; alt+/ redoes'],
  ['ctrl+a/e', 'Start, end of the line'],
  ['alt+b/f', 'A word back, forward'],
  ['ctrl+w/u/k', 'Cut word, line start, end'],
  ['ctrl+y', 'Put back; alt+y older'],
  ['ctrl+t', 'Swap letters; alt+t words'],
  ['alt+e', 'Unfold a paste'],
];

/** By command. Their own descriptions are too long for a column. */
const MEANINGS: Record<string, string> = {
  palette: 'Search everything',
  history: 'Search earlier messages',
  editor: 'Write in your editor',
  image: 'Attach the copied image',
  voice: 'Dictate',
  transcript: 'The whole transcript',
  terminal: 'Your shell',
  switch: 'Sessions side by side',
};

/** The keys of the composer and of `commands`, the most needed first. */
export function keyList(commands: { name: string; key?: string }[]): KeyHelp[] {
  const bound = commands.flatMap(({ name, key }): KeyHelp[] => (key ? [[key, MEANINGS[name] ?? `/${name}`]] : []));
  return [...MAIN_KEYS, ...bound, ...EDITING_KEYS];
}
