import { findAround, searchPattern } from '../../../core/search.ts';
import type { Page } from '../client.ts';
import { keyOf, type Press } from '../input/keys.ts';
import { printable, truncate } from '../terminal/layout.ts';
import { markMatches, unstyled } from '../terminal/matches.ts';
import { theme } from '../terminal/theme.ts';
import { LineInput } from './line-input.ts';

/** Items of one row or several. Only those in view are drawn, so there may be any number. */
export interface Items {
  count(): number;
  /** With a cursor, the item marks itself when it `isCurrent`. */
  draw(index: number, width: number, isCurrent: boolean): string | string[];
  /** What a search reads. Without this or `find`, `/` is not the scroller's key. */
  text?(index: number): string;
  /** For items that are not in memory: as `findAround`, settling once the item can be drawn. It never rejects. */
  find?(query: string, from: number, step: 1 | -1): Promise<number | undefined>;
}

export interface ScrollerOptions {
  /** The keys move a cursor from item to item. Without one they scroll by rows. */
  hasCursor?: boolean;
  /** Without a cursor: it opens at the end, and stays there as items arrive until it is scrolled away. */
  follows?: boolean;
  /** Called when `find` has settled. */
  redraw?(): void;
}

/** A row of an item. */
interface Place {
  item: number;
  row: number;
}

/** Rows that stay in view around the cursor, and above a match. */
const MARGIN = 2;

const isBefore = (a: Place, b: Place): boolean => a.item < b.item || (a.item === b.item && a.row < b.row);

/** The viewport, cursor, keys and search that all screens share. */
export class Scroller {
  #cursor = 0;
  #top: Place = { item: 0, row: 0 };
  #isAtEnd: boolean;
  #size = { width: 80, height: 20 };
  #typing?: LineInput;
  #search?: { query: string; pattern: RegExp; match?: Place; isMissing?: boolean };
  /** The first and the last item on the page that was drawn last. */
  shown = { first: 0, last: 0 };

  constructor(
    private readonly items: Items,
    private readonly options: ScrollerOptions = {},
  ) {
    this.#isAtEnd = Boolean(options.follows);
  }

  /** The current item. Without a cursor, the one at the top. */
  get cursor(): number {
    return this.#clamp(this.options.hasCursor ? this.#cursor : this.#top.item);
  }

  /** A search is being typed, so every key is the scroller's. */
  get isTyping(): boolean {
    return this.#typing !== undefined;
  }

  get isAtEnd(): boolean {
    return this.#isAtEnd;
  }

  /** Brings an item into view. With `toTop`, or without a cursor, it heads the page. */
  moveTo(item: number, toTop = false): void {
    this.#cursor = this.#clamp(item);
    this.#isAtEnd = false;
    if (toTop || !this.options.hasCursor) this.#top = { item: this.#cursor, row: 0 };
  }

  /** False when the key is not one of the scroller's. Esc is one while there is a search to end. */
  press(press: Press): boolean {
    if (this.#typing) {
      this.#type(press, this.#typing);
      return true;
    }
    if ('name' in press || press.text.length === 1) return this.#act(keyOf(press));
    // Keys that are held down or typed fast arrive together.
    if (!/^[jknN]*(\/.*)?$/.test(press.text)) return false;
    return [...press.text].map((text) => this.press({ text })).includes(true);
  }

