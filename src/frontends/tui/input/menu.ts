import { padEnd, printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

export interface MenuEntry {
  /** Untrusted, on one line. */
  label: string;
  /** The indexes in `label` that the query matched. */
  positions?: number[];
  detail?: string;
  /** A long path loses its start, not its name. */
  isPath?: boolean;
}

const MENU_ROWS = 8;
const STEPS: Record<string, number> = { up: -1, 'ctrl+p': -1, down: 1, 'ctrl+n': 1 };
const PAGES: Record<string, number> = { pageup: -MENU_ROWS, pagedown: MENU_ROWS };

function labelOf({ label, positions = [], isPath }: MenuEntry, isSelected: boolean, width: number): string {
  const runs: { text: string; isMatch: boolean }[] = [];
  let at = 0;
  for (const character of label.replace(/[\n\t]/g, ' ')) {
    const [last, isMatch] = [runs.at(-1), positions.includes(at)];
    if (last?.isMatch === isMatch) last.text += character;
    else runs.push({ text: character, isMatch });
    at += character.length;
  }
  const styled = runs.map(({ text, isMatch }) => (isMatch ? theme.matchedLetters(printable(text)) : printable(text)));
  const text = truncate(styled.join(''), width, isPath ? 'start' : 'end');
  return isSelected ? theme.selected(`❯ ${text}`) : `  ${text}`;
}

/** A list with a selection, in a window that scrolls no further than it must. */
export class Menu<Entry extends MenuEntry> {
  entries: Entry[] = [];
  /** The user has moved the selection since the entries last changed. */
  hasMoved = false;
  #at = 0;
  #first = 0;

  get selected(): Entry | undefined {
    return this.entries[this.#at];
  }

  /** With `keepsPlace`, an entry that the user has moved to stays selected. */
  show(entries: Entry[], keepsPlace = false): void {
    const label = keepsPlace && this.hasMoved ? this.selected?.label : undefined;
    const at = entries.findIndex((entry) => entry.label === label);
    this.entries = entries;
    this.hasMoved = at >= 0;
    this.#at = Math.max(0, at);
  }

  /** False when the key is not one that moves the selection. */
  press(name: string): boolean {
    const [count, step, page] = [this.entries.length, STEPS[name], PAGES[name]];
    if (count === 0 || !(step || page)) return false;
    this.#at = step ? (this.#at + step + count) % count : Math.max(0, Math.min(count - 1, this.#at + (page ?? 0)));
    this.hasMoved = true;
    return true;
  }

  /** Details stand in a column of their own: at `labelWidth`, or after the longest label in view. */
  rows(width: number, maxRows: number, labelWidth?: number): string[] {
    const count = Math.max(1, Math.min(MENU_ROWS, maxRows));
    this.#first = Math.max(0, this.#at - count + 1, Math.min(this.#first, this.#at, this.entries.length - count));
    const shown = this.entries.slice(this.#first, this.#first + count);
    const detailWidth = Math.max(0, ...shown.map(({ detail }) => (detail ? widthOf(detail) + 2 : 0)));
    const room = Math.max(Math.ceil(width * 0.55), width - 3 - detailWidth);
    const labels = shown.map((entry) => labelOf(entry, entry === this.selected, room));
    const column = Math.max(Math.min(room, labelWidth ?? 0) + 2, ...labels.map((label) => widthOf(label))) + 2;
    return labels.map((label, at) => {
      const detail = printable(shown[at]?.detail ?? '').replaceAll('\n', ' ');
      return detail ? truncate(padEnd(label, column) + theme.faint(detail), width - 1) : label;
    });
  }

  /** The row below the list: the place in it, and as many of `hints` as fit. */
  hintRow(hints: string[], width: number, hasMore = false): string {
    const parts =
      this.entries.length > MENU_ROWS
        ? [`${this.#at + 1} of ${this.entries.length}${hasMore ? '+' : ''}`, ...hints]
        : [...hints];
    while (parts.length > 1 && widthOf(parts.join(' · ')) > width - 3) parts.pop();
    return theme.faint(truncate(`  ${parts.join(' · ')}`, width));
  }
}
