import type { Question } from '../../core/question.ts';
import type { CommandInfo, Session, SessionEvent, Status } from '../../core/session.ts';
import { oneLine } from '../../core/text.ts';
import { Composer, type Panel, type PromptHistory } from './input/composer.ts';
import { PasteDetector, type Press } from './input/keys.ts';
import { QuestionCard } from './input/question-card.ts';
import { printable, truncate } from './terminal/layout.ts';
import { isMultiplexed } from './terminal/output.ts';
import { theme } from './terminal/theme.ts';
import { Activity, spinner } from './view/activity.ts';
import { bannerRows, footerRows, helpDisplay } from './view/chrome.ts';
import { Scrollback } from './view/scrollback.ts';
import { Transcript } from './view/transcript.ts';

export interface ReplHost {
  terminal: { columns: number; rows: number };
  history: PromptHistory;
  /** Asks for a frame: at once, or with `soon` at the pace of a stream. */
  redraw(when?: 'soon'): void;
  clearScreen(): void;
  suspend(): void;
  quit(): void;
}

/** The live region. From `inputRow` on, it is the composer or a question. */
export interface Frame extends Panel {
  inputRow: number;
  /** The caret is drawn, and the cursor hidden in the first row, from where any resize is erased exactly. */
  isParked: boolean;
}

const OWN_COMMANDS: CommandInfo[] = [
  { name: 'help', description: 'Show the commands and keys' },
  { name: 'quit', aliases: ['exit'], description: 'Leave Oxbow' },
];
const STREAMING_EVENTS = new Set([
  'text',
  'thinking',
  'calling',
  'call_output',
  'call_start',
  'call_end',
  'progress',
  'status',
  'step_end',
]);
const COMPOSER_ROWS = 10;
const TAIL_ROWS = 8;
/** Text that comes from an input method, which needs the real cursor at the caret. */
const COMPOSED_TEXT = /[\u1100-\u11ff\u2e80-\ud7ff]/;
const SECOND_PRESS_MS = 2000;
const SECOND_PRESS_HINTS = {
  'ctrl+c': theme.warning('  Press ctrl+c again to quit'),
  esc: theme.faint('  Press esc again to go back to a turn'),
};
/** A question that opens by itself takes no answer for this long, */
const ARM_MS = 250;
/** nor until the user has stopped typing for this long. */
const TYPING_PAUSE_MS = 800;

/** The REPL's state: it turns keys into ops, and events into lines and frames. */
export class Repl {
  readonly scrollback: Scrollback;
  readonly keys = new PasteDetector((press) => this.press(press));
  status?: Status;
  readonly #transcript: Transcript;
  readonly #activity = new Activity();
  readonly #composer: Composer;
  #open?: { card: QuestionCard; isBodyPrinted: boolean };
  #arming?: NodeJS.Timeout;
  /** The key whose second press is waited for. */
  #awaited?: { key: keyof typeof SECOND_PRESS_HINTS; timer: NodeJS.Timeout };
  #typedAt = 0;
  #usesInputMethod = false;

  constructor(
    private readonly session: Session,
    private readonly host: ReplHost,
  ) {
    this.scrollback = new Scrollback(host.terminal, () => host.redraw('soon'));
    this.#transcript = new Transcript(this.scrollback);
    this.#composer = new Composer(host.history);
  }

  /** Something on screen moves by itself. */
  get isAnimated(): boolean {
    return this.#activity.isBusy && !this.#open;
  }

  async follow(): Promise<void> {
    for await (const event of this.session.events()) {
      const loading = event.type === 'opened' ? this.#onOpened(event) : this.#transcript.prepare(event);
      if (loading) await loading;
      this.#apply(event);
      this.host.redraw(STREAMING_EVENTS.has(event.type) ? 'soon' : undefined);
    }
  }

