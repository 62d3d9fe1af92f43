import type { CommandInfo } from '../../../core/session.ts';
import { rule } from '../terminal/layout.ts';
import { type Style, theme } from '../terminal/theme.ts';
import { listRows } from '../view/list.ts';
import { Editor } from './editor.ts';
import type { Press } from './keys.ts';

/** What the user sent before, oldest first. */
export interface PromptHistory {
  load(): string[];
  add(text: string): void;
}

/** A part of the live region that holds the caret. */
export interface Panel {
  rows: string[];
  caret: { x: number; y: number };
}

const MENU_ROWS = 7;
const NEW_LINE_KEYS = ['ctrl+j', 'shift+enter', 'alt+enter', 'ctrl+enter'];

/** The draft, with its history and the slash menu. */
export class Composer {
  readonly editor = new Editor();
  commands: CommandInfo[] = [];
  #selected = 0;
  /** While going through the history: its entries, then the draft. */
  #recall?: { texts: string[]; at: number };
  #isMenuShut = false;

  constructor(private readonly history: PromptHistory) {}

  /** False when the key is left to the caller: Enter to send, among others. */
  press(press: Press): boolean {
    const { editor } = this;
    const name = 'name' in press ? press.name : '';
    if (this.#pressInMenu(name)) return true;
    const before = editor.text;
    if (name === 'enter' && editor.text[editor.caret - 1] === '\\') {
      editor.press({ name: 'backspace' });
      editor.insert('\n');
    } else if (NEW_LINE_KEYS.includes(name)) editor.insert('\n');
    else if (!editor.press(press)) return (name === 'up' || name === 'down') && this.#browse(name === 'up' ? -1 : 1);
    if (editor.text !== before) {
      this.#selected = 0;
      this.#isMenuShut = false;
    }
    return true;
  }

  /** Empties the draft and returns it. Up brings it back. */
  take(): string {
    const text = this.editor.text.trim() && this.editor.text.replace(/^\s*\n/, '').trimEnd();
    if (text) this.history.add(text);
    this.editor.set('');
    this.#recall = undefined;
    return text;
  }

  /** Puts messages that were never sent before the draft. */
  restore(texts: string[]): void {
    this.editor.set([...texts, this.editor.text].filter(Boolean).join('\n\n'));
  }

  view(
    width: number,
    maxRows: number,
    placeholder: string,
    { border, drawsCaret }: { border: Style; drawsCaret: boolean },
  ): Panel {
    const { rows, caret, hasMoreAbove, hasMoreBelow } = this.editor.view(
      width - 3,
      maxRows,
      drawsCaret ? theme.caret : undefined,
    );
    if (!this.editor.text)
      rows[0] =
        (drawsCaret ? theme.caret : theme.faint)(placeholder.slice(0, 1)) +
        theme.faint(placeholder.slice(1, width - 3));
    return {
      rows: [
        border(rule(width, hasMoreAbove ? '↑ more' : '')),
        ...rows.map((row, at) => `${at === 0 && !hasMoreAbove ? theme.selected('❯') : ' '} ${row}`),
        border(rule(width, hasMoreBelow ? '↓ more' : '')),
      ],
      caret: { x: caret.x + 2, y: caret.y + 1 },
    };
  }

  menuRows(width: number, maxRows: number): string[] {
    const items = this.#matches().map(({ name, description }) => ({ label: `/${name}`, detail: description }));
    return listRows(items, this.#selected, width, Math.min(MENU_ROWS, maxRows));
  }

  /** Commands by the name that fits the draft: an exact one, then those that start with it, then aliases. */
  #matches(): CommandInfo[] {
    const { text } = this.editor;
    if (this.#isMenuShut || text.length > 40 || !/^\/[\w-]*$/.test(text)) return [];
    const typed = text.slice(1).toLowerCase();
    const aliases = this.commands.flatMap((command) => command.aliases?.map((name) => ({ ...command, name })) ?? []);
    const own = this.commands.filter(({ name }) => name.startsWith(typed));
    const isNew = ({ name, description }: CommandInfo): boolean =>
      name === typed || (name.startsWith(typed) && !own.some((command) => command.description === description));
    return [...own, ...aliases.filter(isNew)].sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
  }

  #pressInMenu(name: string): boolean {
    const matches = this.#matches();
    const command = matches[this.#selected];
    if (!command) return false;
    if (name === 'up' || name === 'down') {
      this.#selected = (this.#selected + (name === 'up' ? matches.length - 1 : 1)) % matches.length;
    } else if (name === 'esc') this.#isMenuShut = true;
    else if (name === 'tab' || name === 'enter') {
      this.editor.set(`/${command.name}${name === 'tab' ? ' ' : ''}`);
      this.#selected = 0;
    }
    return ['up', 'down', 'esc', 'tab'].includes(name);
  }

  #browse(step: 1 | -1): boolean {
    if (!this.#recall) {
      const texts = [...this.history.load(), ''];
      this.#recall = { texts, at: texts.length - 1 };
    }
    const { texts, at } = this.#recall;
    const text = texts[at + step];
    if (text === undefined) return true;
    texts[at] = this.editor.text;
    this.#recall.at += step;
    this.editor.set(text);
    this.#isMenuShut = true;
    return true;
  }
}
