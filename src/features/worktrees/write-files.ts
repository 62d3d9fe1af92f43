// Brings a working tree's files from one state to another. Each file is at all times whole, and none that the first
// state does not account for is touched.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../core/errors.ts';
import { nameOf } from '../../system/byte-names.ts';
import { type Change, indexInfo, type Plumbing, SUBMODULE, type Version } from './plumbing.ts';

/** In the working tree, since a rename cannot cross file systems. */
const STAGING = '.oxbow-incoming';

/** A submodule's folder is its own repository's business. */
export async function fileChanges(git: Plumbing, from: string, to: string): Promise<Change[]> {
  const file = (version?: Version): Version | undefined => (version?.mode === SUBMODULE ? undefined : version);
  return (await git.changes(from, to))
    .map((change) => ({ path: change.path, before: file(change.before), after: file(change.after) }))
    .filter(({ before, after }) => before ?? after);
}

async function stage(git: Plumbing, changes: Change[], state: 'before' | 'after'): Promise<void> {
  const entries = changes.flatMap((change): [string, Version][] => {
    const version = change[state];
    return version ? [[change.path, version]] : [];
  });
  await git.run(['update-index', '-z', '--index-info'], { input: indexInfo(entries) });
}

/** The changes whose files are not in that state. Each is read, whatever the real index says of it. */
export function notIn(real: Plumbing, changes: Change[], state: 'before' | 'after'): Promise<Change[]> {
  return real.withIndex('empty', async (git) => {
    await stage(git, changes, state);
    await git.run(['update-index', '-q', '--refresh'], { okCodes: [1] });
    const differing = new Set(await git.list(['diff-files', '-z', '--name-only']));
    return changes.filter((change) => (change[state] ? differing.has(change.path) : git.has(change.path)));
  });
}

function filesUnder(git: Plumbing, folder: string): string[] {
  return fs.readdirSync(git.fileAt(folder), 'buffer').flatMap((name) => {
    const file = `${folder}/${nameOf(name)}`;
    return git.stat(file)?.isDirectory() ? filesUnder(git, file) : file;
  });
}

async function inTheWay(git: Plumbing, changes: Change[]): Promise<string[]> {
  const going = new Set(changes.filter(({ after }) => !after).map((change) => change.path));
  // Where letter case does not count, a file that is renamed to another spelling seems to be there already.
  const inodes = new Map([...going].map((file) => [file.toLowerCase(), git.stat(file)?.ino]));
  const isRespelled = ({ path: file, before }: Change): boolean =>
    !before && inodes.get(file.toLowerCase()) === git.stat(file)?.ino;
  const obstacles = changes.flatMap(({ path: file, after }) => {
    if (!after) return [];
    return git.obstacleAbove(file) ?? (git.stat(file)?.isDirectory() ? filesUnder(git, file) : []);
  });
  const changed = (await notIn(git, changes, 'before')).filter((change) => !isRespelled(change));
  return [...new Set([...changed.map((change) => change.path), ...obstacles.filter((file) => !going.has(file))])];
}

function removeEmptyFolders(git: Plumbing, folder: string): void {
  if (folder === '.' || path.join(git.top, folder) === attempt(() => process.cwd())) return;
  attempt(() => {
    fs.rmdirSync(git.fileAt(folder));
    removeEmptyFolders(git, path.posix.dirname(folder));
  });
}

function moveIn(git: Plumbing, { path: file, before, after }: Change): void {
  const [staged, target, old] = [git.fileAt(`${STAGING}/files/${file}`), git.fileAt(file), git.stat(file)];
  // `inTheWay` has seen that it holds no file.
  if (old?.isDirectory()) fs.rmSync(target, { recursive: true });
  if (old?.isFile() && before?.mode === after?.mode) fs.chmodSync(staged, old.mode);
  fs.mkdirSync(git.fileAt(path.posix.dirname(file)), { recursive: true });
  fs.renameSync(staged, target);
}

export function clearStaging(git: Plumbing): void {
  fs.rmSync(git.fileAt(STAGING), { recursive: true, force: true });
}

/** Gives the files that are in the way, and then has written nothing. `onStart` comes just before the first write. */
export async function writeFiles(git: Plumbing, changes: Change[], onStart: () => void): Promise<string[]> {
  if (changes.length === 0) return [];
  try {
    fs.mkdirSync(git.fileAt(STAGING));
    fs.writeFileSync(git.fileAt(`${STAGING}/.gitignore`), '*\n');
    await git.withIndex('empty', async (own) => {
      await stage(own, changes, 'after');
      await own.run(['checkout-index', '--all', `--prefix=${STAGING}/files/`]);
    });
    const blocked = await inTheWay(git, changes);
    if (blocked.length > 0) return blocked;
    onStart();
    const gone = changes.filter(({ after }) => !after);
    for (const change of gone) fs.unlinkSync(git.fileAt(change.path));
    for (const change of changes) if (change.after) moveIn(git, change);
    for (const change of gone) removeEmptyFolders(git, path.posix.dirname(change.path));
    return [];
  } finally {
    clearStaging(git);
  }
}