  press(press: Press): void {
    const name = 'name' in press ? press.name : '';
    this.#usesInputMethod ||= 'text' in press && COMPOSED_TEXT.test(press.text.slice(0, 20));
    if (name === 'ctrl+l') this.host.clearScreen();
    else if (name === 'ctrl+z') this.host.suspend();
    else if (!this.#open) this.#pressInComposer(press, name);
    else if (!this.#arming || name === 'esc' || name === 'ctrl+c') this.#open.card.press(press);
    else if (Date.now() - this.#typedAt < TYPING_PAUSE_MS || ('text' in press && press.text.length > 1)) {
      this.#composer.press(press);
      this.#typedAt = Date.now();
      this.#armAfter(TYPING_PAUSE_MS);
    }
    this.host.redraw();
  }

  /** Prints whatever is unfinished, for the way out. */
  finish(): void {
    this.#transcript.printBlock(
      this.status?.isStored ? [`${theme.faint('Resume with')} oxbow -r ${this.status.sessionId}`] : [],
    );
  }

  /** Moves finished lines to `scrollback`. */
  catchUp(): void {
    this.#transcript.catchUp();
  }

  /** The live region. It is always shorter than the window, since a taller one could not be erased. */
  frame(): Frame {
    const { columns: width, rows: height } = this.host.terminal;
    const maxRows = Math.max(1, height - 2);
    const isParked = isMultiplexed && this.isAnimated && !this.#usesInputMethod;
    const input = this.#open
      ? this.#questionPanel(this.#open, width, maxRows)
      : this.#composerPanel(width, maxRows, isParked);
    const activity = this.#open ? [] : this.#activity.rows(width);
    const room = Math.max(0, Math.min(TAIL_ROWS, maxRows - input.rows.length - activity.length - 1));
    const live =
      this.#open || room === 0
        ? []
        : [...this.scrollback.waitingRows(room), ...this.#transcript.liveRows(spinner())].slice(-room);
    const gap = (live.length > 0 ? live.at(-1) === '' : this.scrollback.endsInGap) ? [] : [''];
    const rows = [...live, ...gap, ...activity, ...input.rows];
    const inputRow = rows.length - input.rows.length;
    const y = inputRow + input.caret.y;
    const first = Math.max(0, Math.min(rows.length - maxRows, y));
    return {
      rows: rows.slice(first, first + maxRows),
      caret: isParked ? { x: 0, y: 0 } : { x: input.caret.x, y: y - first },
      isParked,
      inputRow: Math.max(0, inputRow - first),
    };
  }

  #composerPanel(width: number, maxRows: number, isParked: boolean): Panel {
    const isPlanning = this.status?.mode.plan;
    const idleHint = isPlanning ? 'What should Oxbow plan?' : 'Ask for a change, or / for commands';
    const placeholder = this.#activity.isInTurn ? 'Enter steers this turn, tab queues for after it' : idleHint;
    const textRows = Math.max(1, Math.min(COMPOSER_ROWS, maxRows - 8));
    const panel = this.#composer.view(width, textRows, placeholder, {
      border: isPlanning ? theme.plan : theme.faint,
      drawsCaret: isParked,
    });
    let below = this.#composer.menuRows(width, Math.max(1, maxRows - 6));
    if (this.#awaited) below = [truncate(SECOND_PRESS_HINTS[this.#awaited.key], width)];
    else if (below.length === 0 && this.status) below = footerRows(this.status, width);
    return { ...panel, rows: [...panel.rows, ...below] };
  }

