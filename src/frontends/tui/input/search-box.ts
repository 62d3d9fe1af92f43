import type { LineInput } from '../screens/line-input.ts';
import { rule } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import type { Panel } from './composer.ts';

/** The rows that the box itself takes. */
export const SEARCH_BOX_ROWS = 3;

/** A query in the composer's shape, with what it found below. */
export function searchBox(title: string, input: LineInput, found: string[], width: number): Panel {
  const { row, x } = input.view(width);
  return { rows: [theme.accent(rule(width, title)), row, theme.accent(rule(width)), ...found], caret: { x, y: 1 } };
}
