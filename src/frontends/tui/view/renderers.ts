import { type DiffDisplay, type Display, diffsIn } from '../../../core/display.ts';
import type { Highlighter } from '../markdown/highlighter.ts';
import type { MarkdownStream } from '../markdown/stream.ts';
import { hasColour } from '../terminal/theme.ts';
import type { DiffRows } from './diff-rows.ts';
import { displayRows } from './displays.ts';
import type { Scrollback } from './scrollback.ts';

/** A longer diff that is drawn whole would keep the highlighter busy for seconds. */
const MAX_COLOURED_LINES = 1000;

/** Draws any display. What Markdown and diffs need loads with the first of each. */
export class Renderers {
  #markdown?: typeof import('../markdown/stream.ts');
  #diffRows?: typeof import('./diff-rows.ts');
  #highlighter?: Highlighter;
  #warmedFor?: string;
  readonly #diffs = new WeakMap<DiffDisplay, DiffRows>();

  /** `onColoured`: a display that was drawn plain can now be drawn in colour. */
  constructor(private readonly onColoured: () => void) {}

  /** A promise to wait for before such a display is drawn, unless all is loaded. */
  prepare(kind: Display['kind'] | undefined): Promise<void> | undefined {
    if (kind === 'markdown' && !this.#markdown) return this.#loadMarkdown();
    return (kind === 'diff' || kind === 'patch' || kind === 'restore') && !this.#diffRows
      ? this.#loadDiffs()
      : undefined;
  }

  async highlighter(): Promise<Highlighter | undefined> {
    const module = hasColour ? await import('../markdown/highlighter.ts') : undefined;
    this.#highlighter ??= module && new module.Highlighter();
    return this.#highlighter;
  }

  /** Loads the grammar of `file` while the model is still writing a change to it. */
  async warmUp(file: string): Promise<void> {
    if (!file || file === this.#warmedFor) return;
    this.#warmedFor = file;
    const { languageOf } = await import('../markdown/language.ts');
    await (await this.highlighter())?.pieces(languageOf(file), ['a = b("c", 1);']);
  }

  stream(scrollback: Scrollback): MarkdownStream | undefined {
    return this.#markdown && new this.#markdown.MarkdownStream(scrollback, this.#highlighter);
  }

  rows(display: Display, width: number): string[] {
    if (display.kind === 'markdown') return this.#markdown?.markdownRows(display.text, width) ?? [];
    return displayRows(display, width, (diff, room) => this.#rowsOf(diff)?.all(room) ?? []);
  }

  /** Settles once the display's diffs have their colours. Undefined when there is nothing to wait for. */
  coloured(display: Display): Promise<unknown> | undefined {
    const diffs = this.#highlighter ? diffsIn(display) : [];
    return diffs.length > 0 ? Promise.all(diffs.map((diff) => this.#rowsOf(diff)?.coloured())) : undefined;
  }

  #rowsOf(diff: DiffDisplay): DiffRows | undefined {
    if (this.#diffRows && !this.#diffs.has(diff)) {
      const lines = diff.hunks.reduce((sum, hunk) => sum + hunk.lines.length, 0);
      const highlighter = lines <= MAX_COLOURED_LINES ? this.#highlighter : undefined;
      this.#diffs.set(diff, new this.#diffRows.DiffRows(diff, { highlighter, onColoured: this.onColoured }));
    }
    return this.#diffs.get(diff);
  }

  async #loadMarkdown(): Promise<void> {
    await this.highlighter();
    this.#markdown = await import('../markdown/stream.ts');
  }

  async #loadDiffs(): Promise<void> {
    await this.highlighter();
    this.#diffRows = await import('./diff-rows.ts');
  }
}
