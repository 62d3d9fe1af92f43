// Carries one side's work to the other. All is merged among git's objects first, so a conflict changes nothing.
import fs from 'node:fs';
import path from 'node:path';
import { ExpectedError } from '../../core/errors.ts';
import { isProvided } from './leftovers.ts';
import { type Advance, BESIDE, merge, planAdvance, withBothVersions } from './merge.ts';
import type { Change, Plumbing } from './plumbing.ts';
import {
  branchOf,
  exclusively,
  findWorktree,
  hasFiles,
  refOf,
  type Side,
  saveRecord,
  type Worktree,
  type Writing,
} from './record.ts';
import { refuseUnfinished, type Snapshot, snapshot } from './snapshot.ts';
import { clearStaging, fileChanges, notIn, writeFiles } from './write-files.ts';

export type Sides = Record<Side, Plumbing>;

export type Outcome =
  /** Nothing was changed. `unresolved` files are those of an earlier conflict. */
  | { kind: 'conflict' | 'blocked' | 'unresolved'; files: string[] }
  /** With `areCommitsLeft`, their changes came as uncommitted ones. */
  | { kind: 'done'; changes: Change[]; commits: number; areCommitsLeft: boolean };

export interface HandBackOptions {
  /** The branch and the index stay as they are. */
  isFilesOnly?: boolean;
  /** Gives the files that may not be changed. */
  refuses?(changes: Change[]): string[];
}

const MARKER = /^(?:<{7,}|>{7,}) \S*oxbow\//m;

export const sidesOf = (git: Plumbing, { folder, record }: Worktree): Sides => ({
  checkout: git.at(record.checkout),
  worktree: git.at(folder),
});

/** Both sides as they are now. Of the user's untracked files, `shared` reads only those that the worktree knows. */
export async function snapshots(
  sides: Sides,
  worktree: Worktree,
  untracked: 'shared' | 'all',
): Promise<Record<Side, Snapshot>> {
  const base = (await sides.checkout.resolve(refOf(worktree, 'base'))) ?? worktree.record.start;
  const own = await snapshot(sides.worktree, { base, known: [base], takes: (file) => !isProvided(worktree, file) });
  // The worktree has its own of whatever the set-up made.
  const takes = untracked === 'all' ? (file: string) => !Object.hasOwn(worktree.record.provided, file) : undefined;
  return { worktree: own, checkout: await snapshot(sides.checkout, { base, known: [base, own.files], takes }) };
}

async function conclude(git: Plumbing, worktree: Worktree, { base, conflicts }: Writing): Promise<void> {
  await git.steady.run(['update-ref', refOf(worktree, 'base'), base]);
  saveRecord(worktree, { writing: undefined, conflicts });
}

/** Writes what a killed transfer had left. If one of those files was edited since, the next merge sorts it out. */
async function finishWriting(sides: Sides, worktree: Worktree): Promise<void> {
  for (const git of Object.values(sides)) clearStaging(git);
  const { writing, conflicts } = worktree.record;
  if (!writing) return;
  const git = sides[writing.into];
  const left = await notIn(git, await fileChanges(git, writing.before, writing.after), 'after');
  if ((await writeFiles(git, left, () => {})).length === 0) await conclude(git, worktree, writing);
  else saveRecord(worktree, { writing: undefined, conflicts: [...conflicts, ...writing.conflicts] });
}

function unresolved(git: Plumbing, { record }: Worktree): string[] {
  return record.conflicts.flatMap((file) => {
    if (git.has(`${file}${BESIDE}`)) return `${file}${BESIDE}`;
    return git.stat(file)?.isFile() && MARKER.test(fs.readFileSync(git.fileAt(file), 'latin1')) ? file : [];
  });
}