  /** Exactly `height` rows. */
  rows(width: number, height: number): string[] {
    this.#size = { width, height };
    this.#settle();
    const rows: string[] = [];
    let { item, row } = this.#top;
    for (; item < this.items.count() && rows.length < height; item++, row = 0)
      rows.push(...this.#draw(item).slice(row, row + height - rows.length));
    this.shown = { first: this.#top.item, last: Math.max(0, item - 1) };
    const pattern = this.#typing?.text ? searchPattern(this.#typing.text) : this.#search?.pattern;
    return Array.from({ length: height }, (_, y) => (pattern ? markMatches(rows[y] ?? '', pattern) : (rows[y] ?? '')));
  }

  /** The search's row, which takes the place of the key bar while there is one. Its caret's `y` is 0. */
  searchBar(width: number): Page | undefined {
    if (this.#typing) {
      const { row, x } = this.#typing.view(width);
      return { rows: [row], caret: { x, y: 0 } };
    }
    if (!this.#search) return undefined;
    const hint = this.#search.isMissing ? theme.warning('not found') : theme.faint('n next · N previous · esc clear');
    return { rows: [truncate(` ${theme.accent('/')} ${printable(this.#search.query)}  ${hint}`, width)] };
  }

  /** A whole screen: `title`, the items, and `keys` or the search. `title` is made last, so it can read `shown`. */
  page(width: number, height: number, title: () => string, keys: string): Page {
    const rows = this.rows(width, Math.max(1, height - 2));
    const foot = this.searchBar(width);
    return {
      rows: [title(), ...rows, foot?.rows[0] ?? keys],
      caret: foot?.caret && { x: foot.caret.x, y: rows.length + 1 },
    };
  }

  #act(key: string): boolean {
    const { height } = this.#size;
    const page = Math.max(1, height - 1);
    const half = Math.max(1, height >> 1);
    if (key === 'up' || key === 'k') this.#step(-1);
    else if (key === 'down' || key === 'j') this.#step(1);
    else if (key === 'pageup' || key === 'ctrl+b') this.#scroll(-page);
    else if (key === 'pagedown' || key === 'ctrl+f') this.#scroll(page);
    else if (key === 'ctrl+u') this.#scroll(-half);
    else if (key === 'ctrl+d') this.#scroll(half);
    else if (key === 'home' || key === 'g') this.moveTo(0);
    else if (key === 'end' || key === 'G') {
      this.#cursor = this.items.count() - 1;
      this.#isAtEnd = !this.options.hasCursor;
    } else if (key === '/' && (this.items.text || this.items.find)) this.#typing = new LineInput(' / ');
    else if ((key === 'n' || key === 'N') && this.#search) this.#findNext(key === 'n' ? 1 : -1);
    else if (key === 'esc' && this.#search) this.#search = undefined;
    else return false;
    return true;
  }

  #step(by: 1 | -1): void {
    if (this.items.count() === 0) return;
    this.#settle();
    const item = this.cursor;
    // An item that is taller than the page is read to its end first.
    const goesOn =
      by > 0
        ? isBefore(this.#walk(this.#top, this.#size.height - 1), { item, row: this.#draw(item).length - 1 })
        : isBefore({ item, row: 0 }, this.#top);
    if (goesOn || !this.options.hasCursor) this.#scroll(by, false);
    else this.#cursor = this.#clamp(item + by);
  }

  #scroll(rows: number, movesCursor = true): void {
    if (this.items.count() === 0) return;
    this.#settle();
    if (movesCursor) {
      const row = this.#top.item === this.cursor ? this.#top.row : 0;
      this.#cursor = this.#walk({ item: this.cursor, row }, rows).item;
    }
    this.#top = this.#walk(this.#top, rows);
    this.#isAtEnd = Boolean(this.options.follows) && rows > 0 && !isBefore(this.#top, this.#lastTop());
    if (this.#search) this.#search.match = undefined;
  }

  #type(press: Press, input: LineInput): void {
    const outcome = !input.text && keyOf(press) === 'backspace' ? 'cancelled' : input.press(press);
    if (outcome === 'cancelled') this.#typing = undefined;
    else if (outcome === 'accepted') {
      this.#typing = undefined;
      this.#search = input.text ? { query: input.text, pattern: searchPattern(input.text) } : undefined;
      // At the end of something that grows, the latest match is the one that is wanted.
      this.#findNext(this.#isAtEnd ? -1 : 1);
    }
  }

  #findNext(step: 1 | -1): void {
    const search = this.#search;
    if (!search || this.items.count() === 0) return;
    const matchesIn = (item: number): number[] =>
      this.#draw(item).flatMap((row, at) => (unstyled(row).search(search.pattern) >= 0 ? at : []));
    const goTo = (item: number | undefined, row?: number): void => {
      search.isMissing = item === undefined;
      if (item === undefined || this.#search !== search) return;
      search.match = { item, row: row ?? matchesIn(item).at(step > 0 ? 0 : -1) ?? 0 };
      this.#reveal(search.match);
    };
    const from = this.#searchStart(step);
    const rows = matchesIn(from.item);
    const row = step > 0 ? rows.find((at) => at > from.row) : rows.findLast((at) => at < from.row);
    const { text, find } = this.items;
    if (row !== undefined) goTo(from.item, row);
    else if (find) void find.call(this.items, search.query, from.item, step).then(goTo).then(this.options.redraw);
    else {
      const hasMatch = (item: number): boolean => text?.call(this.items, item).search(search.pattern) !== -1;
      goTo(findAround(this.items.count(), from.item, step, hasMatch));
    }
  }

  /** The row after or before which the next match lies. */
  #searchStart(step: 1 | -1): Place {
    const match = this.#search?.match;
    if (this.options.hasCursor) return match?.item === this.cursor ? match : { item: this.cursor, row: -1 };
    if (match && match.item >= this.shown.first && match.item <= this.shown.last) return match;
    const { item, row } = step > 0 ? this.#top : this.#walk(this.#top, this.#size.height - 1);
    return { item, row: row - step };
  }

  #reveal(place: Place): void {
    this.#cursor = place.item;
    this.#isAtEnd = false;
    const isInView = !isBefore(place, this.#top) && isBefore(place, this.#walk(this.#top, this.#size.height));
    if (!isInView || !this.options.hasCursor) this.#top = this.#walk(place, -this.#margin());
    if (!this.options.hasCursor) this.shown = { first: place.item, last: place.item };
  }

  /** Puts the top where the cursor is in view and the page is full. */
  #settle(): void {
    if (this.items.count() === 0) {
      this.#top = { item: 0, row: 0 };
      return;
    }
    this.#top = this.#isAtEnd ? this.#lastTop() : this.#walk({ ...this.#top, item: this.#clamp(this.#top.item) }, 0);
    if (this.options.hasCursor) this.#keepCursorInView();
    const bottom = this.#walk(this.#top, this.#size.height - 1);
    if (bottom.item === this.items.count() - 1) this.#top = this.#walk(bottom, 1 - this.#size.height);
  }

  #keepCursorInView(): void {
    const item = this.cursor;
    const above = this.#walk({ item, row: 0 }, -this.#margin());
    const below = this.#walk({ item, row: this.#draw(item).length - 1 }, this.#margin());
    const lowest = this.#walk(below, 1 - this.#size.height);
    const [first, last] = isBefore(above, lowest) ? [above, lowest] : [lowest, above];
    if (isBefore(this.#top, first)) this.#top = first;
    // An item that was put at the top stays there.
    else if (isBefore(last, this.#top) && (this.#top.item !== item || this.#top.row > 0)) this.#top = last;
  }

  #lastTop(): Place {
    const item = this.items.count() - 1;
    return this.#walk({ item, row: this.#draw(item).length - 1 }, 1 - this.#size.height);
  }

  /** The place `rows` further down or, when negative, up. It stops at the first and the last row. */
  #walk(from: Place, rows: number): Place {
    let { item } = from;
    let height = this.#draw(item).length;
    let row = Math.max(0, Math.min(from.row, height - 1)) + rows;
    while (row < 0 && item > 0) {
      height = this.#draw(--item).length;
      row += height;
    }
    while (row >= height && item < this.items.count() - 1) {
      row -= height;
      height = this.#draw(++item).length;
    }
    return { item, row: Math.max(0, Math.min(row, height - 1)) };
  }

  #draw(item: number): string[] {
    const rows = this.items.draw(item, this.#size.width, Boolean(this.options.hasCursor) && item === this.cursor);
    return typeof rows === 'string' ? [rows] : rows;
  }

  #margin(): number {
    return Math.min(MARGIN, (this.#size.height - 1) >> 1);
  }

  #clamp(item: number): number {
    return Math.max(0, Math.min(item, this.items.count() - 1));
  }
}
