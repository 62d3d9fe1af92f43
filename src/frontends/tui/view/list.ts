import { padEnd, printable, truncate, widthOf, windowStart, wrap } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

export interface ListItem {
  label: string;
  detail?: string;
  /** Stands before the label, such as its number. */
  tag?: string;
}

/** Details wrap beside labels that take up to this much of a row. */
const MAX_LABEL_SHARE = 0.4;

const markWidth = ({ tag }: ListItem): number => (tag ? tag.length + 3 : 2);

function labelOf({ label, tag }: ListItem, isSelected: boolean, width: number): string {
  const text = truncate(printable(label).replaceAll('\n', ' '), width - markWidth({ label, tag }));
  const start = `${isSelected ? theme.selected('❯') : ' '} ${tag ? `${theme.faint(tag)} ` : ''}`;
  return start + (isSelected ? theme.selected(text) : text);
}

/** One row for each item, with details in a column of their own. */
export function listRows(items: ListItem[], selected: number, width: number, count: number): string[] {
  const first = windowStart(selected, count, items.length);
  const shown = items.slice(first, first + count);
  const details = shown.map(({ detail = '' }) => printable(detail).replaceAll('\n', ', '));
  const labelRoom = Math.max(Math.ceil(width * 0.6), width - Math.max(0, ...details.map((text) => widthOf(text))) - 2);
  const labels = shown.map((item, at) => labelOf(item, first + at === selected, labelRoom));
  const column = Math.max(0, ...labels.map((label) => widthOf(label))) + 2;
  return labels.map((label, at) =>
    details[at] ? truncate(padEnd(label, column) + theme.faint(details[at]), width) : label,
  );
}

/**
 * Like `listRows` for a few items that must be read whole, so labels and details wrap. The details share a column, or,
 * where that would be too narrow, each goes below its label.
 */
export function choiceRows(items: ListItem[], selected: number, width: number): string[] {
  const details = items.map(({ detail }) => (detail ? printable(detail).split('\n') : []));
  const column = 2 + Math.max(0, ...items.map((item) => (item.detail ? widthOf(labelOf(item, false, width)) : 0)));
  const isBeside = column <= width * MAX_LABEL_SHARE || details.flat().every((line) => column + widthOf(line) <= width);
  return items.flatMap((item, at) => {
    const [first = '', ...rest] = wrap(printable(item.label).replaceAll('\n', ' '), width - markWidth(item));
    const label = labelOf({ ...item, label: first }, at === selected, width);
    const more = rest.map((row) => ' '.repeat(markWidth(item)) + (at === selected ? theme.selected(row) : row));
    const indent = isBeside ? column : markWidth(item) + 2;
    const detail = (details[at] ?? []).flatMap((line) => wrap(line, width - indent)).map((row) => theme.faint(row));
    const head = isBeside && detail.length > 0 ? padEnd(label, column) + detail.shift() : label;
    return [head, ...more, ...detail.map((row) => ' '.repeat(indent) + row)];
  });
}
