// Finds runs of whole lines in a file, in time that grows with the file plus the patch, not with their product.
import { ExpectedError } from '../../../core/errors.ts';
import type { ByteString } from '../byte-string.ts';

/** Only a file and a patch that both repeat a few lines thousands of times come near it. */
const MAX_COMPARISONS = 50e6;

export class LineFinder {
  readonly #keys: ByteString[];
  /** Where the file has each line that the patch has. */
  readonly #places = new Map<ByteString, number[]>();
  #comparisons = 0;

  /** Lines with the same `keyOf` match. Only `wanted` lines can be found. */
  constructor(
    lines: ByteString[],
    wanted: ByteString[],
    private readonly keyOf: (line: ByteString) => ByteString = (line) => line,
  ) {
    this.#keys = lines.map(keyOf);
    for (const line of wanted) this.#places.set(keyOf(line), []);
    for (const [at, key] of this.#keys.entries()) this.#places.get(key)?.push(at);
  }

  /** The starts of `run` from the line `from` on, where it ends by the line `to`. */
  *starts(run: ByteString[], from: number, to = this.#keys.length): Generator<number, undefined> {
    const keys = run.map(this.keyOf);
    const lists = keys.map((key) => this.#places.get(key) ?? []);
    const rarest = lists.reduce((best, list, at) => (list.length < (lists[best]?.length ?? 0) ? at : best), 0);
    const places = lists[rarest] ?? [];
    for (let at = firstAtLeast(places, from + rarest); at < places.length; at++) {
      const start = (places[at] as number) - rarest;
      if (start + keys.length > to) return;
      const differs = keys.findIndex((key, offset) => key !== this.#keys[start + offset]);
      this.#spend(differs < 0 ? keys.length : differs + 1);
      if (differs < 0) yield start;
    }
  }

  /** The first line from `from` on that has `text` in it as whole words, or -1. */
  holding(text: ByteString, from: number): number {
    const key = this.keyOf(text);
    const joins = (pair: string): boolean => /^\w\w$/.test(pair);
    for (let at = from; at < this.#keys.length; at++) {
      const line = this.#keys[at] as ByteString;
      const start = line.indexOf(key);
      const end = start + key.length;
      this.#spend(1);
      if (start >= 0 && !joins(line.substring(start - 1, start + 1)) && !joins(line.slice(end - 1, end + 1))) return at;
    }
    return -1;
  }

  #spend(comparisons: number): void {
    this.#comparisons += comparisons;
    if (this.#comparisons > MAX_COMPARISONS) {
      throw new ExpectedError('Its lines repeat too often to place so many hunks. Send fewer at a time.');
    }
  }
}

function firstAtLeast(sorted: number[], value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
