import { printable, widthOf } from '../terminal/layout.ts';
import { graphemeAfter, lineEnd, lineStart } from './boundaries.ts';

/** Of a longer line only this much on each side of the caret is laid out, so it costs no more than a page. */
const REACH = 2048;
const MAX_KNOWN_WIDTHS = 10_000;
/** A space, or Chinese or Japanese, which have none between their words. */
const BREAKS_AFTER = /[ \u3000-\u3029\u3041-\u30ff\u3400-\u9fff]/;

export interface Row {
  start: number;
  end: number;
}

const knownWidths = new Map<string, number>();

export function cellsOf(grapheme: string): number {
  if (knownWidths.size > MAX_KNOWN_WIDTHS) knownWidths.clear();
  const cells = knownWidths.get(grapheme) ?? widthOf(printable(grapheme));
  knownWidths.set(grapheme, cells);
  return cells;
}

/** A text in rows of `width` cells. Only rows that are asked for are worked out. */
export class TextLayout {
  constructor(
    private readonly text: string,
    private readonly width: number,
    private readonly measure: (grapheme: string) => number,
  ) {}

  /** The caret's row, `rows[at]`, with at least `count` on each side where there are that many. */
  around(caret: number, count: number): { rows: Row[]; at: number } {
    const { text } = this;
    const [start, end] = [lineStart(text, caret), lineEnd(text, caret)];
    const rows = this.#wrap(this.#startNear(start, caret), Math.min(end, caret + REACH));
    let at = rows.findLastIndex((row) => row.start <= caret);
    for (let first = rows[0] as Row; at < count && text[first.start - 1] === '\n'; first = rows[0] as Row) {
      const above = this.#wrap(this.#startNear(lineStart(text, first.start - 1), first.start - 1), first.start - 1);
      rows.unshift(...above);
      at += above.length;
    }
    for (let last = rows.at(-1) as Row; rows.length - at <= count && text[last.end] === '\n'; last = rows.at(-1) as Row)
      rows.push(...this.#wrap(last.end + 1, Math.min(lineEnd(text, last.end + 1), last.end + REACH)));
    return { rows, at };
  }

  cells(from: number, to: number): number {
    let sum = 0;
    for (const { cells } of this.#graphemes(from, to)) sum += cells;
    return sum;
  }

  /** The index in `row` that lies `column` cells in. */
  indexAt(row: Row, column: number): number {
    let spare = column;
    let last = row.start;
    for (const { at, cells } of this.#graphemes(row.start, row.end)) {
      last = at;
      spare -= cells;
      if (spare < 0) return at;
    }
    // The end of a wrapped row is the start of the next.
    return row.end === lineEnd(this.text, row.end) ? row.end : last;
  }

  /** It moves in steps, so that rows keep their breaks while the caret moves. */
  #startNear(start: number, index: number): number {
    return start + Math.max(0, Math.floor((index - start) / REACH - 1) * REACH);
  }

  *#graphemes(from: number, to: number): Generator<{ at: number; end: number; cells: number }> {
    for (let at = from, end = from; at < to; at = end) {
      end = graphemeAfter(this.text, at);
      yield { at, end, cells: this.measure(this.text.slice(at, end)) };
    }
  }

  /** Breaks part of one line, between words where it can. */
  #wrap(from: number, to: number): Row[] {
    const rows: Row[] = [];
    let [start, wordStart, used, usedByWord] = [from, from, 0, 0];
    for (const { at, end, cells } of this.#graphemes(from, to)) {
      if (used + cells > this.width && at > start) {
        const movesWord = wordStart > start && usedByWord + cells <= this.width;
        rows.push({ start, end: movesWord ? wordStart : at });
        [start, used] = movesWord ? [wordStart, usedByWord] : [at, 0];
      }
      used += cells;
      usedByWord += cells;
      if (BREAKS_AFTER.test(this.text.charAt(at))) [wordStart, usedByWord] = [end, 0];
    }
    return [...rows, { start, end: to }];
  }
}
