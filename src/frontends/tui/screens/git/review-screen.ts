import { plural } from '../../../../core/text.ts';
import type { Page, Screen } from '../../client.ts';
import { isBackKey, keyOf, type Press } from '../../input/keys.ts';
import { truncate } from '../../terminal/layout.ts';
import { theme } from '../../terminal/theme.ts';
import { keyBar, keysAndQuit, titleBar } from '../bars.ts';
import type { KeyHint } from '../key-screen.ts';
import { LineInput } from '../line-input.ts';
import { oneRow } from '../names.ts';
import { Poller } from '../poller.ts';
import { type Action, CHANGES, edit } from './actions.ts';
import { Browser, type Review } from './browser.ts';
import { type Comment, placeOf } from './comments.ts';
import { History } from './history.ts';
import { commandKeys, showKeys } from './keys.ts';
import { TurnChoice, workingListing } from './listings.ts';

const TABS = ['Changes', 'Turn', 'History'] as const;
export type Tab = (typeof TABS)[number];

/** Under this width the title names only the open tab. */
const TABS_COLUMNS = 70;

/** /diff and /git. */
export class ReviewScreen implements Screen {
  readonly #turnChoice: TurnChoice;
  readonly #changes: Browser;
  readonly #turn: Browser;
  readonly #history: History;
  readonly #poller = new Poller(() => this.refresh());
  #writing?: { comment: Comment; input: LineInput };
  /** A change is under way. A second one would act on what is about to be out of date. */
  #isBusy = false;

  constructor(
    private readonly review: Review,
    public tab: Tab,
  ) {
    this.#turnChoice = new TurnChoice(review.service);
    this.#changes = new Browser(review, () => workingListing(review.service));
    this.#turn = new Browser(review, () => this.#turnChoice.listing(this.#turn.listing));
    this.#history = new History(review);
  }

  /** The files and the diff that are on screen. The list of commits has none. */
  get browser(): Browser | undefined {
    if (this.tab === 'History') return this.#history.opened?.browser;
    return this.tab === 'Turn' ? this.#turn : this.#changes;
  }

  /** True if anything changed. */
  async refresh(): Promise<boolean> {
    const hasChanged = await this.#view.refresh();
    if (hasChanged) this.review.client.redraw();
    return hasChanged;
  }

  page(width: number, height: number): Page {
    const room = Math.max(1, height - 2);
    const body = this.#view.rows(width, room);
    const typed = this.#writing?.input.view(width);
    const foot = typed ? { rows: [typed.row], caret: { x: typed.x } } : this.#scroller.searchBar(width);
    return {
      rows: [
        this.#title(width),
        ...Array.from({ length: room }, (_, y) => body[y] ?? ''),
        foot?.rows[0] ?? truncate(keyBar(this.#hints(), width), width),
      ],
      caret: foot?.caret && { x: foot.caret.x, y: room + 1 },
    };
  }

  press(press: Press): void {
    this.#poller.noteActivity();
    if (this.#writing) this.#write(press, this.#writing);
    else if (!this.#view.press(press)) this.#act(press);
  }

  dispose(): void {
    this.#poller.stop();
    const { client, comments } = this.review;
    const count = comments.all.length;
    if (count > 0) client.notify('info', `${plural(count, 'comment')} not sent. In /diff, m sends comments.`);
  }

  get #view(): Browser | History {
    return this.tab === 'History' ? this.#history : (this.browser as Browser);
  }

  get #scroller(): Browser['scroller'] {
    return (this.browser ?? this.#history).scroller;
  }

  #act(press: Press): void {
    const { client } = this.review;
    const key = keyOf(press);
    const command = commandKeys(client).find(([own]) => own === key)?.[1];
    const change = CHANGES[key];
    const shift = key === 'tab' ? 1 : key === 'shift+tab' ? TABS.length - 1 : 0;
    if (isBackKey(press)) client.close(this);
    else if (shift) this.#toTab((TABS.indexOf(this.tab) + shift) % TABS.length);
    else if (/^[123]$/.test(key)) this.#toTab(Number(key) - 1);
    else if (key === '?') showKeys(client);
    else if (key === 'c') this.#startComment();
    else if (key === 'm') client.attempt(() => this.#offerComments());
    else if (key === 'e') this.#run(edit);
    else if (change && this.tab === 'Changes') this.#run(change);
    else if (change)
      client.notify(
        'info',
        `That key is for the Changes tab. ${this.tab === 'Turn' ? '/undo takes a turn back.' : ''}`,
      );
    else if ((key === '<' || key === '>') && this.tab === 'Turn') {
      this.#turnChoice.step(key === '<' ? 1 : -1);
      client.attempt(() => this.refresh());
    } else if (command) {
      // Its progress and its result are the transcript's.
      client.close(this);
      client.submit(`/${command}`);
    }
  }

  #toTab(index: number): void {
    this.tab = TABS[index] as Tab;
    this.review.client.attempt(() => this.refresh());
  }

  #run(action: Action): void {
    const { browser, review } = this;
    if (!browser || this.#isBusy) return;
    this.#isBusy = true;
    review.client.attempt(async () => {
      try {
        const report = await action(review, browser).finally(() => browser.refresh());
        if (report) review.client.notify('info', report);
      } finally {
        this.#isBusy = false;
      }
    });
  }

  #startComment(): void {
    const { browser } = this;
    const file = browser?.list.current;
    if (!browser || !file) return;
    const pane = browser.isInDiff ? browser.pane : undefined;
    const onFile = this.review.comments.on(file).find(({ lines }) => lines.length === 0);
    const known = pane ? pane.anchor === undefined && pane.comment : onFile;
    const comment = known || { file, lines: pane?.selection ?? [], text: '' };
    const label = ` ✎ ${oneRow(placeOf(comment)).replace(/^.*\/(?=.)/, '')} `;
    this.#writing = { comment, input: new LineInput(label, comment.text, 'enter saves · esc cancels') };
  }

  #write(press: Press, { comment, input }: { comment: Comment; input: LineInput }): void {
    const outcome = input.press(press);
    if (outcome === 'accepted') this.review.comments.save(comment, input.text);
    if (outcome !== 'accepted' && outcome !== 'cancelled') return;
    this.#writing = undefined;
    const pane = this.browser?.pane;
    if (pane) pane.anchor = undefined;
  }

