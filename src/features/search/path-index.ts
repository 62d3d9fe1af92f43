import { setImmediate as nextTurn } from 'node:timers/promises';
import { foldCase, fuzzyRank, highestRoughScore, nameStartOf, roughScore, wordsOf } from '../../core/fuzzy.ts';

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

  /** The last search, which covered `size` paths. A query that goes on from it need only look at its `hits`. */
  #last?: { query: string; size: number; hits: number[] };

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
    const { size } = this;
    const earlier = this.#last?.size === size && query.startsWith(this.#last.query) ? this.#last.hits : undefined;
    const count = earlier?.length ?? size;
    const hits: number[] = [];
    const scan = (from: number, to: number): void => {
      for (let step = from; step < to; step++) {
        const at = earlier?.[step] ?? step;
        if (((this.#letters[at] as number) & needed) !== needed) continue;
        if (best.offer(at, words, this.#lowered[at] as string)) hits.push(at);
      }
    };
    for (let from = 0; from < count; from += SLICE) {
      await nextTurn();
      scan(from, Math.min(count, from + SLICE));
    }
    this.#last = { query, size, hits };
    const paths = best.indexes().map((at) => this.#paths[at] as string);
    return fuzzyRank(query, paths.sort(), (path) => path)
      .slice(0, limit)
      .map(({ item }) => item);
  }
}

/** The indexes of the paths with the highest rough scores. */
class Shortlist {
  #entries: { index: number; score: number }[] = [];
  #bar = 0;

  /** False when the path is known not to fit. One too long to make the list is not read. */
  offer(index: number, words: string[], lower: string): boolean {
    if (highestRoughScore(words, lower) <= this.#bar) return true;
    const score = roughScore(words, lower);
    if (score > this.#bar && this.#entries.push({ index, score }) >= 2 * SHORTLIST) this.#trim();
    return score > 0;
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
