import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { IMarker } from '@xterm/headless';
// The package names a module file that it does not have.
import { Terminal } from '@xterm/headless/lib-headless/xterm-headless.js';
import type { TerminalFrame, TerminalSize } from '../../core/terminal-service.ts';
import { plainLines, styledRows } from './rows.ts';

const SCROLLBACK_ROWS = 5000;
const CURSOR_MODE = 25;
const PASTE_MARKS = /\x1b\[20[01]~/g;

/** What a terminal would show of a program's output, and the bytes that it would send for keys. */
export class Emulator {
  readonly terminal: Terminal;
  #isCursorShown = true;
  #mark: IMarker | undefined;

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

  /** Notes the cursor's row, for `text`. */
  mark(): void {
    if (this.isFullScreen) return;
    this.#mark?.dispose();
    this.#mark = this.terminal.registerMarker();
  }

  /** All the text, or that from the mark on. A full-screen program has only its screen. */
  text(part: 'all' | 'last'): string {
    const first = part === 'all' || this.isFullScreen ? 0 : (this.#mark?.line ?? 0);
    return plainLines(this.terminal.buffer.active, Math.max(0, first));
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
}
