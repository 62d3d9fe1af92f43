// A server's prompts, as slash commands that are messages to the model.
import type { Prompt } from '@modelcontextprotocol/client';
import { ExpectedError } from '../../core/errors.ts';
import type { Attached, MessageScope } from '../../core/feature.ts';
import type { CommandInfo } from '../../core/session.ts';
import { oneLine } from '../../core/text.ts';
import { foldName, type ToolSource } from '../../core/tool.ts';
import { namer } from './names.ts';
import type { Server } from './server.ts';

export interface PromptCommand extends CommandInfo {
  server: Server;
  prompt: Prompt;
}

const WORD = /(?:([\w-]+)=)?(?:"([^"]*)"|'([^']*)'|(\S+))/g;

export function promptCommands(server: Server): PromptCommand[] {
  const { name, serverNames, prompts } = server;
  const nameOf = namer(
    name,
    serverNames,
    prompts.map((prompt) => prompt.name),
  );
  return prompts.map((prompt) => ({
    name: nameOf(prompt.name).toLowerCase(),
    description: oneLine(prompt.description ?? prompt.title ?? `A prompt of ${name}`, 80),
    usage: oneLine((prompt.arguments ?? []).map((its) => (its.required ? its.name : `[${its.name}]`)).join(' '), 80),
    isMessage: true,
    server,
    prompt,
  }));
}

/** Words fill the arguments in order, unless written as `name=value`. The last argument takes all that is left. */
function argumentsOf({ name, usage, prompt }: PromptCommand, text: string): Record<string, string> {
  const wanted = prompt.arguments ?? [];
  const values = new Map<string, string>();
  const words: string[] = [];
  for (const [whole, key, ...forms] of text.matchAll(WORD)) {
    const value = forms.find((form) => form !== undefined) ?? '';
    const named = key && wanted.find((its) => foldName(its.name) === foldName(key));
    if (named) values.set(named.name, value);
    else words.push(key ? whole : value);
  }
  const open = wanted.filter((its) => !values.has(its.name));
  for (const [at, its] of open.slice(0, words.length).entries()) {
    values.set(its.name, words.slice(at, at === open.length - 1 ? undefined : at + 1).join(' '));
  }
  const missing = wanted.find((its) => its.required && !values.has(its.name));
  if (!missing) return Object.fromEntries(values);
  const about = missing.description ? ` (${oneLine(missing.description, 100)})` : '';
  throw new ExpectedError(`It needs ${oneLine(missing.name, 40)}${about}. Use it as: /${name} ${usage}`);
}

/** What the command `typed` stands for. A failure is an `ExpectedError`, so that the user gets the message back. */
export async function attachPrompt(
  servers: Pick<ToolSource, 'reach'> & { all: Server[] },
  typed: string,
  argument: string,
  scope: MessageScope,
): Promise<Attached> {
  const absences = await servers.reach(typed, scope.signal);
  const all = servers.all.flatMap(promptCommands);
  const command =
    all.find(({ name }) => name === typed.toLowerCase()) ?? all.find(({ name }) => foldName(name) === foldName(typed));
  if (!command) throw new ExpectedError([`There is no command /${oneLine(typed, 80)}.`, ...absences].join(' '));
  const { name, server, prompt } = command;
  const args = argumentsOf(command, argument);
  const [{ outputOf }, { messages }] = await Promise.all([
    import('./results.ts'),
    server.use((connection) => connection.getPrompt(prompt.name, args, scope.signal), scope.signal),
  ]);
  const isTalk = messages.some(({ role }) => role !== 'user');
  const output = outputOf({
    content: messages.flatMap(({ role, content }) =>
      isTalk ? [{ type: 'text', text: `[${role}]` } as const, content] : content,
    ),
  });
  const text = `The user's command stands for this prompt. Act on it.\n\n${output.text}`;
  const call = { subject: `/${name}`, effects: [], run: async () => ({ ...output, text }) };
  return scope.attach('prompt', call, { maxChars: Math.max(1000, scope.roomChars()), isApproved: true });
}
