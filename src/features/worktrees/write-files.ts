// Brings a working tree's files from one state to another. Each file is at all times whole, and none that the first
// state does not account for is touched.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../core/errors.ts';
import { nameOf } from '../../system/files/byte-names.ts';
import { type Change, type Plumbing, SUBMODULE, type Version } from './plumbing.ts';

/** In the working tree, since a rename cannot cross file systems. */
const STAGING = '.oxbow-incoming';
const FILES_AT_ONCE = 64;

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
  await git.putInIndex(entries);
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
  const obstacleByFolder = new Map<string, string | undefined>();
  const obstacles = changes.flatMap(({ path: file, after }) => {
    if (!after) return [];
    const folder = path.posix.dirname(file);
    if (!obstacleByFolder.has(folder)) obstacleByFolder.set(folder, git.obstacleAbove(file));
    return obstacleByFolder.get(folder) ?? (git.stat(file)?.isDirectory() ? filesUnder(git, file) : []);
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

async function moveIn(git: Plumbing, { path: file, before, after }: Change): Promise<void> {
  const [staged, target, old] = [git.fileAt(`${STAGING}/files/${file}`), git.fileAt(file), git.stat(file)];
  // `inTheWay` has seen that it holds no file.
  if (old?.isDirectory()) fs.rmSync(target, { recursive: true });
  if (old?.isFile() && before?.mode === after?.mode) fs.chmodSync(staged, old.mode);
  fs.mkdirSync(git.fileAt(path.posix.dirname(file)), { recursive: true });
  await fs.promises.rename(staged, target);
}

/** Replacing a file waits for the disk, so those waits overlap, and hold up no other session. A failure ends all. */
async function forEachFile(changes: Change[], act: (change: Change) => Promise<void>): Promise<void> {
  for (let at = 0; at < changes.length; at += FILES_AT_ONCE) {
    const acts = changes.slice(at, at + FILES_AT_ONCE).map(act);
    await Promise.allSettled(acts);
    await Promise.all(acts);
  }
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
    const coming = changes.filter(({ after }) => after);
    await forEachFile(gone, (change) => fs.promises.unlink(git.fileAt(change.path)));
    await forEachFile(coming, (change) => moveIn(git, change));
    for (const change of gone) removeEmptyFolders(git, path.posix.dirname(change.path));
    return [];
  } finally {
    clearStaging(git);
  }
}
