import { printable, windowStart } from '../terminal/layout.ts';
import { graphemeAfter } from './boundaries.ts';
import type { Press } from './keys.ts';
import { EDITOR_KEYS, type EditorAction } from './readline-keys.ts';
import { cellsOf, type Row, TextLayout } from './text-layout.ts';
import { UndoStack } from './undo-stack.ts';

const KILL_RING_SIZE = 10;

export interface EditorView {
  rows: string[];
  caret: { x: number; y: number };
  hasMoreAbove: boolean;
  hasMoreBelow: boolean;
}

/** How a text is drawn, where a grapheme may stand for something else. */
export interface Appearance {
  cells(grapheme: string, width: number): number;
  paint(text: string, width: number): string;
}

/** The last action, where the next one may continue it. */
type Streak =
  { kind: 'type' | 'delete' | 'kill' } | { kind: 'row'; column: number } | { kind: 'yank'; from: number; age: number };

/** A text with a caret, and the readline keys that change them. */
export class Editor {
  text = '';
  caret = 0;
  /** Newest first. */
  #kills: string[] = [];
  #undo = new UndoStack();
  #streak?: Streak;
  #width = 80;

  constructor(private readonly appearance: Appearance = { cells: cellsOf, paint: printable }) {}

  /** What Ctrl+Y and Alt+Y can still bring back. */
  get kills(): readonly string[] {
    return this.#kills;
  }

  /** Starts afresh, with nothing to undo. */
  set(text: string): void {
    this.text = text;
    this.caret = text.length;
    this.#undo = new UndoStack();
    this.#streak = undefined;
  }

  /** Leaves the caret after `text`. It is one step to undo, unless it `continues` the last. */
  replace(from: number, to: number, text: string, continues = false): void {
    this.#streak = undefined;
    if (from === to && !text) return;
    if (!continues) this.#undo.record({ text: this.text, caret: this.caret });
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.caret = from + text.length;
  }

  /** Typing is undone a word at a time. */
  insert(text: string): void {
    const startsWord = /\s/.test(this.text[this.caret - 1] ?? '') && /^\S/.test(text);
    this.replace(this.caret, this.caret, text.replace(/\r\n?/g, '\n'), this.#streak?.kind === 'type' && !startsWord);
    this.#streak = { kind: 'type' };
  }

  /** False when the key is not one of the editor's, or is an arrow that would leave the text. */
  press(press: Press): boolean {
    if ('text' in press) {
      this.insert(press.text);
      return true;
    }
    const action = EDITOR_KEYS.get(press.name);
    const streak = this.#streak;
    this.#streak = undefined;
    if (action?.kind === 'up' || action?.kind === 'down') return this.#changeRow(action.kind === 'up' ? -1 : 1, streak);
    if (action) this.#act(action, streak);
    return action !== undefined;
  }

  /** `markCaret` styles the character under the caret. */
  view(width: number, maxRows: number, markCaret?: (text: string) => string): EditorView {
    this.#width = Math.max(2, width);
    const layout = this.#layout();
    const { rows, at } = layout.around(this.caret, maxRows);
    const first = windowStart(at, maxRows, rows.length);
    const shown = rows.slice(first, first + maxRows);
    return {
      rows: shown.map((row) =>
        markCaret && row === rows[at] ? this.#marked(row, markCaret) : this.#painted(row.start, row.end),
      ),
      caret: { x: layout.cells((rows[at] as Row).start, this.caret), y: at - first },
      hasMoreAbove: (shown[0] as Row).start > 0,
      hasMoreBelow: (shown.at(-1) as Row).end < this.text.length,
    };
  }

  #act(action: EditorAction, streak: Streak | undefined): void {
    const { text, caret } = this;
    if (action.kind === 'move') this.caret = action.target(text, caret);
    else if (action.kind === 'delete' || action.kind === 'kill')
      this.#cut(action.kind, action.target(text, caret), streak?.kind === action.kind);
    else if (action.kind === 'rewrite') {
      const change = action.rewrite(text, caret);
      if (change) this.replace(change.from, change.to, change.text);
    } else if (action.kind === 'undo' || action.kind === 'redo')
      Object.assign(this, this.#undo.step(action.kind, { text, caret }));
    else if (action.kind === 'yank') this.#yank(caret, 0);
    else if (streak?.kind === 'yank') this.#yank(streak.from, streak.age + 1);
  }

  /** Kills in a row are yanked back as one. */
  #cut(kind: 'delete' | 'kill', target: number, continues: boolean): void {
    const [from, to] = [Math.min(this.caret, target), Math.max(this.caret, target)];
    if (from === to) return;
    if (kind === 'kill') {
      const [cut, earlier] = [this.text.slice(from, to), continues ? this.#kills.shift() : ''];
      this.#kills = [target < this.caret ? cut + earlier : earlier + cut, ...this.#kills].slice(0, KILL_RING_SIZE);
    }
    this.replace(from, to, '', continues && kind === 'delete');
    this.#streak = { kind };
  }

  #yank(from: number, age: number): void {
    this.replace(from, this.caret, this.#kills[age % this.#kills.length] ?? '', age > 0);
    this.#streak = { kind: 'yank', from, age };
  }

  /** The caret keeps its column across shorter rows. */
  #changeRow(step: 1 | -1, streak: Streak | undefined): boolean {
    const layout = this.#layout();
    const { rows, at } = layout.around(this.caret, 1);
    const row = rows[at + step];
    if (!row) return false;
    const column = streak?.kind === 'row' ? streak.column : layout.cells((rows[at] as Row).start, this.caret);
    this.caret = layout.indexAt(row, column);
    this.#streak = { kind: 'row', column };
    return true;
  }

  #layout(): TextLayout {
    return new TextLayout(this.text, this.#width, (grapheme) => this.appearance.cells(grapheme, this.#width));
  }

  #painted(from: number, to: number): string {
    return this.appearance.paint(this.text.slice(from, to), this.#width);
  }

  #marked({ start, end }: Row, mark: (text: string) => string): string {
    const after = Math.min(end, graphemeAfter(this.text, this.caret));
    return this.#painted(start, this.caret) + mark(this.#painted(this.caret, after) || ' ') + this.#painted(after, end);
  }
}
