import { type Alignment, COLUMN_GAP, fitColumns, layOutRow } from '../terminal/columns.ts';
import { hang } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { renderInline } from './inline.ts';

/** With less than this for each column, every row becomes a small list instead. */
const MIN_COLUMN_WIDTH = 9;

function cellsOf(line: string): string[] {
  const inner = line
    .trim()
    .replace(/^\|/, '')
    .replace(/(?<!\\)\|$/, '');
  // Models seldom escape a pipe within a code span.
  const escaped = inner.replace(/`[^`]*`/g, (span) => span.replace(/(?<!\\)\|/g, '\\|'));
  return escaped.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

function alignmentOf(divider: string): Alignment {
  if (!divider.endsWith(':')) return 'left';
  return divider.startsWith(':') ? 'center' : 'right';
}

const renderCell = (cell: string): string => renderInline(cell.replace(/<br ?\/?>/gi, ' '));

export function renderTable([headerLine = '', dividerLine = '', ...bodyLines]: string[], width: number): string[] {
  const header = cellsOf(headerLine).map((cell) => theme.strong(renderCell(cell)));
  const body = bodyLines.map((line) => cellsOf(line).map(renderCell));
  const needs = fitColumns([header, ...body], Number.POSITIVE_INFINITY);
  const widths = fitColumns([header, ...body], width);
  if (widths.some((own, at) => own < Math.min(MIN_COLUMN_WIDTH, needs[at] as number))) {
    const listOf = (cells: string[]): string[] =>
      cells.flatMap((cell, at) => hang('', `${header[at] ?? ''}${theme.faint(':')} ${cell}`, width));
    return body.length > 0 ? body.flatMap((cells, at) => [...(at > 0 ? [''] : []), ...listOf(cells)]) : header;
  }
  const alignments = cellsOf(dividerLine).map(alignmentOf);
  const rows = body.map((cells) => layOutRow(cells, widths, alignments));
  const isTall = rows.some((row) => row.length > 1);
  return [
    ...layOutRow(header, widths, alignments),
    theme.border(widths.map((own) => '─'.repeat(own)).join(COLUMN_GAP)),
    ...rows.flatMap((row, at) => (isTall && at > 0 ? ['', ...row] : row)),
  ];
}
