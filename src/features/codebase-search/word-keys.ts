// A file's words as sorted integers: the first letters of each word, five bits a letter, and two bits for how often it
// occurs. The words that start alike are then neighbours, and an index needs no dictionary.

export const KEY_CHARS = 6;
const CHAR_BITS = 5;
const LEVEL_BITS = 2;
/** In the place of a first letter, before the value of a number. */
const NUMBER = 31 << (CHAR_BITS * (KEY_CHARS - 1));
/** The least count of each level. */
const LEVELS = [1, 2, 5, 15];

const [OTHER, LOWER, UPPER, DIGIT] = [0, 1, 2, 3];
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) =>
  [/[^a-zA-Z\d]/, /[a-z]/, /[A-Z]/, /\d/].findIndex((kind) => kind.test(String.fromCharCode(byte))),
);

/** From the least key up to, and without, the last. */
export type KeyRange = [from: number, to: number];

/** Undefined for a probe that keys cannot express. */
export function rangeOf(probe: string): KeyRange | undefined {
  if (/^\d{3,6}$/.test(probe)) return [NUMBER | Number(probe), (NUMBER | Number(probe)) + 1];
  if (!/^[a-z]{3,6}$/.test(probe)) return undefined;
  const key = [...probe].reduce((bits, letter) => (bits << CHAR_BITS) | (letter.charCodeAt(0) & 31), 0);
  const rest = CHAR_BITS * (KEY_CHARS - probe.length);
  return [key << rest, (key + 1) << rest];
}

const levelOf = (count: number): number => (count < 2 ? 0 : count < 5 ? 1 : count < 15 ? 2 : 3);

/** A count as an index would give it back. */
export const rounded = (count: number): number => count && (LEVELS[levelOf(count)] as number);

export function countIn(entries: Uint32Array, from: number, to: number): number {
  let low = 0;
  for (let high = entries.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((entries[middle] as number) >>> LEVEL_BITS < from) low = middle + 1;
    else high = middle;
  }
  let count = 0;
  for (; low < entries.length && (entries[low] as number) >>> LEVEL_BITS < to; low++) {
    count += LEVELS[(entries[low] as number) & 3] as number;
  }
  return rounded(count);
}

/** Makes the entries of files of up to `maxBytes`, in tables that it uses again for each. */
export class KeyMaker {
  /** An open hash table: a key, then its count. */
  readonly #table: Int32Array;
  readonly #slots: Uint32Array;

  constructor(maxBytes: number) {
    this.#table = new Int32Array(2 << bitsFor(maxBytes));
    this.#slots = new Uint32Array(maxBytes);
  }

  /** A word starts after any other character, and at a capital. Its key runs on, so "timelock" finds `TimeLock`. */
  entriesOf(bytes: Uint8Array): Uint32Array {
    const [table, slots, { length }] = [this.#table, this.#slots, bytes];
    const shift = 32 - bitsFor(length);
    const mask = (2 << bitsFor(length)) - 1;
    let used = 0;
    for (let at = 0; at < length; ) {
      const kind = KINDS[bytes[at] as number];
      if (kind === OTHER) {
        at++;
        continue;
      }
      const start = at;
      let key = 0;
      if (kind === DIGIT) {
        for (; at < length && KINDS[bytes[at] as number] === DIGIT; at++)
          key = (key * 10 + (bytes[at] as number) - 48) | 0;
        if (at - start < 3 || at - start > KEY_CHARS) continue;
        key |= NUMBER;
      } else {
        const last = Math.min(length, start + KEY_CHARS);
        let end = start;
        for (; end < last && ((KINDS[bytes[end] as number] as number) - 1) >>> 0 < 2; end++) {
          key = (key << CHAR_BITS) | ((bytes[end] as number) & 31);
        }
        while (at < length && KINDS[bytes[at] as number] === UPPER) at++;
        // The last capital of `HTTPServer` starts the next word.
        if (at - start > 1 && at < length && KINDS[bytes[at] as number] === LOWER) at--;
        else while (at < length && KINDS[bytes[at] as number] === LOWER) at++;
        if (end - start < 3) continue;
        key <<= CHAR_BITS * (KEY_CHARS - (end - start));
      }
      let slot = (Math.imul(key, 0x9e3779b1) >>> shift) << 1;
      while (table[slot] !== key && table[slot] !== 0) slot = (slot + 2) & mask;
      if (table[slot] === 0) slots[used++] = slot;
      table[slot] = key;
      table[slot + 1] = (table[slot + 1] as number) + 1;
    }
    const entries = new Uint32Array(used);
    for (let at = 0; at < used; at++) {
      const slot = slots[at] as number;
      entries[at] = ((table[slot] as number) << LEVEL_BITS) | levelOf(table[slot + 1] as number);
      table[slot] = table[slot + 1] = 0;
    }
    return entries.sort();
  }
}

/** A word takes two bytes or more, but for a few, so a table of this size stays half empty. */
const bitsFor = (bytes: number): number => 32 - Math.clz32(bytes | 15);
