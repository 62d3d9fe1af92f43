import type { DiffDisplay, Display, TodoItem } from '../../../core/display.ts';
import { plural } from '../../../core/text.ts';
import { fitColumns, layOutRow } from '../terminal/columns.ts';
import { breakAnywhere, hang, hangLines, printable, rule } from '../terminal/layout.ts';
import { type Style, theme } from '../terminal/theme.ts';
import { restoreRows } from './changes.ts';
import { contextRows } from './context.ts';

const same: Style = (text) => text;

function diffRows({ hunks, omitted }: DiffDisplay, width: number): string[] {
  const last = hunks.at(-1);
  const digits = String(last ? Math.max(last.oldStart, last.newStart) + last.lines.length : 0).length;
  const rows: string[] = [];
  for (const hunk of hunks) {
    if (rows.length > 0) rows.push(theme.faint('⋮'.padStart(digits)));
    let { oldStart: before, newStart: after } = hunk;
    for (const line of hunk.lines) {
      const sign = line[0] === '+' || line[0] === '-' ? line[0] : ' ';
      const style = { '+': theme.good, '-': theme.bad, ' ': same }[sign];
      const number = String(sign === '-' ? before : after).padStart(digits);
      if (sign !== '+') before++;
      if (sign !== '-') after++;
      for (const [at, row] of breakAnywhere(printable(line.slice(1)), width - digits - 3).entries()) {
        rows.push(`${theme.faint(at === 0 ? number : ' '.repeat(digits))} ${style(`${sign} ${row}`.trimEnd())}`);
      }
    }
  }
  return omitted ? [...rows, theme.faint(`… ${plural(omitted, 'more line')}`)] : rows;
}

const TODO_LOOKS: Record<TodoItem['status'], [mark: string, style: Style]> = {
  pending: ['○', same],
  in_progress: [theme.accent('▸'), theme.strong],
  done: [theme.good('✓'), theme.faint],
};

/** For a table's label that starts with a verdict. */
const LABEL_STYLES: Record<string, Style> = { '✓ ': theme.good, '! ': theme.warning, '✗ ': theme.bad };

function codeRows(text: string, width: number, marks: [first: string, rest: string], style: Style): string[] {
  const rows = printable(text.trimEnd())
    .split('\n')
    .flatMap((line) => breakAnywhere(line, width - 2));
  return rows.map((row, at) => `${theme.faint(marks[at === 0 ? 0 : 1])} ${style(row)}`);
}

/** Markdown is left to the caller, since its renderer loads on demand. */
export function displayRows(display: Exclude<Display, { kind: 'markdown' }>, width: number): string[] {
  switch (display.kind) {
    case 'text':
      return hangLines('', printable(display.text), width);
    case 'command':
      return codeRows(display.command, width, ['$', ' '], theme.strong);
    case 'output':
      return display.text.trim() ? codeRows(display.text, width, ['│', '│'], same) : [];
    case 'diff':
      return diffRows(display, width);
    case 'restore':
      return restoreRows(display, width, diffRows);
    case 'context':
      return contextRows(display, width);
    case 'divider':
      return [theme.accent(rule(width, printable(display.title))), ...hangLines('', printable(display.text), width)];
    case 'todos':
      return display.items.flatMap(({ text, status }) => {
        const [mark, style] = TODO_LOOKS[status];
        return hang(`${mark} `, style(printable(text).replaceAll('\n', ' ')), width);
      });
    case 'table': {
      const rows = display.rows.map((row) =>
        row.map((cell, at) => (at === 0 ? (LABEL_STYLES[cell.slice(0, 2)] ?? theme.accent) : same)(printable(cell))),
      );
      const widths = fitColumns(rows, width);
      return rows.flatMap((row) => layOutRow(row, widths));
    }
  }
}

export const indented = (rows: string[]): string[] => rows.map((row) => row && `  ${row}`);
