// Uncommitted changes that are in the way go into git's stash, under their branch's name, and come back from there.
import { messageOf } from '../../core/errors.ts';
import { GitError } from '../../system/git/run.ts';
import { readStatus } from '../../system/git/status.ts';
import type { FlowHost } from './host.ts';
import { conflictsIn, linesOf } from './refs.ts';

const IN_THE_WAY = /would be (overwritten|removed|lost)/;

const labelOf = (branch: string): string => `set aside by Oxbow on ${branch}`;

/** The newest stash of `branch`'s changes, by its name in git. */
async function stashOf({ git }: FlowHost, branch: string): Promise<string | undefined> {
  const stashes = await linesOf(git, ['stash', 'list', '--format=%gd %gs']);
  return stashes.find((line) => line.endsWith(`: ${labelOf(branch)}`))?.split(' ')[0];
}

export const isInTheWay = (error: unknown): error is GitError =>
  error instanceof GitError && IN_THE_WAY.test(error.message);

export const filesInTheWay = ({ output }: GitError): string[] =>
  output.stderr.split('\n').flatMap((line) => (line.startsWith('\t') ? line.trim() : []));

/** Undefined when the user would rather not. Otherwise, whether there was anything to put in the stash. */
export async function offerToSetAside(
  host: FlowHost,
  branch: string,
  files: string[],
  detail: string,
): Promise<boolean | undefined> {
  const answer = await host.ask({
    title: 'Your uncommitted changes are in the way',
    body: files.length > 0 ? { kind: 'text', text: files.slice(0, 10).join('\n') } : undefined,
    choices: [
      { id: 'stash', key: 'y', label: 'Set all changes aside', detail },
      { id: 'stay', key: 'n', label: 'Leave everything as it is' },
    ],
  });
  if (answer?.choice !== 'stash') return undefined;
  const count = async (): Promise<number> => (await linesOf(host.git, ['stash', 'list'])).length;
  const before = await count();
  host.progress({ label: 'Setting your changes aside' });
  // It takes no signal: half a stash would be worse than a wait.
  await host.git.write(['stash', 'push', '--include-untracked', '--message', labelOf(branch)]);
  return (await count()) > before;
}

/** Git keeps the stash unless all of it applies. */
export async function bringBack(host: FlowHost, branch: string): Promise<boolean> {
  const stash = await stashOf(host, branch);
  if (!stash) return false;
  try {
    await host.git.write(['stash', 'pop', '--quiet', '--index', stash]);
    return true;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const conflicts = conflictsIn(await readStatus(host.git, { untracked: 'no' }));
    const cause =
      conflicts.length > 0 ? `They conflict in ${conflicts.join(', ')}, which /diff shows.` : messageOf(error);
    host.notify('warning', `Your changes did not come back cleanly. They are kept whole in ${stash}. ${cause}`);
    return false;
  }
}

/** Whether the user took back changes that were left on `branch`. */
export async function offerBack(host: FlowHost, branch: string): Promise<boolean> {
  const stash = await stashOf(host, branch);
  if (!stash) return false;
  const choices = [
    { id: 'back', key: 'y', label: 'Bring them back' },
    { id: 'leave', key: 'n', label: 'Leave them', detail: `in ${stash}` },
  ];
  const answer = await host.ask({ title: `You set changes aside on ${branch}`, choices });
  return answer?.choice === 'back' && bringBack(host, branch);
}
