import { messageOf } from '../../../../core/errors.ts';
import { searchPattern } from '../../../../core/search.ts';
import type { TranscriptService } from '../../../../core/transcript-service.ts';
import type { Client, Page, Screen } from '../../client.ts';
import { isBackKey, keyOf, type Press } from '../../input/keys.ts';
import { unstyled } from '../../terminal/matches.ts';
import { theme } from '../../terminal/theme.ts';
import type { DiffColouring } from '../../view/diff-rows.ts';
import { keyBar, titleBar } from '../bars.ts';
import { Scroller } from '../scroller.ts';
import { ItemView } from './item-view.ts';
import { LiveView } from './live-view.ts';

const KEYS: [string, string][] = [
  ['/', 'search'],
  ['] [', 'your messages'],
  ['↑↓', 'scroll'],
  ['g G', 'start, end'],
  ['q', 'close'],
];
const MARGIN = ' ';

/** The whole session. It holds only the items near the page, and the last item is what is not logged yet. */
class TranscriptScreen implements Screen {
  readonly #scroller: Scroller;
  readonly #views = new Map<number, ItemView>();
  readonly #live: LiveView;
  #liveRows: string[] = [''];
  #extent = { count: 0, edition: 0 };
  /** Items that are kept on each side of the page: enough for one press of PgUp. */
  #reach = 40;
  #isRefreshing = false;
  #hasFailed = false;

  constructor(
    private readonly client: Client,
    private readonly log: TranscriptService,
    private readonly colouring: DiffColouring,
  ) {
    this.#live = new LiveView(colouring);
    this.#scroller = new Scroller(
      {
        count: () => this.#extent.count + 1,
        draw: (index, width) =>
          index < this.#extent.count ? (this.#views.get(index)?.rows(width) ?? ['']) : this.#liveRows,
        find: (query, from, step) => this.#find(query, from, step).catch((error) => this.#fail(error)),
      },
      { follows: true, redraw: client.redraw },
    );
  }

  page(width: number, height: number): Page {
    const inner = width - 2 * MARGIN.length;
    this.#reach = height;
    this.#liveRows = this.#live.rows(this.client.unlogged(), inner);
    const page = this.#scroller.page(inner, height, () => this.#title(width), keyBar(KEYS, width));
    if (!this.#isRefreshing && !this.#hasFailed) void this.refresh().catch((error) => this.#fail(error));
    return { ...page, rows: page.rows.map((row, y) => (y > 0 && y < height - 1 ? MARGIN + row : row)) };
  }

  press(press: Press): void {
    if (this.#scroller.press(press)) return;
    const key = keyOf(press);
    if (isBackKey(press) || key === 'ctrl+o') this.client.close(this);
    else if (key === ' ') this.#scroller.press({ name: 'pagedown' });
    else if (key === '[' || key === ']') this.client.attempt(() => this.#goToMessage(key === ']' ? 1 : -1));
  }

  /** Catches up with the log, and holds what is near the page. */
  async refresh(): Promise<void> {
    this.#isRefreshing = true;
    try {
      const extent = await this.log.extent();
      const hasChanged = extent.count !== this.#extent.count || extent.edition !== this.#extent.edition;
      if (extent.edition !== this.#extent.edition) this.#views.clear();
      this.#extent = extent;
      const { isAtEnd, shown } = this.#scroller;
      const last = isAtEnd ? extent.count : shown.last;
      const first = last - (shown.last - shown.first);
      const hasLoaded = await this.#load(first, last);
      for (const index of this.#views.keys())
        if (index < first - 2 * this.#reach || index > last + 2 * this.#reach) this.#views.delete(index);
      if (hasChanged || hasLoaded) this.client.redraw();
    } finally {
      this.#isRefreshing = false;
    }
  }

  /** Loads the items from `first` to `last`, and those around them. False when all were there. */
  async #load(first: number, last: number): Promise<boolean> {
    let [from, to] = [Math.max(0, first - this.#reach), Math.min(this.#extent.count - 1, last + this.#reach)];
    while (from <= to && this.#views.has(from)) from++;
    while (from <= to && this.#views.has(to)) to--;
    if (from > to) return false;
    for (const [at, item] of (await this.log.items(from, to - from + 1)).entries())
      if (!this.#views.has(from + at)) this.#views.set(from + at, new ItemView(item, this.colouring));
    return true;
  }

  async #find(query: string, from: number, step: 1 | -1): Promise<number | undefined> {
    const found = await this.log.find(query, from, step);
    const live = this.#extent.count;
    const isLiveNearer = found === undefined || (from < live && (found - from) * step <= 0);
    const pattern = searchPattern(query);
    if (isLiveNearer && this.#liveRows.some((row) => unstyled(row).search(pattern) >= 0)) return live;
    if (found !== undefined) await this.#load(found, found);
    return found;
  }

  async #goToMessage(step: 1 | -1): Promise<void> {
    const found = await this.log.findMessage(this.#scroller.cursor, step);
    if (found === undefined) {
      this.#scroller.press({ name: step > 0 ? 'end' : 'home' });
      return;
    }
    await this.#load(found, found);
    this.#scroller.moveTo(found);
  }

  #title(width: number): string {
    const { isAtEnd, shown } = this.#scroller;
    const share = Math.round((100 * shown.first) / Math.max(1, this.#extent.count - shown.last + shown.first));
    // The log's first records show nothing.
    const isAtStart = Array.from({ length: Math.min(shown.first, this.#reach) }).every(
      (_, index) => this.#views.get(index)?.isEmpty,
    );
    const place = isAtEnd ? 'end' : `${isAtStart ? 0 : share}%`;
    const state = this.client.unlogged().isInTurn ? `${theme.accent('working')}${theme.faint(' · ')}` : '';
    return titleBar('Transcript', this.client.status()?.title ?? '', state + theme.faint(place), width);
  }

  /** Once, since a notice draws the page again. */
  #fail(error: unknown): undefined {
    this.#hasFailed = true;
    this.client.notify('error', `The session's log cannot be read: ${messageOf(error)}`);
    return undefined;
  }
}

export async function openTranscript(client: Client): Promise<void> {
  const [log, highlighter] = await Promise.all([client.session.service('transcript'), client.highlighter()]);
  const screen = new TranscriptScreen(client, log, { highlighter, onColoured: () => client.redraw('soon') });
  await screen.refresh();
  client.show(screen);
}
