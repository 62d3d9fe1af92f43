import { foldCase, fuzzyMatch, fuzzyRank, wordsOf } from '../../../core/fuzzy.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { LineInput } from '../screens/line-input.ts';
import { printable, truncate, wrap } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import type { Composer, Overlay, Panel } from './composer.ts';
import { keyName, type Press } from './keys.ts';
import { Menu, type MenuEntry } from './menu.ts';
import { SEARCH_BOX_ROWS, searchBox } from './search-box.ts';

const LIMIT = 200;
const LIST_ROWS = 6;
const PREVIEW_ROWS = 6;
const LABEL_CHARS = 200;
/** Loose matches are looked for in so many of the newest messages. */
const FUZZY_REACH = 1000;
const STEPS: Record<string, string> = { 'ctrl+r': 'down', 'ctrl+s': 'up' };

interface Earlier {
  text: string;
  lower: string;
  label: string;
}

/** Ctrl+R: earlier messages, newest first. The one that is picked goes into the draft, unsent. */
export class HistorySearch implements Overlay {
  readonly #input: LineInput;
  readonly #menu = new Menu<MenuEntry & Earlier>();
  readonly #earlier: Earlier[];

  constructor(
    private readonly composer: Composer,
    query: string,
  ) {
    this.#input = new LineInput('❯ ', query, 'Words from the message');
    const texts = [...new Set(composer.draft.history.load().toReversed())].filter((text) => !/^\/history\b/.test(text));
    this.#earlier = texts.map((text) => ({ text, lower: foldCase(text), label: oneLine(text, LABEL_CHARS) }));
    this.#search();
  }

  press(press: Press): void {
    const name = keyName(press);
    if (this.#menu.press(STEPS[name] ?? name)) return;
    const outcome = name === 'tab' ? 'accepted' : name === 'ctrl+g' ? 'cancelled' : this.#input.press(press);
    const { selected } = this.#menu;
    if (outcome === 'changed') this.#search();
    if (outcome === 'accepted' && selected) this.composer.draft.text = selected.text;
    if (outcome === 'accepted' || outcome === 'cancelled') this.composer.overlay = undefined;
  }

  view(width: number, maxRows: number): Panel {
    const room = maxRows - SEARCH_BOX_ROWS - 2;
    const list = this.#menu.rows(width, Math.min(LIST_ROWS, room));
    const empty = theme.faint(
      this.#earlier.length > 0 ? '  No message fits.' : '  Nothing has been sent in this folder yet.',
    );
    const found = [
      ...(list.length > 0 ? list : [empty]),
      ...this.#previewRows(width, Math.min(PREVIEW_ROWS, room - list.length - 1)),
      this.#menu.hintRow(
        ['enter edits it', 'esc goes back', 'ctrl+r older'],
        width,
        this.#menu.entries.length >= LIMIT,
      ),
    ];
    return searchBox('Earlier messages', this.#input, found, width);
  }

  /** Those that hold every word, or failing that, those that hold the letters. */
  #search(): void {
    const query = this.#input.text;
    const words = wordsOf(query);
    const whole = this.#earlier.filter(({ lower }) => words.every((word) => lower.includes(word)));
    const loose = (): Earlier[] =>
      fuzzyRank(query, this.#earlier.slice(0, FUZZY_REACH), ({ label }) => label).map(({ item }) => item);
    const found = (whole.length > 0 ? whole : loose()).slice(0, LIMIT);
    this.#menu.show(found.map((earlier) => ({ ...earlier, positions: fuzzyMatch(query, earlier.label)?.positions })));
  }

  /** For a message that its row cannot show whole, from the line that holds the first word. */
  #previewRows(width: number, count: number): string[] {
    const { selected } = this.#menu;
    if (!selected || count < 2 || truncate(selected.label, width - 3) === selected.text) return [];
    const { text, lower } = selected;
    const hit = Math.max(0, lower.indexOf(wordsOf(this.#input.text)[0] ?? ''));
    const rowsOf = (from: number, to: number): string[] =>
      text
        .slice(from, to)
        .split('\n', count + 1)
        .flatMap((line) => wrap(printable(line), width - 5));
    const isHitInView = hit < width * count && rowsOf(0, hit).length < count;
    const from = isHitInView ? 0 : Math.max(text.lastIndexOf('\n', hit) + 1, hit - width);
    const rows = rowsOf(from, from + width * count);
    const isCut = from > 0 || rows.length > count;
    const size = text.includes('\n') ? plural(text.split('\n').length, 'line') : plural(text.length, 'character');
    const shown = isCut ? [...rows.slice(0, count - 1), theme.faint(`… ${size} in all`)] : rows;
    return ['', ...shown.map((row) => `  ${theme.faint('│')} ${row}`)];
  }
}
