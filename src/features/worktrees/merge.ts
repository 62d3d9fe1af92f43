// Merges that happen among git's objects, and touch no file.
import { ExpectedError } from '../../core/errors.ts';
import { GitError } from '../../system/git/run.ts';
import { nulRecords } from '../../system/git/status.ts';
import { type Plumbing, SUBMODULE, type Version } from './plumbing.ts';
import type { Snapshot } from './snapshot.ts';

export interface Merge {
  /** With markers, where text conflicts. */
  tree: string;
  /** By path: the base's version, ours and theirs. */
  conflicts: Map<string, (Version | undefined)[]>;
}

/** Where a branch and its index go. */
export interface Advance {
  head: string;
  staged: string;
  count: number;
}

/** Ends the name of the checkout's version of a file that cannot hold markers. */
export const BESIDE = '~checkout';

export async function merge(git: Plumbing, ours: string, theirs: string): Promise<Merge> {
  const args = ['merge-tree', '--write-tree', '-z', '--no-messages', ours, theirs];
  const { code, bytes } = await git.run(args, { okCodes: [1] });
  const [tree = '', ...entries] = nulRecords(bytes).filter(Boolean);
  const conflicts: Merge['conflicts'] = new Map();
  for (const entry of entries) {
    const [, mode = '', id = '', stage, file = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    const versions = conflicts.get(file) ?? [];
    versions[Number(stage) - 1] = { mode, id };
    conflicts.set(file, versions);
  }
  // A folder that one side split in two is a conflict of no one file.
  if (code === 1 && conflicts.size === 0) conflicts.set('.', []);
  return { tree, conflicts };
}

/** Where git could keep only our version, as of a binary file, theirs goes beside it. */
export async function withBothVersions(real: Plumbing, { tree, conflicts }: Merge): Promise<string> {
  if (conflicts.size === 0) return tree;
  return real.withIndex('empty', async (git) => {
    await git.run(['read-tree', tree]);
    const merged = new Set(await git.list(['ls-files', '-z', '--format=%(objectname) %(path)']));
    const beside = [...conflicts].flatMap(([file, [, ours, theirs]]): [string, Version][] =>
      ours && theirs && theirs.mode !== SUBMODULE && ours.id !== theirs.id && merged.has(`${ours.id} ${file}`)
        ? [[`${file}${BESIDE}`, theirs]]
        : [],
    );
    await git.putInIndex(beside);
    return git.line(['write-tree']);
  });
}

async function mergeCommit(git: Plumbing, ours: string, theirs: string, message: string): Promise<string | undefined> {
  if (await git.isAncestor(ours, theirs)) return theirs;
  const { tree, conflicts } = await merge(git, ours, theirs);
  if (conflicts.size > 0) return undefined;
  const signs = (await git.line(['config', '--type=bool', 'commit.gpgSign'], { okCodes: [1] })) === 'true';
  return git.line(['commit-tree', ...(signs ? ['-S'] : []), '-p', ours, '-p', theirs, '-m', message, tree]);
}

/** How `into`'s branch takes the commits up to `theirs`. Undefined if they conflict with it, or with what is staged. */
export async function planAdvance(
  git: Plumbing,
  into: Snapshot,
  theirs: string,
  message: string,
): Promise<Advance | undefined> {
  const head = await mergeCommit(git, into.head, theirs, message);
  if (!head) return undefined;
  const { tree, conflicts } = await merge(git, await git.commit(into.staged, [into.head]), head);
  if (conflicts.size > 0) return undefined;
  try {
    await git.run(['read-tree', '--dry-run', '-m', '-i', into.staged, tree]);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (error.message.includes('index.lock')) throw new ExpectedError(`Nothing was changed. ${error.message}`);
    return undefined;
  }
  return { head, staged: tree, count: Number(await git.line(['rev-list', '--count', `${into.head}..${theirs}`])) };
}
