import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../system/paths.ts';

const NAMES = ['AGENTS.md', 'CLAUDE.md'];
/** About a million tokens: a quarter of a window of four million. */
const MAX_BYTES = 4e6;

export interface InstructionFile {
  /** Where it was found. */
  file: string;
  /** The same through any symlink, so that two links to one file count once. */
  realFile: string;
  size: number;
}

/** A link from a repository may lead only to prose in it: not to the user's other files, nor to its `.env`. */
function mayFollow(realFile: string, boundary: string): boolean {
  return isInside(boundary, realFile) && /\.(md|mdc|markdown|txt)$|rules$/i.test(realFile);
}

/** The instructions of `folder`. Without a `boundary`, a symlink may lead anywhere. */
export function findInstructionFile(folder: string, boundary?: string): InstructionFile | undefined {
  for (const name of NAMES) {
    const file = path.join(folder, name);
    try {
      if (!fs.existsSync(file)) continue;
      const stats = fs.statSync(file);
      if (!stats.isFile() || stats.size === 0) continue;
      const realFile = fs.realpathSync.native(file);
      fs.accessSync(realFile, fs.constants.R_OK);
      if (!boundary || mayFollow(realFile, boundary)) return { file, realFile, size: stats.size };
    } catch {
      // A file that is closed to us, or a loop of links, holds no instructions.
    }
  }
  return undefined;
}

/** The file's text, and a note in the place of what is unreadable or past the limit. */
export function readInstructions({ realFile, size }: InstructionFile): string {
  const buffer = Buffer.allocUnsafe(Math.min(size, MAX_BYTES));
  const descriptor = fs.openSync(realFile, 'r');
  let bytes: Buffer;
  try {
    bytes = buffer.subarray(0, fs.readSync(descriptor, buffer));
  } finally {
    fs.closeSync(descriptor);
  }
  if (bytes.includes(0))
    return '[This file is UTF-16 or binary and was not loaded. Tell the user to save it as UTF-8.]';
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  return size <= MAX_BYTES ? text.trim() : `${text.trim()}\n[Only the first 4 MB of this file are loaded.]`;
}