  #questionPanel(
    { card, isBodyPrinted }: { card: QuestionCard; isBodyPrinted: boolean },
    width: number,
    maxRows: number,
  ): Panel {
    const { body } = card.question;
    const panel = card.view(
      body && !isBodyPrinted ? this.#transcript.rowsOf(body, width - 2) : [],
      width,
      maxRows,
      !this.#arming,
    );
    const draft = oneLine(this.#composer.editor.text, width);
    if (draft) panel.rows.push(theme.faint(truncate(`  Your draft is kept: ${printable(draft)}`, width)));
    return panel;
  }

  async #onOpened({
    commands,
    instructionFiles,
    history,
    status,
  }: Extract<SessionEvent, { type: 'opened' }>): Promise<void> {
    const transcript = this.#transcript;
    if (!this.status) transcript.printBlock(bannerRows(instructionFiles, this.host.terminal.columns));
    else if (history.length === 0) transcript.notice('info', `New session in ${status.cwd}`);
    this.#composer.commands = [OWN_COMMANDS[0] as CommandInfo, ...commands, ...OWN_COMMANDS.slice(1)];
    for (const event of history) {
      await transcript.prepare(event);
      transcript.apply(event);
    }
  }

  #apply(event: SessionEvent): void {
    this.#transcript.apply(event);
    this.#activity.apply(event);
    if (event.type === 'opened' || event.type === 'status') this.status = event.status;
    else if (event.type === 'returned') this.#composer.restore(event.texts);
    else if (event.type === 'question') this.#ask(event.id, event.question);
    else if (event.type === 'question_choices') this.#open?.card.complete(event.choices);
    else if (event.type === 'question_closed') this.#open = undefined;
  }

  #ask(id: number, question: Question): void {
    const card = new QuestionCard(question, (answer) => {
      const stopsTurn = !answer && question.stopsTurn;
      this.#open = undefined;
      this.session.send(stopsTurn ? { type: 'cancel' } : { type: 'answer', id, answer });
    });
    this.#open = { card, isBodyPrinted: false };
    const { columns, rows } = this.host.terminal;
    if (question.body && this.#questionPanel(this.#open, columns, Number.POSITIVE_INFINITY).rows.length > rows - 4) {
      this.#transcript.printPreview(question.title, question.body);
      this.#open.isBodyPrinted = true;
    }
    if (!question.searchable && card.view([], columns, rows - 2, true).isCut)
      this.#transcript.printBlock(card.smallPrint(columns));
    const isTyping = Date.now() - this.#typedAt < TYPING_PAUSE_MS;
    if (isTyping || question.stopsTurn || question.warning) this.#armAfter(isTyping ? TYPING_PAUSE_MS : ARM_MS);
  }

  #armAfter(delayMs: number): void {
    clearTimeout(this.#arming);
    this.#arming = setTimeout(() => {
      this.#arming = undefined;
      this.host.redraw();
    }, delayMs);
  }

  #pressInComposer(press: Press, name: string): void {
    const isSecond = this.#awaited?.key === name;
    clearTimeout(this.#awaited?.timer);
    this.#awaited = undefined;
    const isEmpty = this.#composer.editor.text === '';
    if (name === 'ctrl+d' && isEmpty) this.host.quit();
    else if (this.#composer.press(press)) this.#typedAt = Date.now();
    else if (name === 'enter') this.#submit('steer');
    else if (name === 'tab' && this.#activity.isInTurn) this.#submit('prompt');
    else if (name === 'shift+tab')
      this.session.send({ type: 'command', line: this.status?.mode.plan ? '/act' : '/plan' });
    else if (name === 'esc') this.#escape(isEmpty, isSecond);
    else if (name === 'ctrl+c') this.#interrupt(isEmpty, isSecond);
  }

  #escape(isDraftEmpty: boolean, isSecond: boolean): void {
    const isIdle = isDraftEmpty && !this.#activity.isInterruptible;
    this.session.send(isIdle && isSecond ? { type: 'command', line: '/rewind' } : { type: 'cancel' });
    if (isIdle && !isSecond) this.#awaitSecond('esc');
  }

  #awaitSecond(key: keyof typeof SECOND_PRESS_HINTS): void {
    const timer = setTimeout(() => {
      this.#awaited = undefined;
      this.host.redraw();
    }, SECOND_PRESS_MS);
    this.#awaited = { key, timer };
  }

  #interrupt(isDraftEmpty: boolean, isSecond: boolean): void {
    if (isSecond) this.host.quit();
    else if (!isDraftEmpty) this.#composer.take();
    else {
      this.session.send({ type: 'cancel' });
      this.#awaitSecond('ctrl+c');
    }
  }

  #submit(type: 'steer' | 'prompt'): void {
    const text = this.#composer.take();
    this.#typedAt = 0;
    // A message may start with a path, such as /etc/hosts.
    const name = /^\/([\w-]+)(\s|$)/.exec(text)?.[1]?.toLowerCase();
    if (name) this.#transcript.printCommand(text);
    if (name === 'quit' || name === 'exit') this.host.quit();
    else if (name === 'help')
      this.#transcript.apply({ type: 'display', display: helpDisplay(this.#composer.commands) });
    else if (name) this.session.send({ type: 'command', line: text });
    else if (text) this.session.send({ type, text });
  }
}
