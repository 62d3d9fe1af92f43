import { hang, printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { underIndent } from '../view/code-rows.ts';
import { renderInline } from './inline.ts';
import type { Block } from './splitter.ts';
import { renderTable } from './table.ts';

/** One line of text, as the rows that it takes. */
export type Line = string[];

const CODE_RULE_WIDTH = 24;

function renderText({ indent, marker, isQuote, lines }: Extract<Block, { kind: 'text' }>, width: number): Line[] {
  const margin = ' '.repeat(Math.min(indent, width >> 1)) + (isQuote ? theme.faint('│ ') : '');
  let source = lines.join('\n');
  let prefix = '';
  if (marker) {
    const box = /^\[([ xX])\] /.exec(source);
    source = source.slice(box?.[0].length ?? 0);
    const bullet = /\d/.test(marker) ? marker : indent > 0 ? '◦' : '•';
    prefix = `${box ? (box[1] === ' ' ? '○' : theme.good('✓')) : theme.accent(bullet)} `;
  }
  const hanging = margin + ' '.repeat(widthOf(prefix));
  return renderInline(source)
    .split('\n')
    .map((line) => hang(margin + prefix, isQuote ? theme.emphasis(line) : line, width, hanging));
}

function codeRule(label: string, width: number): Line[] {
  return [[theme.faint(truncate(label.padEnd(Math.min(width, CODE_RULE_WIDTH), '─'), width))]];
}

/** Code is no part of this: it is printed as it is, with no margin, so that it can be copied. */
export function renderBlock(block: Exclude<Block, { kind: 'code' }>, width: number): Line[] {
  switch (block.kind) {
    case 'text':
      return renderText(block, width);
    case 'heading':
      return [hang('', theme.heading(renderInline(block.text)), width)];
    case 'table':
      return renderTable(block.lines, width).map((row) => [row]);
    case 'code-start':
      return codeRule(block.language ? `╭─ ${printable(block.language)} ` : '╭', width);
    case 'code-end':
      return codeRule('╰', width);
    case 'rule':
      return [[theme.border('─'.repeat(Math.min(width, 40)))]];
    case 'gap':
      return [['']];
  }
}

/** Any block, as rows that fit the window. `coloured` stands for a line of code. */
export function blockRows(block: Block, width: number, coloured?: string): string[] {
  return block.kind === 'code'
    ? underIndent(coloured ?? printable(block.line), width)
    : renderBlock(block, width).flat();
}
