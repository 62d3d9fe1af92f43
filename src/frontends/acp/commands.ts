import type { AvailableCommand } from '@agentclientprotocol/sdk';
import { ExpectedError } from '../../core/errors.ts';
import { type CommandInfo, commandNamed, commandNameIn, type Op, type Said } from '../../core/session.ts';
import { markdownOf } from './markdown.ts';

export const HELP: CommandInfo = { name: 'help', description: 'List the commands' };

const IN_THE_EDITOR =
  'The editor chooses the folder and the session: use its list of threads, or `oxbow` in a terminal.';
/** Why each is not offered. */
const WITHHELD = new Map([
  ...['new', 'resume', 'fork', 'cwd', 'worktree', 'inbox'].map((name) => [name, IN_THE_EDITOR] as const),
  ['login', 'A key is never typed into a chat: run `oxbow login` in a terminal.'],
]);

const offered = (commands: CommandInfo[]): CommandInfo[] =>
  [HELP, ...commands].filter(({ name }) => !WITHHELD.has(name));

export const availableCommands = (commands: CommandInfo[]): AvailableCommand[] =>
  offered(commands).map(({ name, description, usage }) => ({
    name,
    description,
    input: usage ? { hint: usage } : undefined,
  }));

export function helpText(commands: CommandInfo[]): string {
  const rows = offered(commands).map(({ name, usage = '', description }) => [`/${name} ${usage}`.trim(), description]);
  return markdownOf({ kind: 'table', rows });
}

/** What to send for a prompt. One that starts with a path, such as `/usr/bin/env`, is a message. */
export function opFor(said: Said, commands: CommandInfo[]): Op | 'help' {
  const name = commandNameIn(said.text);
  if (name === HELP.name) return 'help';
  const command = name ? commandNamed(commands, name) : undefined;
  if (!name || command?.isMessage) return { type: 'prompt', ...said };
  const why = command && WITHHELD.get(command.name);
  if (why) throw new ExpectedError(`/${name} does not work here. ${why}`);
  return { type: 'command', line: said.text };
}
