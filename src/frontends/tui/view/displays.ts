import type { DiffDisplay, Display } from '../../../core/display.ts';
import { fitColumns, layOutRow } from '../terminal/columns.ts';
import { hang, hangLines, printable, rule } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { patchRows, restoreRows } from './changes.ts';
import { commandRows, outputRows } from './code-rows.ts';
import { contextRows } from './context.ts';

/** For a table's label that starts with a verdict. */
const LABEL_TOKENS: Record<string, 'good' | 'warning' | 'bad'> = { '✓ ': 'good', '! ': 'warning', '✗ ': 'bad' };

/** Markdown and diffs are left to the caller, since their renderers load on demand. */
export function displayRows(
  display: Exclude<Display, { kind: 'markdown' }>,
  width: number,
  diffRows: (diff: DiffDisplay, width: number) => string[],
): string[] {
  switch (display.kind) {
    case 'text':
      return hangLines('', printable(display.text), width);
    case 'command':
      return commandRows(display.command, width);
    case 'output':
      return display.text.trim() ? outputRows(display.text.trimEnd(), width) : [];
    case 'diff':
      return diffRows(display, width);
    case 'patch':
      return patchRows(display, width, diffRows);
    case 'restore':
      return restoreRows(display, width, diffRows);
    case 'context':
      return contextRows(display, width);
    case 'divider':
      return [theme.accent(rule(width, printable(display.title))), ...hangLines('', printable(display.text), width)];
    case 'todos':
      return display.items.flatMap(({ text, status }) => {
        const line = printable(text).replaceAll('\n', ' ');
        if (status === 'done') return hang(`${theme.good('✓')} `, theme.faint(line), width);
        return status === 'pending'
          ? hang('○ ', line, width)
          : hang(`${theme.accent('▸')} `, theme.strong(line), width);
      });
    case 'table': {
      const rows = display.rows.map((row) =>
        row.map((cell, at) =>
          at === 0 ? theme[LABEL_TOKENS[cell.slice(0, 2)] ?? 'accent'](printable(cell)) : printable(cell),
        ),
      );
      const widths = fitColumns(rows, width);
      return rows.flatMap((row) => layOutRow(row, widths));
    }
  }
}

export const indented = (rows: string[]): string[] => rows.map((row) => row && `  ${row}`);
