import { printable } from '../terminal/layout.ts';
import type { DiffColouring } from '../view/diff-rows.ts';
import type { Highlight } from './highlighter.ts';
import { blockRows } from './render.ts';
import { type Block, MarkdownSplitter } from './splitter.ts';

const PREVIEW_CHARS = 20_000;
const PREVIEW_TABLE_ROWS = 100;

interface Part {
  block: Block;
  /** A line of code, once it has its colours. */
  coloured?: string;
  rows?: string[];
}

/** Markdown for a screen, at any width. While it grows, only its end is laid out again. */
export class MarkdownPage {
  readonly #splitter = new MarkdownSplitter();
  readonly #parts: Part[] = [];
  #highlight?: Highlight;
  #taken = 0;
  #width = 0;

  constructor(private readonly colouring: DiffColouring = {}) {}

  /** `text` starts with the text of the call before. */
  rows(text: string, width: number, isWhole: boolean): string[] {
    const blocks = this.#splitter.push(text.slice(this.#taken));
    const isGrown = text.length > this.#taken;
    this.#taken = text.length;
    for (const block of isWhole && isGrown ? [...blocks, ...this.#splitter.end()] : blocks) this.#add(block);
    if (width !== this.#width) for (const part of this.#parts) part.rows = undefined;
    this.#width = width;
    const tail = this.#splitter.preview(PREVIEW_CHARS, PREVIEW_TABLE_ROWS).map((block): Part => ({ block }));
    return [...this.#parts, ...tail].flatMap((part) => {
      part.rows ??= blockRows(part.block, width, part.coloured);
      return part.rows;
    });
  }

  #add(block: Block): void {
    const part: Part = { block };
    this.#parts.push(part);
    if (block.kind !== 'code') {
      this.#highlight = block.kind === 'code-start' ? this.colouring.highlighter?.open(block.language) : undefined;
      return;
    }
    void this.#highlight?.(printable(block.line)).then((coloured) => {
      Object.assign(part, { coloured, rows: undefined });
      this.colouring.onColoured?.();
    });
  }
}
