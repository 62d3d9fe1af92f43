// Changed files: the line that ends a turn, and the list of a restore.
import type { FileChange, TurnChanges } from '../../../core/changes.ts';
import type { DiffDisplay, PatchDisplay, RestoreDisplay } from '../../../core/display.ts';
import { plural } from '../../../core/text.ts';
import { hang, printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

const MAX_NAMED = 8;
const MAX_NAMED_UNCOVERED = 2;
const FILE_ROWS = 2;
const MIN_PATH_WIDTH = 12;

export function lineCounts({ added, removed }: Pick<FileChange, 'added' | 'removed'>): string {
  return [added && theme.good(`+${added}`), removed && theme.bad(`−${removed}`)].filter(Boolean).join(' ');
}

const nameOf = (path: string): string => printable(path).replaceAll('\n', '␊');

/** `path` and then `note` within `width`. A long path keeps its end. */
function withNote(path: string, note: string, width: number): string {
  const after = note && ` ${note}`;
  return truncate(nameOf(path), Math.max(MIN_PATH_WIDTH, width - widthOf(after)), 'start') + after;
}

/** Rows of `items`, none of which is split. */
function packed(items: string[], width: number): string[] {
  const rows: string[] = [];
  for (const item of items) {
    const joined = `${rows.at(-1)}${theme.faint(' · ')}${item}`;
    if (rows.length > 0 && widthOf(joined) <= width) rows[rows.length - 1] = joined;
    else rows.push(truncate(item, width));
  }
  return rows;
}

function noteOf(change: FileChange): string {
  if (change.kind === 'deleted') return theme.bad('deleted');
  return [change.kind === 'added' && theme.good('new'), lineCounts(change)].filter(Boolean).join(' ');
}

/** Names as many files as fit in two rows, deletions first among those that do not all fit. */
export function turnChangesRows({ files, count, uncovered }: TurnChanges, width: number): string[] {
  const room = width - 2;
  const deleted = files.filter(({ kind }) => kind === 'deleted');
  const ranked = [...deleted, ...files.filter(({ kind }) => kind !== 'deleted')];
  const hint = count > 0 ? [theme.faint('/undo')] : [];
  const itemsOf = (named: number): string[] => {
    const shown = ranked.slice(0, named);
    const items = files.filter((file) => shown.includes(file)).map((file) => withNote(file.path, noteOf(file), room));
    const gone = files.length === count && deleted.length > named ? `, ${deleted.length - named} deleted` : '';
    return count > named ? [...items, `${count - named} more${gone}`] : items;
  };
  let named = Math.min(files.length, MAX_NAMED);
  while (named > 1 && packed([...itemsOf(named), ...hint], room).length > FILE_ROWS) named--;
  const rows = packed([...itemsOf(named), ...hint], room);
  if (uncovered.length > 0) {
    const others = uncovered.length - MAX_NAMED_UNCOVERED;
    const names = uncovered.slice(0, MAX_NAMED_UNCOVERED).map(nameOf).join(', ');
    const warning = `undo does not cover ${names}${others > 0 ? ` and ${others} more` : ''}`;
    rows.push(...hang('', theme.warning(warning), room));
  }
  return rows.map((row, at) => `${at === 0 ? theme.accent('±') : ' '} ${row}`);
}

export function patchRows(
  { files, omitted }: PatchDisplay,
  width: number,
  diffRows: (diff: DiffDisplay, width: number) => string[],
): string[] {
  return [
    ...files.flatMap((file) => [
      withNote(file.movedFrom ? `${file.movedFrom} → ${file.path}` : file.path, noteOf(file), width),
      ...(file.diff ? diffRows(file.diff, width - 2).map((row) => `  ${row}`) : []),
    ]),
    ...(omitted > 0 ? [theme.faint(`… and ${plural(omitted, 'more file')}`)] : []),
  ];
}

/** What is planned, what was done, and its colour. */
const VERBS = {
  changed: ['revert', 'reverted', 'accent'],
  added: ['restore', 'restored', 'good'],
  deleted: ['delete', 'deleted', 'bad'],
  left: ['leave', 'left', 'warning'],
} as const;

export function restoreRows(
  { headline, files, omitted, left, warnings, hint }: RestoreDisplay,
  width: number,
  diffRows: (diff: DiffDisplay, width: number) => string[],
): string[] {
  const verbOf = (kind: keyof typeof VERBS): string => {
    const [planned, done, token] = VERBS[kind];
    return theme[token](headline ? done.padEnd(9) : planned.padEnd(8));
  };
  return [
    ...(headline ? hang('', theme.strong(printable(headline)), width) : []),
    ...files.flatMap((file) => [
      truncate(verbOf(file.kind) + withNote(file.path, lineCounts(file), width - 9), width),
      ...(file.diff ? diffRows(file.diff, width - 2).map((row) => `  ${row}`) : []),
    ]),
    ...(omitted > 0 ? [theme.faint(`… and ${plural(omitted, 'more file')}`)] : []),
    ...left.flatMap(({ path, why }) =>
      hang(verbOf('left'), `${nameOf(path)} ${theme.faint(`(${printable(why)})`)}`, width),
    ),
    ...warnings.flatMap((warning) => hang(`${theme.warning('!')} `, theme.warning(nameOf(warning)), width)),
    ...(hint ? hang('', theme.faint(hint), width) : []),
  ];
}
