import { UsageError } from '../core/errors.ts';

/** Refuses a REPL where it cannot run. */
export function requireTerminal({ json }: { json?: boolean }): void {
  if (json) throw new UsageError('--json goes with exec or another subcommand, not with the REPL.');
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new UsageError('The REPL needs a terminal. For pipes and scripts, use: oxbow exec "TASK"');
  }
}
