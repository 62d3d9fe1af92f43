import { setImmediate as nextTurn } from 'node:timers/promises';
import { foldCase, fuzzyRank, nameStartOf, roughScore, wordsOf } from '../../core/fuzzy.ts';

/** So many paths are looked at in one go, which takes a millisecond or two. */
const SLICE = 8192;
/** So many of those that look best are scored in full. */
const SHORTLIST = 300;

const folderOf = (path: string): string => path.slice(0, nameStartOf(path));

/** A bit for each letter in `lower`. A path that lacks one of the query's need not be read. */
function lettersOf(lower: string): number {
  let bits = 0;
  for (let at = 0; at < lower.length; at++) {
    const code = lower.charCodeAt(at);
    bits |= 1 << (code >= 97 && code <= 122 ? code - 97 : 26 + (code % 4));
  }
  return bits;
}

/** Folders first and dot files last, then by name. */
export function inBrowsingOrder(paths: string[]): string[] {
  const groups: string[][] = [[], [], [], []];
  for (const path of paths)
    groups[(path[nameStartOf(path)] === '.' ? 2 : 0) + (path.endsWith('/') ? 0 : 1)]?.push(path);
  return groups.flatMap((group) => group.sort());
}

/** Paths and the folders that they lie in. It can be searched while it grows, and a search never holds up a key. */
export class PathIndex {
  readonly #paths: string[] = [];
  readonly #lowered: string[] = [];
  readonly #letters: number[] = [];
  /** By folder. The top one is the empty string. */
  readonly #children = new Map<string, string[]>([['', []]]);

  get size(): number {
    return this.#paths.length;
  }

  /** For a folder outside the workspace, which is listed at the top. */
  addTop(folder: string): void {
    if (!this.#children.has(folder)) this.add(folder, '');
  }

  add(path: string, folder = folderOf(path)): void {
    if (!this.#children.has(folder)) this.add(folder);
    if (path.endsWith('/')) this.#children.set(path, []);
    const lower = foldCase(path);
    this.#children.get(folder)?.push(path);
    this.#paths.push(path);
    this.#lowered.push(lower);
    this.#letters.push(lettersOf(lower));
  }

  /** A query that is a folder gets that folder and what is in it. */
  async search(query: string, limit: number): Promise<string[]> {
    const children = this.#children.get(query.trim());
    if (children) return [...(query.trim() ? [query] : []), ...inBrowsingOrder(children)].slice(0, limit);
    const words = wordsOf(query);
    const needed = lettersOf(words.join(''));
    const best = new Shortlist();
    for (let from = 0; from < this.size; from += SLICE) {
      await nextTurn();
      this.#scan(from, words, needed, best);
    }
    const paths = best.indexes().map((at) => this.#paths[at] as string);
    return fuzzyRank(query, paths.sort(), (path) => path)
      .slice(0, limit)
      .map(({ item }) => item);
  }

  #scan(from: number, words: string[], needed: number, best: Shortlist): void {
    const to = Math.min(this.size, from + SLICE);
    for (let at = from; at < to; at++) {
      if (((this.#letters[at] as number) & needed) !== needed) continue;
      best.offer(at, roughScore(words, this.#lowered[at] as string));
    }
  }
}

/** The indexes with the highest scores above 0. */
class Shortlist {
  #entries: { index: number; score: number }[] = [];
  #bar = 0;

  offer(index: number, score: number): void {
    if (score > this.#bar && this.#entries.push({ index, score }) >= 2 * SHORTLIST) this.#trim();
  }

  indexes(): number[] {
    this.#trim();
    return this.#entries.map(({ index }) => index);
  }

  #trim(): void {
    this.#entries = this.#entries.sort((a, b) => b.score - a.score).slice(0, SHORTLIST);
    this.#bar = this.#entries[SHORTLIST - 1]?.score ?? 0;
  }
}
