import { messageOf } from '../../core/errors.ts';
import type { NoticeLevel, Question } from '../../core/question.ts';
import type { CommandInfo, Session, SessionEvent, Status } from '../../core/session.ts';
import { oneLine } from '../../core/text.ts';
import type { Client, OpenSessions, Page } from './client.ts';
import { grouped } from './command-groups.ts';
import { Controls } from './controls.ts';
import { type Frame, layOutFrame } from './frame.ts';
import { Asking, type OpenQuestion } from './input/asking.ts';
import type { Composer, Panel } from './input/composer.ts';
import { KeyQueue } from './input/key-queue.ts';
import { keyName, type Press } from './input/keys.ts';
import type { SentPrompts } from './input/sent-prompts.ts';
import { HELP, OWN_COMMANDS, QUIT } from './own-commands.ts';
import { ScreenStack } from './screens/stack.ts';
import { arrivalRows, recentOf } from './sessions/arrival.ts';
import { othersRows } from './sessions/states.ts';
import { SWITCH_KEY } from './sessions/switch-key.ts';
import type { Appearance } from './terminal/appearance.ts';
import type { Attention } from './terminal/attention.ts';
import { printable, truncate } from './terminal/layout.ts';
import { isMultiplexed } from './terminal/output.ts';
import { theme } from './terminal/theme.ts';
import { Activity, spinner } from './view/activity.ts';
import { bannerRows, footerRows, goalRows } from './view/chrome.ts';
import type { Scrollback } from './view/scrollback.ts';
import type { Transcript } from './view/transcript.ts';

export interface ReplHost {
  terminal: { columns: number; rows: number };
  /** Asks for a frame: at once, or with `soon` at the pace of a stream. */
  redraw(when?: 'soon'): void;
  clearScreen(): void;
  suspend(): void;
  handOver: Client['handOver'];
  signal: Client['signal'];
  quit(): void;
  crash(error: unknown): void;
}

/** What a session keeps while another is in view. */
export interface Seat {
  session: Session;
  composer: Composer;
  history: SentPrompts;
}

/** What stays when another session comes into view. */
export interface Shared {
  scrollback: Scrollback;
  transcript: Transcript;
  attention: Attention;
  appearance: Appearance;
  sessions: OpenSessions;
  repl: Pick<Repl, 'press'>;
  openVoice: Client['openVoice'];
}

const STREAMING_EVENTS = new Set([
  'text',
  'thinking',
  'calling',
  'call_output',
  'call_start',
  'call_end',
  'subagent',
  'nested_call',
  'progress',
  'status',
  'step_end',
]);
/** Text that comes from an input method, which needs the real cursor at the caret. */
const COMPOSED_TEXT = /[\u1100-\u11ff\u2e80-\ud7ff]/;
const WAITING_HINT = ' Oxbow needs an answer. Close this view to give it.';

/** One session while it is in view: it turns keys into ops, and events into lines and frames. */
export class Repl {
  status?: Status;
  readonly client: Client;
  readonly #transcript: Transcript;
  readonly #activity = new Activity();
  readonly #composer: Composer;
  readonly #screens = new ScreenStack();
  readonly #asking = new Asking(() => this.host.redraw());
  readonly #controls: Controls;
  readonly #queue = new KeyQueue(
    (press) => this.#route(press),
    (press) => ('name' in press && !this.#open && !this.#screens.top ? this.#composer.readyFor(press.name) : undefined),
  );
  readonly #leaving = new AbortController();
  #usesInputMethod = false;
  #wasCovered = false;

