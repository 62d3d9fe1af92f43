import { padEnd, rule, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import type { Composer, Overlay, Panel } from './composer.ts';
import { keyList } from './key-list.ts';
import { keyOf, type Press } from './keys.ts';

const COLUMN_WIDTH = 39;
const MAX_COLUMNS = 3;

/** `?`: the keys, in as many columns as fit. Any key that it lists can be pressed straight away. */
export class KeyHelp implements Overlay {
  #page = 0;
  #pageCount = 1;

  constructor(
    private readonly composer: Composer,
    private readonly passOn: (press: Press) => void,
  ) {}

  press(press: Press): void {
    const key = keyOf(press);
    if (key === '?' && ++this.#page < this.#pageCount) return;
    this.composer.overlay = undefined;
    if (!['?', 'esc', 'ctrl+c'].includes(key)) this.passOn(press);
  }

  view(width: number, maxRows: number): Panel {
    const all = keyList(this.composer.commands);
    const columns = Math.max(1, Math.min(MAX_COLUMNS, Math.floor((width - 2) / COLUMN_WIDTH)));
    const pageSize = Math.max(1, maxRows - 4) * columns;
    this.#pageCount = Math.ceil(all.length / pageSize);
    const keys = all.slice(this.#page * pageSize, (this.#page + 1) * pageSize);
    const height = Math.ceil(keys.length / columns);
    const keyWidth = Math.max(...all.map(([name]) => widthOf(name))) + 2;
    const cellWidth = Math.floor((width - 2) / columns);
    const cells = keys.map(([name, meaning]) =>
      padEnd(truncate(theme.accent(padEnd(name, keyWidth)) + meaning, cellWidth - (columns > 1 ? 1 : 0)), cellWidth),
    );
    const rows = Array.from({ length: height }, (_, y) =>
      `  ${cells.filter((_, at) => at % height === y).join('')}`.trimEnd(),
    );
    const hint = `  ${this.#page + 1 < this.#pageCount ? '? shows more · ' : ''}any key goes on`;
    return {
      rows: [theme.accent(rule(width, 'Keys')), ...rows, theme.accent(rule(width)), theme.faint(hint)],
      caret: { x: Math.min(width - 1, hint.length + 1), y: height + 2 },
    };
  }
}
