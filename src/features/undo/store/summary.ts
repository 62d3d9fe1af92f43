// Changes as the user sees them.
import { diffLines } from 'diff';
import type { FileChange } from '../../../core/changes.ts';
import { displayPath } from '../../../system/workspace-path.ts';
import { type Change, type Entry, isFile, isFolder } from './entry.ts';
import { foldersAbove } from './names.ts';
import { type Source, take } from './packs.ts';
import type { Work } from './work.ts';

export const MAX_LISTED = 100;
const MAX_TEXT_BYTES = 512 * 1024;
const MAX_EDITED_LINES = 500;

/** A folder ends in a slash. */
export function shownPath(root: string, { path, before, after }: Change): string {
  const isOnlyFolder = [before, after].every((entry) => !entry || isFolder(entry));
  return displayPath(root, path).toWellFormed() + (isOnlyFolder ? '/' : '');
}

/** Leaves out the folders that came or went along with something in them. */
export function worthListing<Item extends Change>(changes: readonly Item[]): Item[] {
  const parents = new Set<string>();
  for (const { path } of changes) {
    for (const folder of foldersAbove(path)) {
      if (parents.has(folder)) break;
      parents.add(folder);
    }
  }
  return changes.filter(({ path, before, after }) => (before && after) || !parents.has(path));
}

export function fileChangeOf(root: string, change: Change): FileChange {
  return { path: shownPath(root, change), kind: !change.before ? 'added' : change.after ? 'changed' : 'deleted' };
}

/** Empty for what is no file, and undefined for what is not text of a modest size. */
export function textOf(entry: Entry | undefined, open: (entry: Entry) => Source | undefined): string | undefined {
  if (!entry) return '';
  const source = isFile(entry) && entry.size <= MAX_TEXT_BYTES ? open(entry) : undefined;
  if (!source) return undefined;
  try {
    const bytes = take(source, entry.size);
    return bytes.includes(0) ? undefined : bytes.toString();
  } catch {
    return undefined;
  } finally {
    source.close?.();
  }
}

const lineCount = (text: string): number => text.split('\n').length - (text === '' || text.endsWith('\n') ? 1 : 0);

/** Adds the counts of lines to `file`, unless that takes too long. */
export function* countLines(file: FileChange, before: string | undefined, after: string | undefined): Work {
  if (before === undefined || after === undefined) return;
  if (before === '' || after === '') Object.assign(file, { added: lineCount(after), removed: lineCount(before) });
  else {
    const parts = diffLines(before, after, { maxEditLength: MAX_EDITED_LINES });
    const count = (side: 'added' | 'removed'): number =>
      (parts ?? []).reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
    if (parts) Object.assign(file, { added: count('added'), removed: count('removed') });
  }
  yield;
}