  constructor(
    private readonly seat: Seat,
    private readonly shared: Shared,
    private readonly host: ReplHost,
    private readonly isFirst: boolean,
  ) {
    this.#transcript = shared.transcript;
    this.#composer = seat.composer;
    this.client = this.#createClient();
    this.#controls = new Controls({
      client: this.client,
      transcript: this.#transcript,
      activity: this.#activity,
      holdKeys: (until) => this.#queue.holdUntil(until ?? new Promise(setImmediate)),
      setTyping: (isTyping) => {
        this.#asking.typedAt = isTyping ? Date.now() : 0;
      },
      quit: () => shared.sessions.quit(),
    });
  }

  /** A turn's question does not take the keys from an open screen. */
  get #open(): OpenQuestion | undefined {
    const { current } = this.#asking;
    if (current?.id !== undefined && this.#composer.overlay?.coversQuestion) return undefined;
    return this.#screens.top && current?.card.question.stopsTurn ? undefined : current;
  }

  /** False when the bytes are to be read as keys. */
  takeRaw(bytes: string): boolean {
    this.shared.attention.touchedAt = Date.now();
    const screen = this.#open ? undefined : this.#screens.top;
    if (!screen?.takeRaw) return false;
    this.#screens.note = undefined;
    screen.takeRaw(bytes);
    return true;
  }

  /** Something on screen moves by itself. */
  get isAnimated(): boolean {
    return this.#activity.isBusy && !this.#open && !this.#screens.top;
  }

  /** Until `leave`, or until the session is closed. */
  async follow(): Promise<void> {
    const { signal } = this.#leaving;
    let isArriving = !this.isFirst;
    for await (const event of this.seat.session.events(signal)) {
      const loading = event.type === 'opened' ? this.#onOpened(event) : this.#transcript.prepare(event);
      if (loading) await loading;
      if (event.type === 'returned') this.#composer.draft.restore(event.texts);
      if (signal.aborted) continue;
      if (isArriving) this.#asking.guard();
      isArriving = false;
      if (event.type === 'open_beside') this.client.sessions.show(event.handle);
      else this.#apply(event);
      this.host.redraw(STREAMING_EVENTS.has(event.type) ? 'soon' : undefined);
    }
  }

  /** The session goes on, and its question stays open. */
  leave(): void {
    this.#leaving.abort();
    this.#asking.dismissOwn();
    this.#composer.overlay?.dispose?.();
    this.#composer.overlay = undefined;
    for (let screen = this.#screens.top; screen; screen = this.#screens.top) this.#screens.close(screen);
  }

  press(press: Press): void {
    this.#queue.take(press);
  }

  #route(press: Press): void {
    if (this.shared.repl !== this) return void this.shared.repl.press(press);
    const name = keyName(press);
    this.#usesInputMethod ||= 'text' in press && COMPOSED_TEXT.test(press.text.slice(0, 20));
    const screen = this.#screens.top;
    this.#guardUncovered();
    this.#screens.note = undefined;
    if (name === 'ctrl+l' && !screen) this.host.clearScreen();
    else if (name === 'ctrl+z') this.host.suspend();
    else if (name === 'ctrl+o' && this.#open?.card.question.stopsTurn) this.#controls.runKey(name);
    else if (name === SWITCH_KEY && this.#open?.id !== undefined && !screen) this.#controls.runKey(name);
    else if (this.#open) this.#asking.press(press, (typed) => screen ?? this.#composer.pressInDraft(typed));
    else if (screen) screen.press(press);
    else this.#controls.press(press);
    this.#guardUncovered();
    this.host.redraw();
  }

  /** An overlay may close on a key or by itself. The keys that follow were not meant for the question beneath it. */
  #guardUncovered(): void {
    const { overlay } = this.#composer;
    if (this.#wasCovered && !overlay && this.#asking.current) this.#asking.guard();
    this.#wasCovered = overlay?.coversQuestion ?? false;
  }

  /** Moves finished lines to `scrollback`. */
  catchUp(): void {
    this.#transcript.catchUp();
  }

  /** What an open screen shows. */
  page(): Page | undefined {
    const { columns: width, rows: height } = this.host.terminal;
    if (!this.#screens.top) return undefined;
    if (this.#open) return this.#screens.page(width, height, this.#questionPanel(this.#open, width, height - 1));
    return this.#screens.page(width, height, { rows: this.#asking.current ? [theme.warning(WAITING_HINT)] : [] });
  }

  /** The live region. It is always shorter than the window, since a taller one could not be erased. */
  frame(): Frame {
    this.#guardUncovered();
    const { columns: width, rows: height } = this.host.terminal;
    const maxRows = Math.max(1, height - 2);
    const isParked = isMultiplexed && this.isAnimated && !this.#composer.overlay && !this.#usesInputMethod;
    const input = this.#open
      ? this.#questionPanel(this.#open, width, maxRows)
      : this.#composerPanel(width, maxRows, isParked);
    const activity = this.#asking.current ? [] : this.#activity.rows(width);
    const isQuestion = this.#open !== undefined;
    const unfinished = isQuestion ? [] : this.#transcript.liveRows(spinner());
    const { scrollback } = this.shared;
    return layOutFrame({ scrollback, unfinished, activity, input, isQuestion, isParked }, width, maxRows);
  }

  #composerPanel(width: number, maxRows: number, isParked: boolean): Panel {
    const { hint } = this.#controls;
    const footer = this.status
      ? [
          ...footerRows(this.status, width),
          ...goalRows(this.status, this.#activity.isInTurn, width),
          ...othersRows(this.shared.sessions, width),
        ]
      : [];
    const below = hint ? [truncate(hint, width)] : footer;
    const isPlanning = this.status?.mode.plan ?? false;
    return this.#composer.view(
      width,
      maxRows,
      { isPlanning, isInTurn: this.#activity.isInTurn, drawsCaret: isParked },
      below,
    );
  }

  #questionPanel({ card, id, isBodyPrinted }: OpenQuestion, width: number, maxRows: number): Panel {
    const { body } = card.question;
    const panel = card.view(
      body && !isBodyPrinted ? this.#transcript.rowsOf(body, width - 2) : [],
      width,
      maxRows,
      this.#asking.isArmed || id === undefined,
    );
    const draft = oneLine(this.#composer.draft.text, width);
    if (draft && !this.#screens.top)
      panel.rows.push(theme.faint(truncate(`  Your draft is kept: ${printable(draft)}`, width)));
    if (id !== undefined && !this.#screens.top) panel.rows.push(...othersRows(this.shared.sessions, width));
    return panel;
  }

  async #onOpened({
    commands,
    instructionFiles,
    history,
    status,
  }: Extract<SessionEvent, { type: 'opened' }>): Promise<void> {
    const transcript = this.#transcript;
    await this.shared.appearance.refresh();
    if (history.length > 0 && this.isFirst) await this.shared.appearance.answered();
    if (this.#leaving.signal.aborted) return;
    if (this.status && this.status.cwd !== status.cwd) this.seat.history.forget();
    if (!this.status && this.isFirst) transcript.printBlock(bannerRows(instructionFiles, this.host.terminal.columns));
    else if (!this.status) transcript.printBlock(arrivalRows(status, this.host.terminal.columns), true);
    else if (history.length === 0) transcript.notice('info', `New session in ${status.cwd}`);
    this.#setCommands(commands);
    // Whatever is under way is told again after this event.
    transcript.dropUnlogged();
    this.#asking.closeEngines();
    for (const event of this.status || this.isFirst ? history : recentOf(history)) {
      await transcript.prepare(event);
      if (!this.#leaving.signal.aborted) transcript.apply(event);
    }
  }

  #setCommands(commands: CommandInfo[]): void {
    this.#composer.commands = grouped([HELP, ...commands, ...OWN_COMMANDS, QUIT]).flatMap((group) => group.commands);
  }

  #apply(event: SessionEvent): void {
    if (event.type === 'commands') this.#setCommands(event.commands);
    this.#transcript.apply(event);
    this.#activity.apply(event);
    this.shared.attention.apply(event);
    if (event.type === 'status' || event.type === 'notice' || event.type === 'question')
      void this.shared.appearance.refresh();
    if (event.type === 'opened' || event.type === 'status') this.status = event.status;
    else if (event.type === 'terminal')
      this.client.attempt(async () =>
        (await import('./screens/terminal/live-screen.ts')).showTerminal(this.client, event),
      );
    else if (event.type === 'question') this.#ask(event.id, event.question);
    else if (event.type === 'question_choices') this.#asking.current?.card.complete(event.choices);
    else if (event.type === 'question_closed') this.#asking.close(event.id);
    else if (event.type === 'notice' && this.#screens.top) this.#screens.note = event;
  }

  #ask(id: number, question: Question): void {
    const open = this.#asking.open(question, id, (answer) => {
      const long = question.choices.find((choice) => choice.id === answer?.choice && choice.input?.fileName);
      if (long)
        this.client.attempt(async () =>
          (await import('./input/answer-in-editor.ts')).answerInEditor(this.client, id, long),
        );
      else this.seat.session.send(!answer && question.stopsTurn ? { type: 'cancel' } : { type: 'answer', id, answer });
    });
    const { columns, rows } = this.host.terminal;
    if (question.body && this.#questionPanel(open, columns, Number.POSITIVE_INFINITY).rows.length > rows - 4) {
      this.#transcript.printPreview(question.title, question.body);
      open.isBodyPrinted = true;
    }
    if (!question.searchable && open.card.view([], columns, rows - 2, true).isCut)
      this.#transcript.printBlock(open.card.smallPrint(columns));
  }

  #createClient(): Client {
    const { host } = this;
    const { session } = this.seat;
    const redrawing =
      <Args extends unknown[]>(action: (...args: Args) => void) =>
      (...args: Args): void => {
        action(...args);
        host.redraw();
      };
    const notify = redrawing((level: NoticeLevel, text: string) => {
      if (this.#screens.top) this.#screens.note = { level, text };
      else this.#transcript.notice(level, text);
    });
    return {
      session,
      sessions: this.shared.sessions,
      appearance: this.shared.appearance,
      status: () => this.status,
      unlogged: () => this.#transcript.unlogged,
      composer: this.#composer,
      commands: () => this.#composer.commands,
      submit: redrawing((text) => this.#controls.send('steer', text)),
      insert: redrawing((text) => this.#composer.pressInDraft({ text, paste: 'start' })),
      show: redrawing((screen) => this.#screens.show(screen)),
      close: redrawing((screen) => {
        this.#screens.close(screen);
        if (this.#open) this.#asking.rearm();
      }),
      redraw: (when) => host.redraw(when),
      notify,
      attempt: (work) =>
        void (async () => work())().then(
          () => host.redraw(),
          (error) => notify('error', messageOf(error)),
        ),
      ask: (question) => new Promise(redrawing((resolve) => this.#asking.open(question, undefined, resolve))),
      handOver: (run) => host.handOver(run),
      signal: (sequence) => host.signal(sequence),
      highlighter: () => this.#transcript.highlighter(),
      openVoice: this.shared.openVoice,
    };
  }
}
