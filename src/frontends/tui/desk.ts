import type { Host, LiveSession } from '../../core/host.ts';
import type { Session } from '../../core/session.ts';
import type { OpenSessions } from './client.ts';
import { Composer } from './input/composer.ts';
import { PasteDetector } from './input/keys.ts';
import { SentPrompts } from './input/sent-prompts.ts';
import { Repl, type ReplHost, type Seat, type Shared } from './repl.ts';
import { atStake, othersOf } from './sessions/states.ts';
import { Appearance } from './terminal/appearance.ts';
import { Attention } from './terminal/attention.ts';
import { farewellRows } from './view/farewell.ts';
import { Scrollback } from './view/scrollback.ts';
import { Transcript } from './view/transcript.ts';

export interface DeskOptions {
  /** For a host in another process, whose sessions go on when the user quits: the command that attaches again. */
  reattach?: string;
  isElsewhere?: boolean;
  openVoice: Shared['openVoice'];
}

/**
 * A host's sessions, of which one is in view. Only that one's events are read: the host says what the others are doing,
 * and tells a returning reader what it has missed.
 */
export class Desk implements OpenSessions, Shared {
  readonly scrollback: Scrollback;
  readonly transcript: Transcript;
  readonly attention: Attention;
  readonly appearance: Appearance;
  readonly keys = new PasteDetector((press) => this.repl.press(press));
  readonly isRemote: boolean;
  readonly isElsewhere: boolean;
  readonly openVoice: Shared['openVoice'];
  repl: Repl;
  list: LiveSession[] = [];
  /** The one in view is last, after the one that was in view before it. */
  readonly #seats = new Map<string, Seat>();
  #hasFailed = false;
  readonly #closing = new AbortController();

  constructor(
    readonly host: Host,
    public handle: string,
    private readonly window: ReplHost,
    private readonly options: DeskOptions,
  ) {
    this.isRemote = options.reattach !== undefined;
    this.isElsewhere = options.isElsewhere ?? false;
    this.openVoice = options.openVoice;
    this.scrollback = new Scrollback(window.terminal, () => window.redraw('soon'));
    this.transcript = new Transcript(this.scrollback);
    const inView: Pick<Session, 'service'> = { service: (name) => this.repl.client.session.service(name) };
    this.appearance = new Appearance(inView, () => this.repl.client);
    this.attention = new Attention({ session: inView, signal: (sequence) => window.signal(sequence) });
    this.repl = new Repl(this.#takeSeat(handle), this, window, true);
  }

  get sessions(): OpenSessions {
    return this;
  }

  start(): void {
    this.#follow();
    this.#watch().catch(this.#fail);
  }

  show(handle: string): void {
    if (handle === this.handle) return;
    const seat = this.#takeSeat(handle);
    this.repl.leave();
    this.transcript.dropUnlogged();
    this.handle = handle;
    this.repl = new Repl(seat, this, this.window, false);
    this.#follow();
    this.window.redraw();
  }

  hasDraft(handle: string): boolean {
    return this.#seats.get(handle)?.composer.draft.isEmpty === false;
  }

  quit(): void {
    const { client } = this.repl;
    if (atStake(this).length === 0) this.window.quit();
    else
      client.attempt(async () => {
        if (await (await import('./sessions/actions.ts')).confirmQuit(client)) this.window.quit();
      });
  }

  /** Prints whatever is unfinished, for the way out. */
  finish(): void {
    this.#closing.abort();
    this.repl.leave();
    this.attention.setReleased(true);
    // The error says how to go on without the link.
    if (this.isRemote && this.#hasFailed) return;
    const others = othersOf(this).map(({ status }) => status);
    this.transcript.printBlock(farewellRows([...others, this.repl.status], this.options.reattach));
  }

  #takeSeat(handle: string): Seat {
    const session = this.host.session(handle);
    const history = new SentPrompts(session);
    const redraw = (): void => this.window.redraw();
    const seat = this.#seats.get(handle) ?? { session, history, composer: new Composer(history, session, redraw) };
    this.#seats.delete(handle);
    this.#seats.set(handle, seat);
    return seat;
  }

  #follow(): void {
    const { repl } = this;
    repl
      .follow()
      .then(() => (repl === this.repl && !this.#closing.signal.aborted ? this.#onClosed() : undefined))
      .catch(this.#fail);
  }

  readonly #fail = (error: unknown): void => {
    this.#hasFailed = true;
    this.window.crash(error);
  };

  /** The session in view has been closed, here or by another client. */
  async #onClosed(): Promise<void> {
    const closed = this.handle;
    const open = (await this.host.list()).map(({ handle }) => handle).filter((handle) => handle !== closed);
    if (this.handle !== closed) return;
    const next = [...this.#seats.keys()].findLast((handle) => open.includes(handle)) ?? open.at(-1);
    if (next) this.show(next);
    else this.window.quit();
  }

  async #watch(): Promise<void> {
    const changes = this.host.changes(this.#closing.signal);
    this.#take(await this.host.list());
    for await (const list of changes) this.#take(list);
  }

  #take(list: LiveSession[]): void {
    const before = this.list;
    this.list = list;
    if (before.length < 2 && list.length < 2) return;
    const byHandle = new Map(list.map((session) => [session.handle, session]));
    for (const then of before) {
      const now = byHandle.get(then.handle);
      if (!now) this.#seats.delete(then.handle);
      else if (now.handle !== this.handle) this.attention.noteOther(then, now);
    }
    this.window.redraw();
  }
}