  async #offerComments(): Promise<void> {
    const { client, comments } = this.review;
    if (comments.all.length === 0) return client.notify('info', 'There are no comments yet. c writes one.');
    const answer = await client.ask({
      title: `Send ${plural(comments.all.length, 'comment')} to the agent?`,
      body: { kind: 'text', text: comments.all.map((comment) => `${placeOf(comment)}  ${comment.text}`).join('\n') },
      choices: [
        { id: 'send', label: 'Send', key: 'y' },
        { id: 'draft', label: 'Put in my draft', key: 'e' },
        { id: 'discard', label: 'Discard', key: 'd' },
      ],
    });
    if (!answer) return;
    const message = comments.message();
    comments.all = [];
    if (answer.choice === 'discard') return;
    client.close(this);
    if (answer.choice === 'send') client.submit(message);
    else client.insert(message);
  }

  #title(width: number): string {
    const { length } = this.review.comments.all;
    const tabs = TABS.map((tab, at) =>
      tab === this.tab ? theme.selected(`[${tab}]`) : theme.faint(`${at + 1} ${tab}`),
    );
    const right = [length > 0 && theme.plan(`✎${length}`), ...(width < TABS_COLUMNS ? [theme.faint('tab ›')] : tabs)];
    const detail = this.browser ? (this.browser.listing?.detail ?? '') : this.#history.detail;
    return titleBar(width < TABS_COLUMNS ? this.tab : 'Git', oneRow(detail), right.filter(Boolean).join('  '), width);
  }

  #hints(): KeyHint[] {
    const { browser, tab } = this;
    const file = browser?.list.current;
    const isInDiff = Boolean(browser?.isInDiff);
    const isChange = tab === 'Changes' && file !== undefined;
    const part = isInDiff && 'MRC'.includes(file?.letter ?? ' ') ? ' hunk' : '';
    const hints: (KeyHint | false | undefined)[] = [
      this.review.comments.all.length > 0 && ['m', 'send comments'],
      !isInDiff && (file || !browser) && ['enter', browser ? 'diff' : 'open'],
      isChange && (file.area === 'staged' ? ['u', `unstage${part}`] : ['s', `stage${part}`]),
      isInDiff && ['c', 'comment'],
      isChange && (file.area === 'unstaged' || file.area === 'untracked') && ['x', 'revert'],

      isInDiff && ['] [', 'hunks'],
      isInDiff && ['J K', 'files'],
      tab === 'Turn' && ['< >', 'turns'],
      isChange && !isInDiff && ['a', 'stage all'],
      ...(tab === 'Turn' || isInDiff ? [] : commandKeys(this.review.client)),
      file && ['e', 'edit'],
      ['/', 'search'],
      keysAndQuit(),
    ];
    return hints.filter((hint) => Array.isArray(hint));
  }
}
