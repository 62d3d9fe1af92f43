import { type Answer, type Choice, type Question, typedAnswer } from '../../../core/question.ts';
import { oneLine } from '../../../core/text.ts';
import { hangLines, printable, rule, truncate } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { indented } from '../view/displays.ts';
import { choiceRows, type ListItem, listRows } from '../view/list.ts';
import type { Panel } from './composer.ts';
import { Editor } from './editor.ts';
import { keyName, type Press } from './keys.ts';

const LIST_ROWS = 10;
/** Up to this many choices, a menu's details wrap rather than being cut. */
const SHORT_MENU = 6;

/** An open question: its choices, the search among them, and the line of text that a choice may ask for. */
export class QuestionCard {
  readonly #editor = new Editor();
  #choices: Choice[];
  #selected = 0;
  /** The choice whose text is being typed. */
  #asking?: Choice;
  /** Enter was pressed on a search that had yet to reach all choices. */
  #isPickPending = false;
  /** There is no list to go back to. */
  #isFieldAlone = false;

  constructor(
    public question: Question,
    private readonly settle: (answer: Answer | undefined) => void,
  ) {
    this.#choices = question.choices;
    this.#selected = Math.max(
      0,
      question.choices.findIndex(({ id }) => id === question.selected),
    );
    const [first] = question.choices;
    // Such a row reads as a prompt, so people type at it.
    if (first?.label === first?.input?.prompt) this.openLoneField();
  }

  /** If the only choice asks for a line of text, goes straight to that. */
  openLoneField(): void {
    const [first, second] = this.question.choices;
    if (second || !first?.input || first.input.fileName) return;
    this.#isFieldAlone = true;
    this.#pick(first);
  }

  /** Takes all choices of a partial question. A choice that the user has moved to stays selected. */
  complete(choices: Choice[]): void {
    const movedTo = this.#selected > 0 ? this.#choices[this.#selected] : undefined;
    this.question = { ...this.question, choices, isPartial: false };
    this.#filter();
    this.#selected = Math.max(
      0,
      this.#choices.findIndex(({ id }) => id === movedTo?.id),
    );
    if (this.#isPickPending) this.#pick(this.#choices[this.#selected]);
  }

  press(press: Press): void {
    const name = keyName(press);
    const steps: Record<string, number> = { up: -1, down: 1, 'ctrl+p': -1, 'ctrl+n': 1, tab: 1, 'shift+tab': -1 };
    const count = this.#choices.length;
    this.#isPickPending = name === 'enter' && Boolean(this.question.isPartial && this.#editor.text);
    if (this.#isPickPending) return;
    if (this.#asking) this.#pressInText(press, this.#asking);
    else if (name === 'esc' || name === 'ctrl+c') this.settle(undefined);
    else if (name === 'enter') this.#pick(this.#choices[this.#selected]);
    else if (steps[name]) this.#selected = (this.#selected + steps[name] + count) % count || 0;
    else if (name === 'pageup') this.#selected = Math.max(0, this.#selected - LIST_ROWS);
    else if (name === 'pagedown') this.#selected = Math.max(0, Math.min(count - 1, this.#selected + LIST_ROWS));
    else if (this.question.searchable) this.#search(press);
    else if ('text' in press) this.#pick(this.#choiceOn(press.text));
  }

  /** Whether typing `text` would mean nothing here. */
  ignores(text: string): boolean {
    return !this.#asking && !this.question.searchable && !this.#choiceOn(text);
  }

  /**
   * `body` is the question's own, as rows. Until it `isArmed`, keys cannot answer it. In a window too small for it,
   * it `isCut` down to its title and a row for each choice.
   */
  view(body: string[], width: number, maxRows: number, isArmed: boolean): Panel & { isCut: boolean } {
    const { title, searchable, isMenu } = this.question;
    const border = (searchable || isMenu ? theme.accent : theme.warning)(rule(width));
    const field = this.#asking || searchable ? this.#field(width, maxRows) : undefined;
    const own = this.question.body;
    const isBodyEdited = own && 'text' in own && own.text === this.#asking?.input?.initial;
    const hint = theme.faint(truncate(`  ${isArmed ? this.#hint() : ''}`, width));
    const layOut = (top: string[], list: string[], bottom: string[]): Panel => {
      const caret = field?.caret ?? { x: 0, y: list.findIndex((row) => row.includes('❯')) };
      return {
        rows: [...top, ...(field?.rows ?? []), ...list, ...bottom],
        caret: { x: caret.x, y: top.length + Math.max(0, caret.y) },
      };
    };
    const top = [
      border,
      ...this.#heading(width),
      ...(body.length > 0 && !isBodyEdited ? ['', ...indented(body)] : []),
      ...(searchable ? [] : ['']),
    ];
    const whole = layOut(top, this.#list(width, LIST_ROWS, true), [border, hint]);
    if (whole.rows.length <= maxRows) return { ...whole, isCut: false };
    const list = this.#list(width, Math.max(1, maxRows - 2 - (field?.rows.length ?? 0)), false);
    return {
      ...layOut([truncate(`  ${theme.strong(printable(oneLine(title, width)))}`, width)], list, [hint]),
      isCut: true,
    };
  }

  /** All that a cut view may leave out. */
  smallPrint(width: number): string[] {
    return [...this.#heading(width), ...choiceRows(this.#tagged(), -1, width)];
  }

  #heading(width: number): string[] {
    const { title, warning } = this.question;
    return [
      ...hangLines('  ', printable(title), width, theme.strong),
      ...(warning ? hangLines(`  ${theme.warning('!')} `, printable(warning), width, theme.warning) : []),
    ];
  }

  #tagged(): ListItem[] {
    return this.#choices.map((choice, at) => ({ ...choice, tag: choice.key ?? (at < 9 ? String(at + 1) : ' ') }));
  }

  #pressInText(press: Press, choice: Choice): void {
    const name = keyName(press);
    if (name === 'enter') this.settle(typedAnswer(choice, this.#editor.text));
    else if (name === 'esc' || name === 'ctrl+c') {
      this.#asking = undefined;
      this.#editor.set('');
      if (this.#isFieldAlone) this.settle(undefined);
    } else this.#editor.press(press);
  }

  #search(press: Press): void {
    this.#editor.press('text' in press ? { text: press.text.replace(/\s+/g, ' ') } : press);
    this.#filter();
  }

  #filter(): void {
    const words = this.#editor.text.toLowerCase().split(' ');
    this.#choices = this.question.choices.filter(({ label, detail = '' }) => {
      const text = `${label} ${detail}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const startsSo = ({ label }: Choice): number => Number(label.toLowerCase().startsWith(words.join(' ')));
    this.#choices.sort((a, b) => startsSo(b) - startsSo(a));
    this.#selected = 0;
  }

  #choiceOn(text: string): Choice | undefined {
    const key = text.toLowerCase();
    return this.#choices.find((choice, at) => choice.key === key || String(at + 1) === key);
  }

  #pick(choice: Choice | undefined): void {
    if (choice?.input && !choice.input.fileName) {
      this.#asking = choice;
      this.#editor.set(choice.input.initial ?? '');
    } else if (choice) this.settle({ choice: choice.id });
  }

  #field(width: number, maxRows: number): Panel {
    const input = this.#asking?.input;
    const { rows, caret } = this.#editor.view(width - 3, Math.max(3, Math.min(LIST_ROWS, maxRows - 10)));
    const shown = rows.map((row, at) => {
      const text = input?.secret ? '•'.repeat(row.length) : row;
      return `${at === 0 ? theme.accent(input ? '❯' : '/') : ' '} ${text || (input ? '' : theme.faint('type to search'))}`;
    });
    const prompt = input ? hangLines('  ', printable(input.prompt), width) : [];
    return { rows: [...prompt, ...shown], caret: { x: caret.x + 2, y: caret.y + prompt.length } };
  }

  #list(width: number, count: number, mayWrap: boolean): string[] {
    if (this.#asking) return [];
    if (this.#choices.length === 0) return [theme.faint(this.question.isPartial ? '  Searching…' : '  Nothing fits.')];
    if (this.question.searchable) return listRows(this.#choices, this.#selected, width, count);
    const items = this.#tagged();
    return mayWrap && items.length <= (this.question.isMenu ? SHORT_MENU : count)
      ? choiceRows(items, this.#selected, width)
      : listRows(items, this.#selected, width, count);
  }

  #hint(): string {
    if (this.#asking) return `enter to confirm · esc to ${this.#isFieldAlone ? 'cancel' : 'go back'}`;
    const place =
      this.#choices.length > LIST_ROWS
        ? `${this.#selected + 1} of ${this.#choices.length}${this.question.isPartial ? '+' : ''} · `
        : '';
    return `${place}↑↓ and enter to choose · esc to cancel`;
  }
}
