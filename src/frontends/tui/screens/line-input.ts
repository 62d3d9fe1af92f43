import { graphemeAfter, graphemeBefore } from '../input/boundaries.ts';
import { Editor } from '../input/editor.ts';
import { keyName, type Press } from '../input/keys.ts';
import { cellsOf } from '../input/text-layout.ts';
import { printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

/** `ignored` leaves the key to the caller: Up, Down and Tab, among others. */
export type LineOutcome = 'accepted' | 'cancelled' | 'changed' | 'moved' | 'ignored';

/** A one-line prompt with the composer's editing keys. A long text scrolls sideways. */
export class LineInput {
  readonly #editor = new Editor();

  /** `label` stands before the text, with any space that it wants. */
  constructor(
    private readonly label: string,
    initial = '',
    private readonly placeholder = '',
  ) {
    this.#editor.set(withoutBreaks(initial));
  }

  get text(): string {
    return this.#editor.text;
  }

  press(press: Press): LineOutcome {
    const name = keyName(press);
    if (name === 'enter') return 'accepted';
    if (name === 'esc' || name === 'ctrl+c') return 'cancelled';
    const before = this.text;
    if (['up', 'down', 'ctrl+n'].includes(name)) return 'ignored';
    if (!this.#editor.press('text' in press ? { text: withoutBreaks(press.text) } : press)) return 'ignored';
    return this.text === before ? 'moved' : 'changed';
  }

  /** The row, and the caret's column in it. */
  view(width: number): { row: string; x: number } {
    const { text, caret } = this.#editor;
    const label = truncate(printable(this.label), Math.ceil(width * 0.6));
    const room = width - widthOf(label) - 1;
    let [from, to, used] = [caret, caret, 0];
    const fits = (start: number, end: number, limit: number): boolean => {
      const cells = cellsOf(text.slice(start, end));
      if (start === end || used + cells > limit) return false;
      used += cells;
      return true;
    };
    const growRight = (limit: number): void => {
      while (fits(to, graphemeAfter(text, to), limit)) to = graphemeAfter(text, to);
    };
    growRight(room >> 2);
    while (fits(graphemeBefore(text, from), from, room)) from = graphemeBefore(text, from);
    growRight(room);
    const shown = text ? printable(text.slice(from, to)) : theme.faint(truncate(this.placeholder, room));
    return { row: theme.accent(label) + shown, x: widthOf(label + printable(text.slice(from, caret))) };
  }
}

const withoutBreaks = (text: string): string =>
  text
    .split(/[\r\n]+/)
    .filter(Boolean)
    .join(' ');
