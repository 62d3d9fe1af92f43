import { messageOf } from '../../../../core/errors.ts';
import type { Commit } from '../../../../core/git-service.ts';
import { formatAge } from '../../../../core/text.ts';
import { keyOf, type Press } from '../../input/keys.ts';
import { hang, hangLines, printable, truncate, widthOf } from '../../terminal/layout.ts';
import { theme } from '../../terminal/theme.ts';
import { oneRow, spread } from '../names.ts';
import { isWide, remarkRows, sideBySide } from '../panes.ts';
import { Scroller } from '../scroller.ts';
import { Browser, type Review } from './browser.ts';
import { FileListPane } from './file-list.ts';
import { commitListing } from './listings.ts';

const PAGE = 300;
const AGE_COLUMNS = 60;
const AUTHOR_COLUMNS = 95;
const MAX_BODY_CHARS = 5000;
const AGE_SHOWN_MS = 30 * 24 * 3600_000;
/** Of a commit's message, above its files. */
const MESSAGE_ROWS = 7;

function whenOf({ at }: Commit): string {
  const date = new Date(at);
  return Date.now() - date.getTime() < AGE_SHOWN_MS ? formatAge(date) : at.slice(0, 10);
}

function messageRows(commit: Commit, width: number): string[] {
  const { id, author, at, refs, subject, body } = commit;
  const byline = `${theme.code(id.slice(0, 10))} ${theme.faint(`${oneRow(author)}, ${at.slice(0, 16).replace('T', ' ')}`)}`;
  return [
    ...hang(' ', oneRow(subject), width - 1).map((row) => theme.strong(row)),
    truncate(` ${byline}  ${theme.accent(oneRow(refs))}`, width),
    ...(body ? ['', ...hangLines(' ', printable(body.slice(0, MAX_BODY_CHARS)), width - 1)] : []),
  ];
}

/** The commits, read a page at a time, and the one that is open. */
export class History {
  opened?: { commit: Commit; browser: Browser };
  readonly scroller = new Scroller(
    {
      count: () => this.#commits.length,
      draw: (index, width, isCurrent) => this.#draw(this.#commits[index] as Commit, width, isCurrent),
      text: (index) => {
        const { id, subject, author, refs } = this.#commits[index] as Commit;
        return `${id} ${subject} ${author} ${refs}`;
      },
    },
    { hasCursor: true },
  );
  #commits: Commit[] = [];
  #hasMore = false;
  /** The files of the commit that was read last. */
  #preview?: { id: string; list: FileListPane };
  #isPreviewing = false;
  #remark = 'Reading…';

  constructor(private readonly review: Review) {}

  get detail(): string {
    return this.#commits.length > 0
      ? `${this.scroller.cursor + 1}/${this.#commits.length}${this.#hasMore ? '+' : ''}`
      : '';
  }

  /** True if anything changed. */
  async refresh(): Promise<boolean> {
    const before = JSON.stringify([this.#commits.slice(0, PAGE), this.#remark]);
    let commits: Commit[] = [];
    try {
      commits = await this.review.service.history(0, PAGE);
      this.#remark = 'No commits yet.';
    } catch (error) {
      this.#remark = messageOf(error);
    }
    if (JSON.stringify([commits, this.#remark]) === before) return false;
    const current = this.#commits[this.scroller.cursor]?.id;
    [this.#commits, this.#hasMore] = [commits, commits.length === PAGE];
    this.scroller.moveTo(commits.findIndex(({ id }) => id === current));
    return true;
  }

  press(press: Press): boolean {
    const key = keyOf(press);
    if (this.opened) {
      const { browser } = this.opened;
      const leaves = !browser.isInDiff && !browser.scroller.isTyping && (key === 'left' || key === 'h');
      if (!leaves && browser.press(press)) return true;
      if (!leaves && key !== 'esc') return false;
      this.opened = undefined;
      return true;
    }
    if (this.scroller.press(press)) this.#readOn();
    else if (key === 'enter' || key === 'right' || key === 'l') this.#open();
    else return false;
    return true;
  }

  rows(width: number, height: number): string[] {
    if (this.opened) {
      const message = messageRows(this.opened.commit, width).slice(0, Math.min(MESSAGE_ROWS, height >> 2));
      const head = this.opened.browser.isInDiff && !isWide(width) ? [] : [...message, theme.border('─'.repeat(width))];
      return [...head, ...this.opened.browser.rows(width, height - head.length)];
    }
    const commit = this.#commits[this.scroller.cursor];
    if (!commit) return remarkRows(this.#remark, width);
    const list = (columns: number): string[] => this.scroller.rows(columns, height);
    if (!isWide(width)) return list(width);
    return sideBySide(
      list,
      (columns) => this.#previewRows(commit, columns, height),
      Math.round(width * 0.55),
      width,
      height,
    );
  }

  #previewRows(commit: Commit, width: number, height: number): string[] {
    const message = messageRows(commit, width);
    if (this.#preview?.id !== commit.id) void this.#readPreview(commit.id);
    else if (height > message.length + 1) {
      return [...message, '', ...this.#preview.list.scroller.rows(width, height - message.length - 1)];
    }
    return message;
  }

  /** One at a time: the redraw at its end asks for the commit that is current by then. */
  async #readPreview(id: string): Promise<void> {
    if (this.#isPreviewing) return;
    this.#isPreviewing = true;
    const { service, client, comments } = this.review;
    const list = new FileListPane((file) => comments.on(file).length, { hasCursor: false });
    // Opening the commit tells why it cannot be read.
    const [listed, counts] = await Promise.all([service.commitFiles(id), service.lineCounts(id)]).catch(() => []);
    list.show(listed?.files ?? [], listed?.omitted ?? 0);
    list.counts = counts ?? [];
    [this.#preview, this.#isPreviewing] = [{ id, list }, false];
    client.redraw('soon');
  }

  #open(): void {
    const commit = this.#commits[this.scroller.cursor];
    if (!commit) return;
    const browser = new Browser(this.review, () => commitListing(this.review.service, commit));
    this.opened = { commit, browser };
    this.review.client.attempt(() => browser.refresh());
  }

  #readOn(): void {
    const known = this.#commits;
    if (!this.#hasMore || this.scroller.cursor < known.length - PAGE / 3) return;
    this.#hasMore = false;
    this.review.client.attempt(async () => {
      const more = await this.review.service.history(known.length, known.length);
      if (this.#commits === known) [this.#commits, this.#hasMore] = [[...known, ...more], more.length === known.length];
    });
  }

  #draw(commit: Commit, width: number, isCurrent: boolean): string {
    const subject = oneRow(commit.subject);
    const refs = commit.refs && `  ${theme.accent(oneRow(commit.refs.replace('HEAD -> ', '')))}`;
    const left = ` ${isCurrent ? theme.selected('❯') : ' '} ${theme.code(commit.id.slice(0, 7))} ${isCurrent ? theme.selected(subject) : subject}`;
    const author = width < AUTHOR_COLUMNS ? '' : `${truncate(oneRow(commit.author), 16)} `;
    const right = width < AGE_COLUMNS ? '' : author + whenOf(commit).padStart(11);
    const hasRoom = widthOf(left + refs) + widthOf(right) + 3 <= width;
    return spread(hasRoom ? left + refs : left, right && theme.faint(right), width - 1);
  }
}
