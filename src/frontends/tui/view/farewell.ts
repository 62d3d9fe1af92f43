import os from 'node:os';
import type { Status } from '../../../core/session.ts';
import { inert, oneLine, shellWord } from '../../../core/text.ts';
import { sessionName } from '../sessions/names.ts';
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
  if (reattach !== undefined) return [`${theme.faint('Detached. Come back with')} ${inert(reattach)}`];
  const stored = statuses.filter((status) => status?.isStored);
  if (stored.length < 2) return stored.flatMap(resumeRows);
  return stored.flatMap((status) => [inert(oneLine(sessionName(status), 48)), `  ${resumeRows(status)}`]);
}
