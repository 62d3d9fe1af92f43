// Cuts streaming Markdown into blocks that can be printed for good. It decides by whole lines alone, so the blocks
// are the same however the text was split into chunks.
import { isCompact } from '../terminal/theme.ts';

export type Block =
  /** A paragraph, a list item (with a `marker`) or a quotation. */
  | { kind: 'text'; indent: number; marker: string; isQuote: boolean; lines: string[] }
  | { kind: 'heading'; text: string }
  | { kind: 'table'; lines: string[] }
  | { kind: 'code-start'; language: string }
  | { kind: 'code'; line: string }
  | { kind: 'code-end' }
  | { kind: 'rule' }
  | { kind: 'gap' };

type OpenBlock = Extract<Block, { kind: 'text' | 'table' }>;

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,}) *([^\s`]*)/;
const HEADING = /^ {0,3}#{1,6} +(.*)/;
const RULE = /^ {0,3}(-[- ]{2,}|\*[* ]{2,}|_[_ ]{2,}|={3,} *)$/;
const UNDERLINE = /^(={3,}|-{3,}) *$/;
const ITEM = /^( *)([-*+]|\d{1,9}[.)]) +(.*)/;
const QUOTE = /^( *)> ?(.*)/;
const TABLE_DIVIDER = /^[ |:-]+$/;
/** A paragraph is held back, so that emphasis can span its lines, for at most this many. */
const MAX_HELD_LINES = 8;

const isTableDivider = (line: string): boolean => TABLE_DIVIDER.test(line) && line.includes('|') && line.includes('-');

export class MarkdownSplitter {
  #partial = '';
  /** The same without its middle, for previews: reading a string that was appended to copies all of it. */
  #partialEnds = '';
  #open?: OpenBlock;
  #fence?: { marker: string; indent: number };
  #isInList = false;
  #spacing: 'start' | 'none' | 'gap' = 'start';
  #followsText = false;
  #done: Block[] = [];

  /** The blocks that `chunk` finishes. */
  push(chunk: string): Block[] {
    const lines = chunk.split('\n');
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() as string;
    this.#partialEnds = lines.length > 0 ? this.#partial : this.#partialEnds + chunk;
    for (const line of lines) this.#take(line);
    return this.#done.splice(0);
  }

  end(): Block[] {
    if (this.#partial) this.#take(this.#partial);
    this.#partial = '';
    this.#partialEnds = '';
    this.#close();
    if (this.#fence) this.#emit({ kind: 'code-end' });
    return this.#done.splice(0);
  }

  /** The blocks that would follow if the text ended here, cut down to what a small live region can show. */
  preview(maxChars: number, maxTableRows: number): Block[] {
    const copy = new MarkdownSplitter();
    const open = this.#open;
    const isLongTable = open?.kind === 'table' && open.lines.length > maxTableRows + 2;
    const lines = isLongTable ? [...open.lines.slice(0, 2), ...open.lines.slice(-maxTableRows)] : open?.lines;
    copy.#open = open && { ...open, lines: (lines ?? []).map((line) => line.slice(-maxChars)) };
    copy.#fence = this.#fence;
    copy.#isInList = this.#isInList;
    copy.#spacing = this.#spacing;
    copy.#followsText = this.#followsText;
    const ends = this.#partialEnds;
    if (ends.length > 2 * maxChars) this.#partialEnds = ends.slice(0, maxChars) + ends.slice(-maxChars);
    // Half a table row or half a fence would only jump about.
    if (ends && !/^ *(\||`{1,3}\w*$)/.test(ends)) copy.#take(ends.slice(-maxChars));
    copy.#close();
    return copy.#done;
  }

  #take(rawLine: string): void {
    const line = rawLine.endsWith('\r') ? rawLine.slice(0, -1) : rawLine;
    if (this.#fence) this.#takeCode(line, this.#fence);
    else if (line.trim()) this.#takeProse(line.replace(/^\t+/, (tabs) => '    '.repeat(tabs.length)));
    else {
      this.#close();
      if (this.#spacing === 'none') this.#spacing = 'gap';
    }
  }

  #takeCode(line: string, { marker, indent }: { marker: string; indent: number }): void {
    const trimmed = line.trim();
    const ownIndent = line.search(/[^ ]|$/);
    if (trimmed.startsWith(marker) && /^(`+|~+)$/.test(trimmed) && ownIndent < indent + 4) {
      this.#fence = undefined;
      this.#emit({ kind: 'code-end' });
    } else this.#emit({ kind: 'code', line: line.slice(Math.min(indent, ownIndent)) });
  }

  #takeProse(line: string): void {
    const open = this.#open;
    const indent = line.search(/[^ ]/);
    if (open?.kind === 'table' && line.includes('|')) {
      open.lines.push(line);
    } else if (open?.kind === 'text' && !open.isQuote && isTableDivider(line) && open.lines.at(-1)?.includes('|')) {
      const header = open.lines.pop() as string;
      this.#close();
      this.#open = { kind: 'table', lines: [header, line] };
    } else if (
      open?.kind === 'text' &&
      !open.marker &&
      !open.isQuote &&
      open.lines.length === 1 &&
      UNDERLINE.test(line)
    ) {
      this.#open = undefined;
      this.#emit({ kind: 'heading', text: open.lines.join('') });
    } else if (indent >= 4 && !open && !this.#isInList && !FENCE.test(line)) {
      this.#emit({ kind: 'code', line });
    } else if (this.#startsBlock(line)) {
      this.#isInList = ITEM.test(line) || (this.#isInList && indent > 0);
    } else if (open?.kind === 'text' && !open.isQuote && !open.marker && indent === open.indent) {
      if (open.lines.length >= MAX_HELD_LINES) this.#startText(indent, line);
      else open.lines.push(line.trim());
    } else {
      this.#isInList &&= indent > 0;
      this.#startText(indent, line);
    }
  }

  #startsBlock(line: string): boolean {
    const [fence, heading, item, quote] = [FENCE, HEADING, ITEM, QUOTE].map((pattern) => pattern.exec(line));
    if (fence) {
      this.#finish({ kind: 'code-start', language: (fence[3] as string).toLowerCase() });
      this.#fence = { indent: (fence[1] as string).length, marker: fence[2] as string };
    } else if (heading) this.#finish({ kind: 'heading', text: (heading[1] as string).trim().replace(/ #+$/, '') });
    else if (RULE.test(line) && line.replaceAll(' ', '').length >= 3) this.#finish({ kind: 'rule' });
    else if (item) this.#startText((item[1] as string).length, item[3] as string, { marker: item[2] as string });
    else if (quote) {
      const [, , marker, text = quote[2] as string] = ITEM.exec(quote[2] as string) ?? [];
      this.#startText((quote[1] as string).length, text, { isQuote: true, marker });
    } else return false;
    return true;
  }

  #startText(indent: number, text: string, { marker = '', isQuote = false } = {}): void {
    this.#close();
    this.#open = { kind: 'text', indent, marker, isQuote, lines: [text.trim()] };
  }

  #finish(block: Block): void {
    this.#close();
    this.#emit(block);
  }

  #close(): void {
    if (this.#open?.lines.length) this.#emit(this.#open);
    this.#open = undefined;
  }

  #emit(block: Block): void {
    // A paragraph has nothing else to show where it starts.
    const isNeeded = block.kind === 'code' || (this.#followsText && block.kind === 'text' && !block.marker);
    if (this.#spacing === 'gap' && (isNeeded || !isCompact())) this.#done.push({ kind: 'gap' });
    this.#followsText = block.kind === 'text' || block.kind === 'table';
    this.#spacing = 'none';
    this.#done.push(block);
  }
}
