import path from 'node:path';
import { type Change, type Entry, isFolder } from './entry.ts';
import { childOf, isWithin } from './names.ts';

/** What was last seen at some paths and under them. */
export class Tree {
  /** No root lies in another. */
  readonly roots: string[];
  /** By root. */
  readonly top = new Map<string, Entry>();

  constructor(paths: readonly string[]) {
    const unique = [...new Set(paths)];
    this.roots = unique.filter((file) => !unique.some((other) => other !== file && isWithin(other, file)));
  }

  /** The entry at `file`, or else the nearest above it. */
  nearest(file: string): { path: string; entry: Entry } | undefined {
    let reached = this.roots.find((root) => isWithin(root, file));
    let entry = reached && this.top.get(reached);
    if (!reached || !entry) return undefined;
    for (const name of file.slice(reached.length).split(path.sep).filter(Boolean)) {
      const child: Entry | undefined = entry.children?.get(name);
      if (!child) break;
      entry = child;
      reached = childOf(reached, name);
    }
    return { path: reached, entry };
  }

  childrenOf(folder: string): Map<string, Entry> | undefined {
    const found = this.nearest(folder);
    return found?.path === folder ? found.entry.children : undefined;
  }

  /** Repeats a change that was read back from a log. */
  replay({ path: file, after }: Change): void {
    const isRoot = this.roots.includes(file);
    const siblings = isRoot ? this.top : this.childrenOf(path.dirname(file));
    const name = isRoot ? file : path.basename(file);
    if (!after) siblings?.delete(name);
    else if (!isFolder(after) || after.skip) siblings?.set(name, after);
    else siblings?.set(name, { ...after, isRacy: true, children: siblings.get(name)?.children ?? new Map() });
  }
}

/** `entry` and everything under it, parents first. */
export function* entriesFrom(file: string, entry: Entry): Generator<[string, Entry]> {
  const queue: [string, Entry][] = [[file, entry]];
  for (const next of queue) {
    yield next;
    for (const [name, child] of next[1].children ?? []) queue.push([childOf(next[0], name), child]);
  }
}
