import type { Page } from '../client.ts';
import { truncate } from './layout.ts';
import type { TerminalOutput } from './output.ts';

const ENTER = '\x1b[?1049h';
const LEAVE = '\x1b[0m\x1b[?1049l\x1b[?25h';
const HIDE_CURSOR = '\x1b[?25l';
const SHOW_CURSOR = '\x1b[?25h';

const moveTo = (x: number, y: number): string => `\x1b[${y + 1};${x + 1}H`;

/** Paints whole pages where scrollback cannot be harmed, a changed row at a time. */
export class AlternateScreen {
  #painted?: string[];

  constructor(private readonly output: TerminalOutput) {
    output.on('resize', () => {
      this.#painted &&= [];
    });
  }

  get isOpen(): boolean {
    return this.#painted !== undefined;
  }

  paint({ rows, caret }: Page): void {
    const { columns, rows: height } = this.output;
    let text = (this.isOpen ? '' : ENTER) + HIDE_CURSOR;
    const before = this.#painted ?? [];
    this.#painted = Array.from({ length: height }, (_, y) => rows[y] ?? '');
    for (const [y, row] of this.#painted.entries()) {
      if (row !== before[y]) text += `${moveTo(0, y)}\x1b[0m\x1b[2K${truncate(row, columns)}`;
    }
    this.output.write(caret ? text + moveTo(caret.x, caret.y) + SHOW_CURSOR : text);
  }

  leave(): void {
    if (this.isOpen) this.output.write(LEAVE);
    this.#painted = undefined;
  }
}