async function advanceBranch(git: Plumbing, from: Snapshot, to: Advance, message: string): Promise<void> {
  await git.run(['read-tree', '-m', '-i', from.staged, to.staged]);
  await git.run(['update-ref', '-m', message, 'HEAD', to.head, from.head]);
  await git.run(['update-index', '-q', '--refresh'], { okCodes: [1] });
}

async function transfer(sides: Sides, worktree: Worktree, into: Side, options: HandBackOptions): Promise<Outcome> {
  const from = into === 'checkout' ? 'worktree' : 'checkout';
  const git = sides[into];
  await Promise.all(Object.values(sides).map(refuseUnfinished));
  await finishWriting(sides, worktree);
  const open = unresolved(sides.worktree, worktree);
  if (open.length > 0) return { kind: 'unresolved', files: open };

  const states = await snapshots(sides, worktree, into === 'checkout' ? 'shared' : 'all');
  const [ours, theirs] = [states[into], states[from]];
  // The refs label the markers, and keep what is about to be replaced.
  const input = `update ${refOf(worktree, into)} ${ours.commit}\nupdate ${refOf(worktree, from)} ${theirs.commit}\n`;
  await git.run(['update-ref', '--stdin'], { input });
  const merged = await merge(git, refOf(worktree, into), refOf(worktree, from));
  const conflicts = [...merged.conflicts.keys()];
  if (conflicts.length > 0 && into === 'checkout') return { kind: 'conflict', files: conflicts };
  const after = await withBothVersions(git, merged);
  const changes = await fileChanges(git, ours.files, after);
  const refused = options.refuses?.(changes) ?? [];
  if (refused.length > 0) return { kind: 'blocked', files: refused };

  const hasCommits = !(await git.isAncestor(theirs.head, ours.head));
  const message = `Merge ${into === 'checkout' ? branchOf(worktree) : (worktree.record.target ?? 'the checkout')}`;
  // After an amend or a reset, a merge would bring back the commits that the user has dropped.
  const mayAdvance =
    hasCommits && !options.isFilesOnly && (await git.isAncestor(worktree.record.start, states.checkout.head));
  const advance = mayAdvance ? await planAdvance(git, ours, theirs.head, message) : undefined;

  const writing = { into, before: ours.files, after, base: theirs.commit, conflicts };
  const blocked = await writeFiles(git, changes, () => saveRecord(worktree, { writing }));
  if (blocked.length > 0) return { kind: 'blocked', files: blocked };
  await conclude(git, worktree, writing);
  if (advance) await advanceBranch(git.steady, ours, advance, message);
  if (advance && into === 'worktree') saveRecord(worktree, { start: theirs.head });
  return { kind: 'done', changes, commits: advance?.count ?? 0, areCommitsLeft: hasCommits && !advance };
}

/** One at a time in a project, since several worktrees may share a checkout. */
function inTurn(git: Plumbing, worktree: Worktree, into: Side, options: HandBackOptions): Promise<Outcome> {
  if (!hasFiles(worktree)) {
    throw new ExpectedError(
      `The folder of ${worktree.name} is gone or incomplete. Its commits are on ${branchOf(worktree)}.`,
    );
  }
  const work = (): Promise<Outcome> => {
    // Another process may have been killed in a transfer since the record was read.
    worktree.record = findWorktree(path.dirname(worktree.folder), worktree.name)?.record ?? worktree.record;
    return transfer(sidesOf(git, worktree), worktree, into, options);
  };
  return exclusively(worktree, 'transfer', work);
}

/** Commits go to the checkout's branch, and uncommitted changes stay uncommitted. The worktree is not changed. */
export const handBack = (git: Plumbing, worktree: Worktree, options: HandBackOptions = {}): Promise<Outcome> =>
  inTurn(git, worktree, 'checkout', options);

/** Brings the checkout's work into the worktree, where conflicts are marked. The checkout is not changed. */
export const catchUp = (git: Plumbing, worktree: Worktree): Promise<Outcome> => inTurn(git, worktree, 'worktree', {});
