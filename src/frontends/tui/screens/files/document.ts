/** A longer line is cut into parts, since wrapping and colouring it whole would hold up the keys. */
const PART_CHARS = 600;
/** A part ends at a space if there is one this near. */
const SLACK_CHARS = 30;
/** After a reload, a line is looked for this far from where it was. */
const REACH_PARTS = 2000;

/** The first of `count` indexes that passes `test`, which all later ones pass too. Else `count`. */
export function firstWhere(count: number, test: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The index of the first of the ascending `numbers` that is at least `least`. */
export const firstFrom = (numbers: number[], least: number): number =>
  firstWhere(numbers.length, (index) => (numbers[index] as number) >= least);

/** A text as parts: its lines, and the pieces of very long ones. */
export class Document {
  readonly #starts: number[] = [];
  readonly #lines: number[] = [];

  constructor(readonly text: string) {
    for (let [start, line] = [0, 1]; start < text.length; line++) {
      const end = text.indexOf('\n', start) + 1 || text.length;
      while (start < end) {
        this.#starts.push(start);
        this.#lines.push(line);
        start = end - start > PART_CHARS + SLACK_CHARS ? cutNear(text, start + PART_CHARS) : end;
      }
    }
  }

  get count(): number {
    return this.#starts.length;
  }

  get lineCount(): number {
    return this.#lines.at(-1) ?? 0;
  }

  /** Past the last part, it is past the end of the text. */
  startOf(part: number): number {
    return this.#starts[part] ?? this.text.length + 1;
  }

  lineOf(part: number): number {
    return this.#lines[part] ?? this.lineCount + 1;
  }

  startsLine(part: number): boolean {
    return this.#lines[part - 1] !== this.#lines[part];
  }

  textOf(part: number): string {
    return this.text.slice(this.startOf(part), this.startOf(part + 1)).replace(/\r?\n$/, '');
  }

  partAt(offset: number): number {
    return Math.max(0, firstFrom(this.#starts, offset + 1) - 1);
  }

  partOfLine(line: number): number {
    return firstFrom(this.#lines, line);
  }

  /** Where a part of an `older` text is now: at the nearest part that reads the same, best with its neighbours. */
  placeOf(older: Document, part: number): number {
    const start = older.startOf(part);
    if (this.text.startsWith(older.text.slice(0, older.startOf(part + 1)))) return part;
    if (this.text.endsWith(older.text.slice(start))) return this.partAt(start + this.text.length - older.text.length);
    for (const around of [[0, -1, 1], [0]]) {
      const isSame = (at: number): boolean => around.every((by) => this.textOf(at + by) === older.textOf(part + by));
      if (!around.some((by) => older.textOf(part + by).trim())) continue;
      for (let distance = 0; distance < REACH_PARTS; distance++) {
        const found = [part + distance, part - distance].find((at) => at >= 0 && at < this.count && isSame(at));
        if (found !== undefined) return found;
      }
    }
    return part;
  }
}

function cutNear(text: string, at: number): number {
  const space = text.slice(at - SLACK_CHARS, at).lastIndexOf(' ');
  if (space >= 0) return at - SLACK_CHARS + space + 1;
  return /[\udc00-\udfff]/.test(text[at] as string) ? at + 1 : at;
}
