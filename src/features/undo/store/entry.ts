import fs from 'node:fs';

const { S_IFMT, S_IFDIR, S_IFLNK, S_IFREG } = fs.constants;

/** Why a folder's content is not followed. The order is part of the index's format. */
export const SKIPS = [undefined, 'bulk', 'limit', 'git'] as const;
export type Skip = (typeof SKIPS)[number];

/** One version of a file, symlink or folder. */
export interface Entry {
  /** With the type's bits. */
  mode: number;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
  /** 0 where the file system does not tell. */
  bornMs: number;
  ino: number;
  links: number;
  /** It was seen so soon after a change that another change could have the same times. */
  isRacy: boolean;
  /** The pack that holds its bytes, or a symlink's target, if they were kept. */
  pack: string | undefined;
  offset: number;
  skip: Skip;
  children: Map<string, Entry> | undefined;
}

/** A missing side did not exist. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
  /** It may be somebody else's: it was found after a crash, or while another session ran a command too. */
  isUnsure?: boolean;
}

export const isFolder = (entry?: { mode: number }): boolean => ((entry?.mode ?? 0) & S_IFMT) === S_IFDIR;
export const isSymlink = (entry?: { mode: number }): boolean => ((entry?.mode ?? 0) & S_IFMT) === S_IFLNK;
export const isFile = (entry?: { mode: number }): boolean => ((entry?.mode ?? 0) & S_IFMT) === S_IFREG;

/** Whether it can be brought back. */
export const isKept = (entry: Entry): boolean => (isFolder(entry) ? !entry.skip : entry.pack !== undefined);

/** File times advance in the kernel's ticks, or on some file systems in one or two seconds. */
export const tickMs = (timeMs: number): number => (timeMs % 1000 === 0 ? 2000 : 20);

export function entryOf(stats: fs.Stats): Entry {
  return {
    mode: stats.mode,
    size: stats.size,
    mtimeMs: stats.mtimeMs,
    ctimeMs: stats.ctimeMs,
    bornMs: stats.birthtimeMs,
    ino: stats.ino,
    links: stats.nlink,
    isRacy: Date.now() - stats.ctimeMs < tickMs(stats.ctimeMs),
    pack: undefined,
    offset: 0,
    skip: undefined,
    children: undefined,
  };
}

type Stamp = Pick<Entry, 'mode' | 'size' | 'mtimeMs' | 'ctimeMs' | 'ino'>;

export function hasStamp(entry: Stamp, stamp: Stamp): boolean {
  return (
    entry.ctimeMs === stamp.ctimeMs &&
    entry.mtimeMs === stamp.mtimeMs &&
    entry.size === stamp.size &&
    entry.ino === stamp.ino &&
    entry.mode === stamp.mode
  );
}

/** For JSON. */
export function storable(change: Change): Change {
  const flat = (entry?: Entry): Entry | undefined => (entry?.children ? { ...entry, children: undefined } : entry);
  return { ...change, before: flat(change.before), after: flat(change.after) };
}
