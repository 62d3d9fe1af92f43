import type { Highlighted } from '../../markdown/highlight-protocol.ts';
import type { DiffColouring } from '../../view/diff-rows.ts';
import type { Document } from './document.ts';

const STRETCH = 64;
/** A stretch is read from up to this far back, so that one which starts inside a comment or a string knows it. */
const LEAD_IN = 150;
const MAX_KEPT = 5000;

/** Colours only the parts of a document that are drawn. */
export class Colours {
  readonly #pieces = new Map<number, Highlighted>();
  readonly #asked = new Set<number>();
  /** What was on screen before a reload stands in, so that the page does not flash. */
  readonly #older = new Map<string, Highlighted>();

  constructor(
    private readonly document: Document,
    private readonly language: string,
    private readonly colouring: DiffColouring,
    older?: Colours,
  ) {
    if (older) for (const [part, pieces] of older.#pieces) this.#older.set(older.document.textOf(part), pieces);
  }

  of(part: number): Highlighted {
    const first = part - (part % STRETCH);
    if (!this.#asked.has(first)) void this.#colour(first);
    const text = this.document.textOf(part);
    return this.#pieces.get(part) ?? this.#older.get(text) ?? [[text, '']];
  }

  async #colour(first: number): Promise<void> {
    const { document, colouring } = this;
    if (!colouring.highlighter) return;
    if (this.#pieces.size > MAX_KEPT) for (const kept of [this.#pieces, this.#asked]) kept.clear();
    this.#asked.add(first);
    // A word in the first column, after a blank line, is most likely outside any string.
    const isFresh = (part: number): boolean => /^\w/.test(document.textOf(part)) && document.textOf(part - 1) === '';
    let start = first;
    while (start > Math.max(0, first - LEAD_IN) && (first <= LEAD_IN || !isFresh(start)) && document.startsLine(start))
      start--;
    const texts = Array.from({ length: Math.min(first + STRETCH, document.count) - start }, (_, at) =>
      document.textOf(start + at),
    );
    const coloured = await colouring.highlighter.pieces(this.language, texts);
    for (const [at, pieces] of coloured.entries()) {
      const isWhole = pieces.map(([text]) => text).join('') === texts[at];
      if (start + at >= first && isWhole) this.#pieces.set(start + at, pieces);
    }
    colouring.onColoured?.();
  }
}
