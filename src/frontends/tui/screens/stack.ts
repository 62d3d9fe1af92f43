import type { NoticeLevel } from '../../../core/question.ts';
import { oneLine } from '../../../core/text.ts';
import type { Page, Screen } from '../client.ts';
import { hang, printable } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

const MAX_NOTE_CHARS = 600;

/** The open screens, of which the last is seen. */
export class ScreenStack {
  #screens: Screen[] = [];
  /** Shown until the next key. */
  note?: { level: NoticeLevel; text: string };

  get top(): Screen | undefined {
    return this.#screens.at(-1);
  }

  show(screen: Screen): void {
    this.#screens = [...this.#screens.filter((other) => other !== screen), screen];
  }

  close(screen: Screen): void {
    if (!this.#screens.includes(screen)) return;
    this.#screens = this.#screens.filter((other) => other !== screen);
    this.note = undefined;
    screen.dispose?.();
  }

  /** `foot` and the note cover the screen's last rows, so that its layout does not jump. */
  page(width: number, height: number, foot: Page = { rows: [] }): Page | undefined {
    const page = this.top?.page(width, height);
    const cover = [...this.#noteRows(width), ...foot.rows].slice(-height);
    if (!page || cover.length === 0) return page;
    const top = height - cover.length;
    const rows = [...Array.from({ length: top }, (_, y) => page.rows[y] ?? ''), ...cover];
    const caret = foot.caret && { x: foot.caret.x, y: height - foot.rows.length + foot.caret.y };
    return { rows, caret: caret ?? (page.caret && page.caret.y < top ? page.caret : undefined) };
  }

  #noteRows(width: number): string[] {
    if (!this.note) return [];
    const style = { info: theme.accent, warning: theme.warning, error: theme.bad }[this.note.level];
    return hang(' ', printable(oneLine(this.note.text, MAX_NOTE_CHARS)), width).map((row) => style(row));
  }
}
