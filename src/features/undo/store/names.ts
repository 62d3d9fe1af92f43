import fs from 'node:fs';
import path from 'node:path';
import { nameOf, native } from '../../../system/files/byte-names.ts';
import { lstatIfExists } from '../../../system/files/call-path.ts';

/** Undefined when the folder cannot be read. */
export function namesIn(folder: string): string[] | undefined {
  try {
    const names = fs.readdirSync(native(folder));
    if (!names.some((name) => name.includes('\ufffd'))) return names;
    return fs.readdirSync(native(folder), 'buffer').map(nameOf);
  } catch {
    return undefined;
  }
}

/** Quicker than `path.join`, which tidies. */
export const childOf = (folder: string, name: string): string =>
  folder.endsWith(path.sep) ? folder + name : folder + path.sep + name;

/** Whether `file` is `folder` or lies under it. Both are tidy and absolute. */
export const isWithin = (folder: string, file: string): boolean =>
  file === folder || file.startsWith(childOf(folder, ''));

/** The folders above `file`, nearest first. */
export function* foldersAbove(file: string): Generator<string> {
  for (let below = file, above = path.dirname(file); above !== below; below = above, above = path.dirname(above)) {
    yield above;
  }
}

export const lstat = (file: string): fs.Stats | undefined => lstatIfExists(native(file));

/** Whether `file` exists, is spelled as on disk, and is reached through no symlink. */
export function isReal(file: string): boolean {
  try {
    return fs.realpathSync.native(native(file), 'buffer').equals(Buffer.from(native(file)));
  } catch {
    return false;
  }
}
