// What people type from habit in Claude Code and Codex, and Oxbow's way to say it.
const FLAGS: [theirs: RegExp, ours: string][] = [
  [/'--(yolo|dangerously-)/, '--permission-mode full'],
  [/'--full-auto/, '--permission-mode auto, which is the default'],
  [/argument 'plan'/, '--plan'],
  [/'--output-format/, '--json'],
  [/'--add-dir/, '/add-dir in the REPL, or add_dirs in config.toml'],
  [/'--last'/, '-c'],
];

/** `error` is commander's, and ends in a line break. */
export function withOurFlag(error: string): string {
  const ours = FLAGS.find(([theirs]) => theirs.test(error))?.[1];
  return ours ? `${error}In Oxbow that is ${ours}.\n` : error;
}

const lettersOf = (word: string): string => [...word].sort().join('');

/** What was meant by a few `words` that are no prompt, such as `sesions list`. */
export async function commandMeant(words: string[], commands: string[]): Promise<string | undefined> {
  const [first = ''] = words;
  if (words.length > 3 || !/^[a-z]{3,}$/.test(first)) return undefined;
  if (words.join(' ') === 'resume') return '-r';
  const { default: leven } = await import('leven');
  return commands.find((name) => (first.length > 3 ? leven(first, name) === 1 : lettersOf(first) === lettersOf(name)));
}
