// A name that is not UTF-8 is held as a string in which each byte above 127 is a lone surrogate. JSON keeps those.
import fs from 'node:fs';
import path from 'node:path';
import { lstatIfExists } from '../../../system/call-path.ts';

const ESCAPE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

function nameOf(bytes: Buffer): string {
  const text = bytes.toString();
  if (Buffer.from(text).equals(bytes)) return text;
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 128 ? byte : ESCAPE + byte)));
}

/** `file` as the file system wants it. */
export function native(file: string): string | Buffer {
  if (file.isWellFormed() || process.platform === 'win32') return file;
  const parts = file.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))));
}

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

export function lstatIfVisible(file: string): fs.Stats | undefined {
  try {
    return lstat(file);
  } catch {
    return undefined;
  }
}

/** Whether `file` exists, is spelled as on disk, and is reached through no symlink. */
export function isReal(file: string): boolean {
  try {
    return fs.realpathSync.native(native(file), 'buffer').equals(Buffer.from(native(file)));
  } catch {
    return false;
  }
}
