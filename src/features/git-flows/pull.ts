import path from 'node:path';
import { ExpectedError, messageOf, UsageError } from '../../core/errors.ts';
import { plural, someOf } from '../../core/text.ts';
import { native } from '../../system/files/byte-names.ts';
import { statsOf } from '../../system/files/stamp.ts';
import { type GitStatus, nulRecords, readStatus } from '../../system/git/status.ts';
import type { Flow, FlowHost } from './host.ts';
import { conflictsIn, linesOf, ownBranch, remotes } from './refs.ts';
import { overNetwork } from './running.ts';
import { bringBack, filesInTheWay, isInTheWay, offerBack, offerToSetAside } from './set-aside.ts';

type Way = 'forward' | 'rebase' | 'merge';

const BACK_AFTER = 'they come back after the pull';
const UPSTREAM = '@{upstream}';
/** Git's own autostash would forget what was staged. */
const COMMANDS: Record<Way, string[]> = {
  forward: ['merge', '--quiet', '--ff-only', '--no-autostash', UPSTREAM],
  merge: ['merge', '--quiet', '--no-ff', '--no-edit', '--no-autostash', UPSTREAM],
  rebase: ['rebase', '--quiet', '--no-autostash', UPSTREAM],
};

function standing({ branch, upstream, ahead, behind }: GitStatus): string {
  if (!upstream || ahead === undefined) return '';
  if (!ahead && !behind) return `${branch} is up to date with ${upstream}.`;
  return `${branch} has ${plural(behind ?? 0, 'commit')} to pull from ${upstream}, and ${ahead} to push.`;
}

export const fetch: Flow = async (host, remote) => {
  const names = await remotes(host.git);
  if (remote && !names.includes(remote)) throw new UsageError(`The remotes are ${names.join(', ')}.`);
  const which = remote || names.join(', ');
  await overNetwork(host, `Fetching ${which}`, ['fetch', '--progress', ...(remote ? ['--', remote] : ['--all'])]);
  return `Fetched ${which}. ${standing(await readStatus(host.git, { untracked: 'no' }))}`.trim();
};

/** What a new `file` would replace: whatever has its name, or a file or link where it needs a folder. */
function occupantOf(top: string, file: string): string | undefined {
  const names = file.split('/');
  return names
    .map((_, at) => names.slice(0, at + 1).join('/'))
    .find((place) => {
      const stats = statsOf(path.join(top, place));
      return stats && (place === file || !stats.isDirectory());
    });
}

/** Git would overwrite them without a word, and no stash holds them. */
async function refuseIgnoredLosses({ git }: FlowHost): Promise<void> {
  const added = await git.read(['diff', '-z', '--name-only', '--no-renames', '--diff-filter=A', 'HEAD', UPSTREAM]);
  const present = [...new Set(nulRecords(added.bytes).flatMap((file) => occupantOf(git.folder, file) ?? []))];
  if (present.length === 0) return;
  const input = native(present.map((file) => `${file}\0`).join(''));
  const ignored = nulRecords((await git.read(['check-ignore', '-z', '--stdin'], { input, okCodes: [1] })).bytes);
  if (ignored.length > 0) {
    throw new ExpectedError(
      `Nothing was pulled: it would overwrite ${someOf(ignored)}, which git ignores here. Move that away first.`,
    );
  }
}

async function chooseWay(host: FlowHost, status: GitStatus): Promise<Way | undefined> {
  if (!status.ahead) return 'forward';
  const [setting] = await linesOf(host.git, ['config', 'pull.rebase'], [1]);
  const answer = await host.ask({
    title: standing(status),
    choices: [
      { id: 'rebase', key: 'r', label: 'Rebase', detail: 'your commits go on top' },
      { id: 'merge', key: 'm', label: 'Merge', detail: 'a merge commit joins the two' },
    ],
    selected: setting === 'false' ? 'merge' : 'rebase',
  });
  return answer?.choice as Way | undefined;
}

/** True: the user has taken the pull back. */
async function settleConflicts(host: FlowHost, status: GitStatus): Promise<boolean> {
  const { operation } = status;
  const conflicts = conflictsIn(status);
  const answer = await host.ask({
    title:
      conflicts.length > 0
        ? `The ${operation} has conflicts in ${someOf(conflicts)}`
        : `The ${operation} has stopped halfway`,
    choices: [
      { id: 'abort', key: 'u', label: 'Undo the pull' },
      { id: 'agent', key: 'a', label: 'Have the agent resolve them' },
      { id: 'leave', key: 'l', label: 'Leave them to me' },
    ],
  });
  if (answer?.choice === 'abort') await host.git.write([operation as string, '--abort']);
  else host.tell(`The user pulled, and the ${operation} stopped with conflicts.`);
  if (answer?.choice === 'agent')
    host.prompt(`Resolve the conflicts of this ${operation}, keeping the intent of both sides, and finish it.`);
  return answer?.choice === 'abort';
}

export const pull: Flow = async (host, argument) => {
  if (argument) throw new UsageError('/pull takes no argument: it pulls the branch’s upstream.');
  const { git, signal } = host;
  const { name, upstream } = (await ownBranch(host)).branch;
  if (!upstream) throw new ExpectedError(`${name} has no upstream to pull from. /push sets one.`);
  if (upstream.remote !== '.')
    await overNetwork(host, `Fetching ${upstream.remote}`, ['fetch', '--progress', '--', upstream.remote]);
  const status = await readStatus(git, { untracked: 'no', signal });
  if (status.behind === undefined) throw new ExpectedError(`${status.upstream} is gone. /push makes it again.`);
  if (status.behind === 0) return standing(status) + ((await offerBack(host, name)) ? ' Your changes are back.' : '');
  await refuseIgnoredLosses(host);
  const way = await chooseWay(host, status);
  if (!way) return undefined;

  let isSetAside: boolean | undefined = false;
  // Git cannot always undo a merge that began with uncommitted changes.
  if (way !== 'forward' && status.entries.length > 0) {
    isSetAside = await offerToSetAside(
      host,
      name,
      status.entries.map((entry) => entry.path),
      BACK_AFTER,
    );
    if (isSetAside === undefined) return undefined;
  }
  async function join(): Promise<void> {
    host.progress({ label: `Pulling ${status.upstream}` });
    await git.write(COMMANDS[way as Way], { signal });
  }
  let result = `Pulled ${plural(status.behind, 'commit')} from ${status.upstream}.`;
  let isUnfinished = false;
  try {
    await join().catch(async (error: unknown) => {
      if (isSetAside || !isInTheWay(error)) throw error;
      isSetAside = await offerToSetAside(host, name, filesInTheWay(error), BACK_AFTER);
      if (!isSetAside) throw error;
      await join();
    });
    host.tell(`The user pulled from ${status.upstream}. Files may have changed.`);
    if (!isSetAside && (await offerBack(host, name))) result += ' Your changes are back.';
  } catch (error) {
    if (isSetAside === undefined) return undefined;
    const after = await readStatus(git, { untracked: 'no' });
    if (!after.operation) throw error;
    if (!signal.aborted && conflictsIn(after).length === 0) host.notify('error', messageOf(error));
    // First, so that the stash stays where it is if settling fails.
    isUnfinished = true;
    isUnfinished = !(await settleConflicts(host, after));
    result = isUnfinished ? `The ${after.operation} is under way.` : 'The pull is undone.';
  } finally {
    if (isSetAside && !isUnfinished) await bringBack(host, name);
  }
  return isSetAside && isUnfinished
    ? `${result} Your other changes wait in git’s stash: /pull brings them back afterwards.`
    : result;
};
