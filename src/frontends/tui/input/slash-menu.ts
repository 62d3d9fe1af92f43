import { type CommandInfo, commandNamed } from '../../../core/session.ts';
import { printable, truncate } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { type CommandEntry, commandEntries } from './command-entries.ts';
import type { Completer } from './completer.ts';
import type { Editor } from './editor.ts';
import { Menu } from './menu.ts';

const MAX_NAME_CHARS = 60;
/** A longer name pushes its own description aside, not all the others. */
const MAX_NAME_COLUMN = 16;

/** The commands that fit a draft such as `/mo`, and after the name, that command's arguments. */
export class SlashMenu implements Completer {
  readonly #menu = new Menu<CommandEntry>();

  constructor(
    private readonly editor: Editor,
    private readonly commands: () => CommandInfo[],
  ) {}

  update(): void {
    const { text } = this.editor;
    const isName = text.length <= MAX_NAME_CHARS && /^\/[^\s/]*$/.test(text);
    this.#menu.show(isName ? commandEntries(this.commands(), text.slice(1)) : []);
  }

  close(): void {
    this.#menu.show([]);
  }

  /** Enter on a mere guess completes it, so that a slip never runs another command. */
  press(name: string): boolean {
    const { selected, hasMoved } = this.#menu;
    if (!selected || !['esc', 'tab', 'enter'].includes(name)) return this.#menu.press(name);
    const runs = name === 'enter' && (selected.isSure || hasMoved);
    if (name !== 'esc') this.editor.replace(0, this.editor.text.length, runs ? selected.label : `${selected.label} `);
    this.close();
    return !runs;
  }

  rows(width: number, maxRows: number): string[] {
    const { entries, selected, hasMoved } = this.#menu;
    if (!selected) return this.#usageRows(width);
    const column = Math.min(MAX_NAME_COLUMN, Math.max(...entries.map(({ label }) => label.length)));
    const hints = selected.isSure || hasMoved ? ['enter runs', 'tab completes'] : ['tab or enter completes'];
    return [...this.#menu.rows(width, maxRows - 1, column), this.#menu.hintRow([...hints, 'esc closes'], width)];
  }

  #usageRows(width: number): string[] {
    const typed = /^\/(\S+) /.exec(this.editor.text.slice(0, MAX_NAME_CHARS))?.[1]?.toLowerCase();
    const command = typed && commandNamed(this.commands(), typed);
    if (!command) return [];
    const usage = printable(`/${typed} ${command.usage ?? ''}`.trim());
    return [truncate(`  ${usage}  ${theme.faint(printable(command.description).replaceAll('\n', ' '))}`, width - 1)];
  }
}
