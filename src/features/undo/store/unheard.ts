import { statsOf } from '../../../system/files/stamp.ts';
import { addTo, type Touched } from '../../../system/files/watcher.ts';
import type { Work } from '../../../system/files/work.ts';
import { type Entry, hasStamp } from './entry.ts';
import { childOf } from './names.ts';
import type { Tree } from './tree.ts';

const FILES_PER_STEP = 256;

/**
 * The names that may have changed unheard: by a write through a memory map or through a hard link elsewhere, or deep
 * in a folder that is not followed. It changes nothing, so it can be given up at any point.
 */
export function* unheardIn(tree: Tree): Work<Touched> {
  const unheard: Touched = new Map();
  let count = 0;
  const folders: [string, Entry][] = [...tree.top];
  for (const [folder, { children = [] }] of folders) {
    for (const [name, entry] of children) {
      const file = childOf(folder, name);
      if (entry.children) {
        folders.push([file, entry]);
        continue;
      }
      const stats = entry.skip || entry.isRacy ? undefined : statsOf(file);
      if (!stats || !hasStamp(entry, stats)) addTo(unheard, folder, name);
      if (++count % FILES_PER_STEP === 0) yield;
    }
  }
  return unheard;
}
