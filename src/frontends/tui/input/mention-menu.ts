import type { Excerpt } from '../../../core/finder-service.ts';
import { linesOf, mentionBefore, mentionOf, type TypedMention } from '../../../core/mention.ts';
import type { Session } from '../../../core/session.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { printable, truncate } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import type { Completer } from './completer.ts';
import type { Editor } from './editor.ts';
import { Menu, type MenuEntry } from './menu.ts';
import { MAX_PATHS, type PathResults, PathSearch } from './path-search.ts';

/** The files and folders that fit the `@` mention before the caret, and the ends of its line range. */
export class MentionMenu implements Completer {
  readonly #menu = new Menu<MenuEntry>();
  readonly #search: PathSearch;
  #mention?: TypedMention;
  #results?: PathResults;
  /** `key` is the mention that it belongs to. */
  #preview?: { key: string; excerpt?: Excerpt };

  constructor(
    private readonly editor: Editor,
    private readonly session: Session,
    private readonly redraw: () => void,
  ) {
    this.#search = new PathSearch(session, (results) => {
      this.#menu.show(results.entries, results.query === this.#results?.query);
      this.#results = results;
      this.#loadPreview();
      redraw();
    });
  }

  update(): void {
    const mention = mentionBefore(this.editor.text, this.editor.caret);
    if (mention?.start !== this.#mention?.start) this.close();
    if (mention && mention.path !== this.#mention?.path) this.#search.search(mention.path);
    this.#mention = mention;
    this.#loadPreview();
  }

  close(): void {
    this.#search.stop();
    this.#menu.show([]);
    this.#mention = this.#results = this.#preview = undefined;
  }

  readyFor(name: string): Promise<unknown> | undefined {
    const { selected } = this.#menu;
    const isCurrent = selected && this.#results?.query === this.#mention?.path;
    return this.#mention && !isCurrent && (name === 'tab' || (name === 'enter' && selected))
      ? this.#search.settling
      : undefined;
  }

  /** Enter is left to send a mention that is whole already. */
  press(name: string): boolean {
    const { selected, hasMoved } = this.#menu;
    if (!this.#mention) return false;
    if (name === 'esc' && this.#results) this.close();
    else if (selected && (name === 'tab' || (name === 'enter' && (hasMoved || !this.#results?.exists))))
      this.#complete(this.#mention, selected.label, name === 'tab');
    else if (this.#menu.press(name)) this.#loadPreview();
    else return false;
    return true;
  }

  rows(width: number, maxRows: number): string[] {
    if (!this.#results) return [];
    const { isPartial, exists, failure } = this.#results;
    const { selected, hasMoved } = this.#menu;
    if (!selected) {
      const text = failure ?? (isPartial ? 'Searching…' : 'No file fits.');
      return exists ? [] : [theme.faint(`  ${printable(oneLine(text, width - 3))}`)];
    }
    const preview = this.#previewRows().map((row) => truncate(row, width - 1));
    const isFolder = selected.label.endsWith('/');
    const hints = [
      isFolder ? 'tab opens' : 'tab completes',
      exists && !hasMoved ? 'enter sends' : 'enter picks',
      ...(isFolder ? [] : [':10-20 for lines']),
      'esc closes',
    ];
    return [
      ...this.#menu.rows(width, maxRows - 1 - preview.length),
      ...preview,
      this.#menu.hintRow(hints, width, this.#menu.entries.length >= MAX_PATHS),
    ];
  }

  /** With `goesOn`, a folder is left open for what is in it. */
  #complete({ start, range }: TypedMention, path: string, goesOn: boolean): void {
    const { editor } = this;
    const isFolder = path.endsWith('/');
    const mention = mentionOf(path, isFolder || !linesOf(range) ? '' : range.replace(/-$/, ''));
    const staysOpen = isFolder && goesOn;
    const isQuoted = editor.text[start + 1] === '"' && !range;
    const rest = (isQuoted ? /^([^"\n]*")? ?/ : /^ ?/).exec(editor.text.slice(editor.caret))?.[0] ?? '';
    const end = editor.caret + (staysOpen ? rest.trimEnd() : rest).length;
    editor.replace(start, end, staysOpen ? mention : `${mention} `);
    if (staysOpen && mention.endsWith('"')) editor.caret--;
    this.update();
  }

  #loadPreview(): void {
    const path = this.#menu.selected?.label;
    const lines = linesOf(this.#mention?.range ?? '');
    const key = `${path}:${lines}`;
    if (!path || !lines) this.#preview = undefined;
    else if (key !== this.#preview?.key) {
      const preview = { key, excerpt: this.#preview?.excerpt };
      this.#preview = preview;
      void this.session
        .service('finder')
        .then((finder) => finder.excerpt(path, [...new Set(lines)]))
        .catch(() => undefined)
        .then((excerpt) => {
          preview.excerpt = excerpt;
          this.redraw();
        });
    }
  }

  #previewRows(): string[] {
    const excerpt = this.#preview?.excerpt;
    if (!excerpt) return [];
    const last = linesOf(this.#mention?.range ?? '')?.[1] ?? 0;
    const digits = String(last).length;
    const rows = excerpt.lines.map(
      ({ number, text }) => `    ${theme.faint(`${String(number).padStart(digits)} │`)} ${printable(text)}`,
    );
    return last > excerpt.lineCount
      ? [...rows, theme.warning(`    It has only ${plural(excerpt.lineCount, 'line')}.`)]
      : rows;
  }
}
