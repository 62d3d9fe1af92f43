import { runAgent } from '../frontends/acp/agent.ts';
import { describeError } from '../system/log.ts';
import type { Options } from './options.ts';

export async function runAcp(options: Options & { setUp?: boolean }, saveCodeCache: () => void): Promise<void> {
  if (options.setUp) return (await import('./repl-command.ts')).runRepl([], options);
  if (process.stdin.isTTY) process.stderr.write('oxbow acp speaks to an editor, which starts it. Ctrl+D ends it.\n');
  await runAgent({
    input: process.stdin,
    output: process.stdout,
    load: async () => (await import('./acp-engine.ts')).openThreads(options, saveCodeCache),
    describeError,
  });
}
