import type { FilesService, FileText, LineChange, Matches } from '../../../../core/files-service.ts';
import { inOrder } from '../../../../core/in-order.ts';
import { languageOf } from '../../markdown/language.ts';
import { padEnd, printable } from '../../terminal/layout.ts';
import { hasColour, syntaxTheme, theme } from '../../terminal/theme.ts';
import { underIndent } from '../../view/code-rows.ts';
import type { DiffColouring } from '../../view/diff-rows.ts';
import { remarkRows } from '../panes.ts';
import { Scroller } from '../scroller.ts';
import { Colours } from './colours.ts';
import { carry, jump } from './cursor.ts';
import { Document, firstFrom, firstWhere } from './document.ts';
import { changeMark, STRIP_WIDTH, stripRows } from './overview.ts';

const MAX_WRAPPED = 300;

export const NO_MATCHES: Matches = { starts: [], ends: [], count: 0 };

/** Reverse video and underlining are no colours. */
function marked(text: string, isCurrent: boolean): string {
  if (!hasColour) return isCurrent ? `\x1b[7m${text}\x1b[27m` : `\x1b[4m${text}\x1b[24m`;
  return isCurrent ? theme.currentMatch(theme.strong(text)) : theme.match(text);
}

/** One file, with a cursor on one of its lines. */
export class FilePane {
  content?: FileText;
  document = new Document('');
  changes: LineChange[] = [];
  /** They are of `content`, and for the search that `key` names. */
  found?: { key: string; matches: Matches; failure?: string };
  /** The line at which a selection began. */
  anchor?: number;
  hasFocus = false;
  readonly scroller = new Scroller(
    { count: () => this.document.count, draw: (part, width, isCurrent) => this.#draw(part, width, isCurrent) },
    { hasCursor: true },
  );
  #colours?: Colours;
  #matchStart = -1;
  #height = 20;
  #changesVersion?: string;
  /** Wrapping is most of a page's cost. The key holds the styled text, so a new theme finds nothing stale. */
  readonly #wrapped = new Map<string, string[]>();
  readonly #inOrder = inOrder();

  /** Until the file is read, `firstLine` is its place. */
  constructor(
    private readonly service: FilesService,
    private readonly colouring: DiffColouring,
    public path: string,
    private readonly firstLine = 1,
  ) {}

  get line(): number {
    return this.document.count > 0 ? this.document.lineOf(this.scroller.cursor) : this.firstLine;
  }

  get selection(): [first: number, last: number] | undefined {
    return this.anchor === undefined ? undefined : [Math.min(this.anchor, this.line), Math.max(this.anchor, this.line)];
  }

  get matches(): Matches {
    return this.found?.matches ?? NO_MATCHES;
  }

  /** The index of the match that the cursor was last put on, while it is still there. */
  get match(): number | undefined {
    const index = firstFrom(this.matches.starts, this.#matchStart);
    const isHere = this.document.partAt(this.#matchStart) === this.scroller.cursor;
    return isHere && this.matches.starts[index] === this.#matchStart ? index : undefined;
  }

  /** Of the current match, or else of the line. */
  get offset(): number {
    return this.match === undefined ? this.document.startOf(this.scroller.cursor) : this.#matchStart;
  }

  /** True if the file has changed. */
  refresh(): Promise<boolean> {
    return this.#inOrder(async () => {
      const [known, content] = [this.content, await this.service.read(this.path, this.content?.stamp)];
      if (!content) return false;
      this.content = content;
      if (known?.version === content.version && known.problem === content.problem) return false;
      this.found = undefined;
      // Some programs save by emptying or removing the file first, which must not cost the place.
      if (content.text) this.#show(new Document(content.text));
      return true;
    });
  }

  /** With `onlyIfNew`, only when the text has changed since git was last asked. True if they differ. */
  async refreshChanges(onlyIfNew = false): Promise<boolean> {
    const version = this.content?.version;
    if (!version || (onlyIfNew && version === this.#changesVersion)) return false;
    this.#changesVersion = version;
    const changes = await this.service.changedLines(this.path);
    if (version !== this.content?.version || JSON.stringify(changes) === JSON.stringify(this.changes)) return false;
    this.changes = changes;
    return true;
  }

  goToLine(line: number): void {
    jump(this.scroller, this.document.partOfLine(line), this.#height);
  }

  goToOffset(offset: number): void {
    this.#matchStart = offset;
    jump(this.scroller, this.document.partAt(offset), this.#height);
  }

  /** To the first match from `offset` on or, going back, the last before it. It goes round the ends. */
  goToMatch(offset: number, step: 1 | -1 = 1): void {
    const { starts } = this.matches;
    const start = starts.at((firstFrom(starts, offset) - (step < 0 ? 1 : 0)) % starts.length);
    if (start !== undefined) this.goToOffset(start);
  }

  /** False when there are no changes. */
  goToChange(step: 1 | -1): boolean {
    const firsts = this.changes.map(({ first }) => first);
    const line = firsts.at(
      (step > 0 ? firstFrom(firsts, this.line + 1) : firstFrom(firsts, this.line) - 1) % firsts.length,
    );
    if (line !== undefined) this.goToLine(line);
    return line !== undefined;
  }

  rows(width: number, height: number): string[] {
    const { content, document, changes } = this;
    if (!content) return [];
    if (!content.text) return remarkRows(content.problem ?? 'An empty file.', width);
    this.#height = height;
    if (this.#wrapped.size > MAX_WRAPPED) this.#wrapped.clear();
    const rows = this.scroller.rows(width - STRIP_WIDTH, height);
    const { shown } = this.scroller;
    const fits = shown.first === 0 && rows.at(-1) === '';
    if (fits) return rows;
    const strip = stripRows({ document, changes, shown, matchStarts: this.matches.starts }, height);
    return rows.map((row, y) => padEnd(row, width - STRIP_WIDTH) + strip[y]);
  }

  #show(document: Document): void {
    const [older, { cursor }] = [this.document, this.scroller];
    const anchor = this.anchor && document.placeOf(older, older.partOfLine(this.anchor));
    if (anchor !== undefined) this.anchor = Math.min(document.lineOf(anchor), document.lineCount);
    this.document = document;
    this.#colours = new Colours(document, languageOf(this.path), this.colouring, this.#colours);
    if (older.count === 0) {
      this.goToLine(this.firstLine);
      return;
    }
    carry(this.scroller, document.placeOf(older, cursor), cursor);
  }

  #draw(part: number, width: number, isCurrent: boolean): string[] {
    const { document, selection } = this;
    const digits = String(document.lineCount).length;
    const [painted, room] = [this.#painted(part), Math.max(4, width - digits - 7)];
    const key = `${room} ${painted}`;
    const rows = this.#wrapped.get(key) ?? underIndent(painted, room);
    this.#wrapped.set(key, rows);
    const line = document.lineOf(part);
    const isSelected = selection && line >= selection[0] && line <= selection[1];
    const sign = changeMark(this.changes, line, line);
    return rows.map((row, at) => {
      const pointer = isCurrent && this.hasFocus && at === 0 ? '❯' : isSelected ? '┃' : ' ';
      const number = (at === 0 && (document.startsLine(part) || isCurrent) ? String(line) : '').padStart(digits);
      const style = (isCurrent && this.hasFocus) || isSelected ? theme.selected : theme.faint;
      return ` ${style(`${pointer} ${number}`)} ${sign} ${row}`;
    });
  }

  #painted(part: number): string {
    const { starts, ends } = this.matches;
    const current = this.match;
    let offset = this.document.startOf(part);
    let match = firstWhere(ends.length, (index) => (ends[index] as number) > offset);
    let painted = '';
    for (const [text, role] of (this.#colours as Colours).of(part)) {
      const [start, end] = [offset, offset + text.length];
      while (offset < end) {
        const isInMatch = offset >= (starts[match] ?? end);
        const to = Math.min(end, (isInMatch ? ends[match] : starts[match]) ?? end);
        const piece = printable(text.slice(offset - start, to - start));
        if (piece) painted += isInMatch ? marked(piece, match === current) : (syntaxTheme[role]?.(piece) ?? piece);
        if (isInMatch && to === ends[match]) match++;
        offset = to;
      }
    }
    return painted;
  }
}
