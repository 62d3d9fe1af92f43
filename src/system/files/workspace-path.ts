import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { attempt, ExpectedError } from '../../core/errors.ts';
import { slashed } from '../../core/slashed.ts';
import { isInside, tildePath } from '../paths.ts';

const MAX_PATH_CHARS = 4096;
const MAX_LINKS = 40;

/** POSIX takes `link/..` from the link's target, so the parts are joined as they are. Windows tidies them first. */
function joinUntidied(folder: string, name: string): string {
  if (process.platform === 'win32') return path.resolve(folder, name);
  return path.isAbsolute(name) ? name : `${folder}/${name}`;
}

/**
 * The absolute path that the OS would reach by `input` from `root`, with `~` expanded and no symlink left in it.
 * The file need not exist: a dangling link gives the file that a write would create. Throws an `ExpectedError`
 * for what cannot be a path.
 */
export function resolvePath(root: string, input: string): string {
  if (input.includes('\0')) throw new ExpectedError('A path cannot hold a NUL character.');
  if (input.length > MAX_PATH_CHARS) throw new ExpectedError(`A path can have at most ${MAX_PATH_CHARS} characters.`);
  let links = 0;

  function follow(file: string): string {
    // Asked first, since an error costs twenty times as much as an answer.
    const real = fs.existsSync(file) ? attempt(() => fs.realpathSync.native(file)) : undefined;
    if (real !== undefined || path.dirname(file) === file) return real ?? file;
    const folder = follow(path.dirname(file));
    const entry = path.join(folder, path.basename(file));
    const target = fs.existsSync(folder) ? attempt(() => fs.readlinkSync(entry)) : undefined;
    if (target === undefined) return entry;
    if (++links > MAX_LINKS) throw new ExpectedError(`${input} leads through a loop of symbolic links.`);
    return follow(joinUntidied(folder, target));
  }

  const isUnderHome = input === '~' || input.startsWith('~/') || input.startsWith(`~${path.sep}`);
  return follow(joinUntidied(root, isUnderHome ? homedir() + input.slice(1) : input));
}

/** `file` as the user would write it: relative inside the workspace, else from `~` or the top. */
export function displayPath(root: string, file: string): string {
  const shown = isInside(root, file) ? path.relative(root, file) || '.' : undefined;
  // A file in the workspace that is named `~` must not read as the home folder.
  const safe = shown?.split(path.sep)[0] === '~' ? `./${shown}` : shown;
  return slashed(safe ?? tildePath(file));
}
