import { inert } from '../../../core/text.ts';
import { softJoin } from '../terminal/layout.ts';
import type { Scrollback } from '../view/scrollback.ts';
import { codeBreaks, withBreaks } from './code-breaks.ts';
import type { Highlight, Highlighter } from './highlighter.ts';
import { blockRows, renderBlock } from './render.ts';
import { type Block, MarkdownSplitter } from './splitter.ts';

const PREVIEW_CHARS = 2000;
const PREVIEW_TABLE_ROWS = 8;

function rowsOf(blocks: Block[], width: number): string[] {
  return blocks.flatMap((block) => blockRows(block, width));
}

/** A whole document as rows for the live region, with its code uncoloured. */
export function markdownRows(text: string, width: number): string[] {
  const splitter = new MarkdownSplitter();
  return rowsOf([...splitter.push(text), ...splitter.end()], width);
}

/** Prints Markdown into scrollback as its blocks are finished. */
export class MarkdownStream {
  readonly #splitter = new MarkdownSplitter();
  #highlight?: Highlight;

  constructor(
    private readonly scrollback: Scrollback,
    private readonly highlighter?: Highlighter,
  ) {}

  push(text: string): void {
    for (const block of this.#splitter.push(text)) this.#print(block);
  }

  end(): void {
    for (const block of this.#splitter.end()) this.#print(block);
  }

  /** The rows that are not final yet. */
  tail(): string[] {
    return rowsOf(this.#splitter.preview(PREVIEW_CHARS, PREVIEW_TABLE_ROWS), this.scrollback.width);
  }

  #print(block: Block): void {
    const { width } = this.scrollback;
    if (block.kind === 'code') {
      const line = inert(block.line);
      const breaks = codeBreaks(line, width);
      const wrapped = (text: string): string => withBreaks(text, breaks);
      this.scrollback.printLater(wrapped(line), this.#highlight?.(line).then(wrapped));
      return;
    }
    this.#highlight = block.kind === 'code-start' ? this.highlighter?.open(block.language) : undefined;
    this.scrollback.print(renderBlock(block, width).map((rows) => softJoin(rows, width)));
  }
}
