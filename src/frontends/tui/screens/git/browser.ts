import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../../core/errors.ts';
import type { ChangedFile, FileDiff, FileList, GitService, LineCount } from '../../../../core/git-service.ts';
import { inOrder } from '../../../../core/in-order.ts';
import type { Client } from '../../client.ts';
import { keyOf, type Press } from '../../input/keys.ts';
import type { DiffColouring } from '../../view/diff-rows.ts';
import { fileListWidth, isWide, remarkRows, sideBySide } from '../panes.ts';
import type { Scroller } from '../scroller.ts';
import type { Comments } from './comments.ts';
import { DiffPane } from './diff-pane.ts';
import { FileListPane, isSameFile } from './file-list.ts';

/** Starting git holds the thread for some milliseconds, so the line counts wait until the diff is on screen. */
const COUNT_AFTER_MS = 50;

/** What every part of the review shares. */
export interface Review {
  client: Client;
  service: GitService;
  comments: Comments;
  colouring: DiffColouring;
}

export interface Listing extends FileList {
  /** The same stamp means the same files and diffs. */
  stamp: string;
  /** Untrusted text for the title bar. */
  detail: string;
  /** What to say when there are no files. */
  remark: string;
  counts(): Promise<LineCount[]>;
}

/** A list of files and the diff of the current one: side by side, or one at a time. */
export class Browser {
  readonly list: FileListPane;
  listing?: Listing;
  #pane?: DiffPane;
  #isInDiff = false;
  #isWide = true;
  readonly #inOrder = inOrder();

  constructor(
    private readonly review: Review,
    private readonly load: () => Promise<Listing>,
  ) {
    this.list = new FileListPane((file) => review.comments.on(file).length);
  }

  /** The current file's diff, once it is there. */
  get pane(): DiffPane | undefined {
    return isSameFile(this.#pane?.file, this.list.current) ? this.#pane : undefined;
  }

  get isInDiff(): boolean {
    return this.#isInDiff && this.list.current !== undefined;
  }

  set isInDiff(isInDiff: boolean) {
    this.#isInDiff = isInDiff;
  }

  get scroller(): Scroller {
    return (this.isInDiff && this.#pane?.scroller) || this.list.scroller;
  }

  /** The list and the diff change together, so the screen never mixes two states. True if anything changed. */
  refresh(): Promise<boolean> {
    return this.#inOrder(async () => {
      const listing = await this.load().catch(failedListing);
      if (listing.stamp === this.listing?.stamp) return false;
      const file = listing.files[this.list.placeIn(listing.files)];
      const diff = file && (await this.#diffOf(file));
      this.listing = listing;
      this.list.show(listing.files, listing.omitted);
      if (file && diff) this.#show(file, diff);
      else this.#isInDiff = false;
      if (file) void this.#count(listing);
      await this.#catchUp();
      return true;
    });
  }

  /** Settles once the diff is that of the current file. */
  settled(): Promise<void> {
    return this.#inOrder(() => this.#catchUp());
  }

  /** False when the key moves nothing here. */
  press(press: Press): boolean {
    const isTaken = this.scroller.press(press) || this.#move(keyOf(press));
    if (isTaken && this.list.current && !this.pane) this.review.client.attempt(() => this.settled());
    return isTaken;
  }

  rows(width: number, height: number): string[] {
    this.#isWide = isWide(width);
    if (!this.list.current) return remarkRows(this.listing?.remark ?? 'Reading…', width);
    this.list.hasFocus = !this.isInDiff;
    if (this.#pane) this.#pane.hasFocus = this.isInDiff;
    const list = (columns: number): string[] => this.list.scroller.rows(columns, height);
    const position = this.#isWide ? '' : `${this.list.scroller.cursor + 1}/${this.list.files.length} `;
    const diff = (columns: number): string[] => this.#pane?.rows(columns, height, position) ?? [];
    if (this.#isWide) return sideBySide(list, diff, fileListWidth(width), width, height);
    return (this.isInDiff ? diff : list)(width);
  }

  #move(key: string): boolean {
    const { pane } = this;
    if (key === 'enter' || key === 'right' || key === 'l') this.#isInDiff = true;
    else if (key === 'left' || key === 'h') this.#isInDiff = false;
    else if (key === 'J' || key === 'K') this.#toFile(key === 'J' ? 1 : -1);
    else if (key === ']' || key === '[') {
      const step = key === ']' ? 1 : -1;
      if (this.isInDiff && pane && !pane.toHunk((pane.line?.hunk ?? 0) + step)) this.#toFile(step);
      this.#isInDiff = true;
    } else if (key === 'v' && this.isInDiff && pane) {
      pane.anchor = pane.anchor === undefined ? pane.scroller.cursor : undefined;
    } else if (key === 'esc' && this.isInDiff && pane?.anchor !== undefined) pane.anchor = undefined;
    else if (key === 'esc' && this.isInDiff && (this.#isWide || this.list.files.length > 1)) this.#isInDiff = false;
    else return false;
    return true;
  }

  #toFile(step: 1 | -1): void {
    this.list.scroller.moveTo(this.list.scroller.cursor + step);
  }

  /** Files that the cursor has passed meanwhile are never read. */
  async #catchUp(): Promise<void> {
    for (let file = this.list.current; file && !this.pane; file = this.list.current) {
      this.#show(file, await this.#diffOf(file));
    }
  }

  #diffOf(file: ChangedFile): Promise<FileDiff> {
    return this.review.service.diff(file).catch((error) => ({ hunks: [], notes: [messageOf(error)], version: '' }));
  }

  #show(file: ChangedFile, diff: FileDiff): void {
    const earlier = isSameFile(this.#pane?.file, file) ? this.#pane : undefined;
    const isAsBefore = earlier?.diff.version === diff.version && earlier.diff.notes.join() === diff.notes.join();
    if (isAsBefore) return;
    this.#pane = new DiffPane(file, diff, this.review.comments, this.review.colouring);
    if (earlier) this.#pane.follow(earlier);
  }

  async #count(listing: Listing): Promise<void> {
    await sleep(COUNT_AFTER_MS);
    const counts = await listing.counts().catch(() => []);
    if (listing !== this.listing) return;
    this.list.counts = counts;
    this.review.client.redraw('soon');
  }
}

export const emptyListing = (remark: string): Listing => ({
  files: [],
  omitted: 0,
  stamp: remark,
  detail: '',
  remark,
  counts: async () => [],
});

const failedListing = (error: unknown): Listing => emptyListing(messageOf(error));
