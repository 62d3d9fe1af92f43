// An emulator's cells as text.
import type { IBuffer, IBufferCell, IBufferLine } from '@xterm/headless';
import { inert } from '../../core/text.ts';

const STYLES = [
  ['isBold', 1],
  ['isDim', 2],
  ['isItalic', 3],
  ['isUnderline', 4],
  ['isInverse', 7],
  ['isInvisible', 8],
  ['isStrikethrough', 9],
] as const;

/** `base` is 30 for the text and 40 for its background. */
function colourCode(base: number, colour: number, isRgb: boolean): string {
  if (isRgb) return `;${base + 8};2;${colour >> 16};${(colour >> 8) & 255};${colour & 255}`;
  if (colour < 0) return '';
  return colour < 16 ? `;${base + (colour < 8 ? colour : colour + 52)}` : `;${base + 8};5;${colour}`;
}

function lookOf(cell: IBufferCell, hasColour: boolean): string {
  if (cell.isAttributeDefault()) return '';
  const styles = STYLES.reduce((codes, [has, code]) => (cell[has]() ? `${codes};${code}` : codes), '');
  if (!hasColour) return styles;
  return styles + colourCode(30, cell.getFgColor(), cell.isFgRGB()) + colourCode(40, cell.getBgColor(), cell.isBgRGB());
}

function styledRow(line: IBufferLine, columns: number, cell: IBufferCell, hasColour: boolean): string {
  let [row, look] = ['', ''];
  for (let x = 0; x < columns && line.getCell(x, cell); x += cell.getWidth() || 1) {
    const next = lookOf(cell, hasColour);
    if (next !== look) row += `${look && '\x1b[0m'}${next && `\x1b[${next.slice(1)}m`}`;
    look = next;
    row += cell.getCode() < 0x7f ? cell.getChars() || ' ' : inert(cell.getChars());
  }
  return look ? `${row}\x1b[0m` : row.trimEnd();
}

/** The rows from `first` on. A program's own sequences never pass: these are written anew from the cells. */
export function styledRows(buffer: IBuffer, first: number, columns: number, hasColour: boolean): string[] {
  const cell = buffer.getNullCell();
  return Array.from({ length: buffer.length - first }, (_, at) =>
    styledRow(buffer.getLine(first + at) as IBufferLine, columns, cell, hasColour),
  );
}

/** The lines from the one that holds row `first`. Rows that the terminal wrapped are joined. */
export function plainLines(buffer: IBuffer, first: number): string {
  let start = first;
  while (start > 0 && buffer.getLine(start)?.isWrapped) start--;
  const lines: string[] = [];
  for (let y = start; y < buffer.length; y++) {
    const line = buffer.getLine(y) as IBufferLine;
    lines.push((line.isWrapped ? (lines.pop() ?? '') : '') + line.translateToString(true));
  }
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd();
}
