import { padEnd, printable, truncate, widthOf, wrap } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

export interface ListItem {
  label: string;
  detail?: string;
  /** Stands before the label, such as its number. */
  tag?: string;
}

/** The items around `selected`, at most `count`, and where they start. */
function windowOf<T>(items: T[], selected: number, count: number): { first: number; shown: T[] } {
  const first = Math.max(0, Math.min(selected - (count >> 1), items.length - count));
  return { first, shown: items.slice(first, first + count) };
}

const markWidth = ({ tag }: ListItem): number => (tag ? tag.length + 3 : 2);

function labelOf({ label, tag }: ListItem, isSelected: boolean, width: number): string {
  const text = truncate(printable(label).replaceAll('\n', ' '), width - markWidth({ label, tag }));
  const start = `${isSelected ? theme.selected('❯') : ' '} ${tag ? `${theme.faint(tag)} ` : ''}`;
  return start + (isSelected ? theme.selected(text) : text);
}

/** One row for each item, with details in a column of their own. */
export function listRows(items: ListItem[], selected: number, width: number, count: number): string[] {
  const { first, shown } = windowOf(items, selected, count);
  const details = shown.map(({ detail = '' }) => printable(detail).replaceAll('\n', ', '));
  const labelRoom = Math.max(Math.ceil(width * 0.6), width - Math.max(0, ...details.map((text) => widthOf(text))) - 2);
  const labels = shown.map((item, at) => labelOf(item, first + at === selected, labelRoom));
  const column = Math.max(0, ...labels.map((label) => widthOf(label))) + 2;
  return labels.map((label, at) =>
    details[at] ? truncate(padEnd(label, column) + theme.faint(details[at]), width) : label,
  );
}

/** Like `listRows` for a few items that must be read whole: a long label wraps, and a long detail goes below it. */
export function choiceRows(items: ListItem[], selected: number, width: number): string[] {
  return items.flatMap((item, at) => {
    const [first = '', ...rest] = wrap(printable(item.label).replaceAll('\n', ' '), width - markWidth(item));
    const label = labelOf({ ...item, label: first }, at === selected, width);
    const more = rest.map((row) => ' '.repeat(markWidth(item)) + (at === selected ? theme.selected(row) : row));
    const lines = item.detail ? printable(item.detail).split('\n') : [];
    if (more.length === 0 && lines.length === 1 && widthOf(`${label}  ${lines[0]}`) <= width)
      return `${label}  ${theme.faint(lines[0] as string)}`;
    return [
      label,
      ...more,
      ...lines.flatMap((line) => wrap(line, width - 6)).map((row) => `      ${theme.faint(row)}`),
    ];
  });
}
