import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { IMarker } from '@xterm/headless';
// The package names a module file that it does not have.
import { Terminal } from '@xterm/headless/lib-headless/xterm-headless.js';
import type { TerminalFrame, TerminalSize } from '../../core/terminal-service.ts';
import { plainLines, styledRows } from './rows.ts';

const SCROLLBACK_ROWS = 5000;
const CURSOR_MODE = 25;
const PASTE_MARKS = /\x1b\[20[01]~/g;

const HIGHLIGHTED = /\x1b\[(?:\d;)*7(?:;\d)*m([^\x1b]*)/g;
const MAX_HIGHLIGHTS = 4;

/** Where the user last entered a command, where the model last read, and where it last sent keys. */
type Mark = 'command' | 'read' | 'answer';

/** What a terminal would show of a program's output, and the bytes that it would send for keys. */
export class Emulator {
  readonly terminal: Terminal;
  #isCursorShown = true;
  readonly #marks: Partial<Record<Mark, IMarker>> = {};

  constructor({ columns, rows }: TerminalSize) {
    const options = { cols: columns, rows, scrollback: SCROLLBACK_ROWS, allowProposedApi: true };
    const terminal = new Terminal({ ...options, logLevel: 'off' });
    this.terminal = terminal;
    // By default it takes an emoji for one cell.
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = '11';
    const note = (isShown: boolean): boolean => {
      this.#isCursorShown = isShown;
      return false;
    };
    for (const final of ['h', 'l']) {
      terminal.parser.registerCsiHandler(
        { prefix: '?', final },
        (modes) => modes.includes(CURSOR_MODE) && note(final === 'h'),
      );
    }
    terminal.parser.registerEscHandler({ final: 'c' }, () => note(true));
  }

  get isFullScreen(): boolean {
    return this.terminal.buffer.active.type === 'alternate';
  }

  keys(keys: string): string {
    return this.terminal.modes.applicationCursorKeysMode ? keys.replace(/\x1b\[([A-DHF])/g, '\x1bO$1') : keys;
  }

  pasted(text: string): string {
    const typed = text.replace(/\r?\n/g, '\r').replace(PASTE_MARKS, '\u241b');
    return this.terminal.modes.bracketedPasteMode ? `\x1b[200~${typed}\x1b[201~` : typed;
  }

  /** Notes the cursor's row. */
  mark(name: Mark): void {
    if (this.isFullScreen) return;
    this.#marks[name]?.dispose();
    this.#marks[name] = this.terminal.registerMarker();
  }

  /** All the text, or that from the last command on. */
  text(part: 'all' | 'last'): string {
    return plainLines(this.terminal.buffer.active, part === 'all' ? 0 : this.#rowOf('command'));
  }

  /** The text below the line that keys were last sent on, which holds the old prompt and their echo. */
  answer(): string {
    const text = plainLines(this.terminal.buffer.active, this.#rowOf('answer'));
    return this.isFullScreen || !this.#marks.answer ? text : text.replace(/^.*/, '');
  }

  /** Plain text cannot show a menu's current item, so highlights and a full screen's cursor are told after it. */
  read(): string {
    const { active } = this.terminal.buffer;
    const hasLostRows = !this.isFullScreen && active.baseY >= SCROLLBACK_ROWS && this.#rowOf('read') === 0;
    const text = plainLines(active, Math.min(this.#rowOf('read'), active.baseY));
    this.mark('read');
    const { rows, cursor } = this.screen(false);
    const highlights = [...rows.join('').matchAll(HIGHLIGHTED)].flatMap((match) => match[1]?.trim() || []);
    return [
      hasLostRows && `[Only the last ${SCROLLBACK_ROWS} rows are kept]`,
      text,
      highlights.length > 0 && `[Highlighted: ${highlights.slice(0, MAX_HIGHLIGHTS).join(' | ')}]`,
      this.isFullScreen && cursor && `[Cursor: row ${cursor.y + 1}, column ${cursor.x + 1}]`,
    ]
      .filter(Boolean)
      .join('\n');
  }

  screen(hasColour: boolean): Pick<TerminalFrame, 'rows' | 'cursor'> {
    const { buffer, cols } = this.terminal;
    const { baseY, cursorX, cursorY } = buffer.active;
    const cursor = this.#isCursorShown ? { x: Math.min(cursorX, cols - 1), y: cursorY } : undefined;
    return { rows: styledRows(buffer.active, baseY, cols, hasColour), cursor };
  }

  history(hasColour: boolean): string[] {
    return styledRows(this.terminal.buffer.active, 0, this.terminal.cols, hasColour);
  }

  /** A full-screen program has only its screen, and a mark that has left the scrollback has the line -1. */
  #rowOf(mark: Mark): number {
    return this.isFullScreen ? 0 : Math.max(0, this.#marks[mark]?.line ?? 0);
  }
}
