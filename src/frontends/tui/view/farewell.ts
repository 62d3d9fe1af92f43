import os from 'node:os';
import type { Status } from '../../../core/session.ts';
import { inert, shellWord } from '../../../core/text.ts';
import { theme } from '../terminal/theme.ts';

/** The command that resumes the session from the shell that Oxbow goes back to. */
export function resumeRows(status: Status | undefined): string[] {
  if (!status?.isStored) return [];
  const { npm_command, npm_lifecycle_event } = process.env;
  const program = npm_command === 'exec' && npm_lifecycle_event === 'npx' ? 'npx oxbow-code' : 'oxbow';
  const folder = status.cwd.replace(/^~/, () => os.homedir());
  const elsewhere = folder === process.cwd() ? '' : ` -C ${inert(shellWord(folder))}`;
  return [`${theme.faint('Resume with')} ${program}${elsewhere} -r ${status.sessionId}`];
}

/** `reattach` is the command that goes back to a host in another process. */
export function farewellRows(statuses: (Status | undefined)[], reattach?: string): string[] {
  if (reattach === undefined) return statuses.flatMap(resumeRows);
  return [`${theme.faint('Detached. Come back with')} ${inert(reattach)}`];
}
