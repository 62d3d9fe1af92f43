// Displays in words, for a reader who has neither colour nor columns.
import type { DiffDisplay, Display } from '../../../core/display.ts';
import { plural } from '../../../core/text.ts';
import { unstyled } from '../terminal/matches.ts';
import { linesOf } from '../view/diff-rows.ts';
import { displayRows } from '../view/displays.ts';

/** So wide that nothing is wrapped or cut. */
const UNWRAPPED = 100_000;
const SIGNS = { '+': 'added  ', '-': 'removed', ' ': '       ' };
const TODO_STATES = { pending: 'To do', in_progress: 'Doing', done: 'Done' };
const CHART_MARKS = /^[█▓▒■▤·░]+( |$)/;

function diffLines({ hunks, omitted }: DiffDisplay): string[] {
  const lines = linesOf(hunks).map(({ sign, text, before, after }) =>
    sign === 'gap' ? '' : `${SIGNS[sign]} ${sign === '-' ? before : after}: ${text}`,
  );
  return omitted ? [...lines, `and ${plural(omitted, 'more line')}`] : lines;
}

export function displayLines(display: Display): string[] {
  switch (display.kind) {
    case 'text':
    case 'markdown':
    case 'output':
      return display.text.trim() ? [display.text.trimEnd()] : [];
    case 'command':
      return [`$ ${display.command}`];
    case 'diff':
      return diffLines(display);
    case 'divider':
      return [`${display.title}. ${display.text}`];
    case 'todos':
      return display.items.map(({ status, text }) => `${TODO_STATES[status]}: ${text}`);
    case 'table':
      return display.rows.map(([label = '', ...cells]) => [label, cells.join(', ')].filter(Boolean).join(': '));
    default:
      return displayRows(display, UNWRAPPED, diffLines)
        .map((row) => unstyled(row).replace(CHART_MARKS, ''))
        .filter(Boolean);
  }
}
