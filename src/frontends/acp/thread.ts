import { setImmediate as nextRound } from 'node:timers/promises';
import {
  type ContentBlock,
  type LoadSessionResponse,
  RequestError,
  type SessionConfigOption,
  type SessionUpdate,
  type StopReason,
} from '@agentclientprotocol/sdk';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import type { Question } from '../../core/question.ts';
import type { CommandInfo, Op, Session, SessionEvent, Status } from '../../core/session.ts';
import { availableCommands, helpText, opFor } from './commands.ts';
import { controlsOf, modeIdOf, modesOf, setControl } from './controls.ts';
import type { Editor } from './editor.ts';
import { Narrator } from './narrator.ts';
import { saidOf } from './prompt.ts';
import { ask } from './questions.ts';
import { replay } from './replay.ts';

type Event<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

export interface SettlingSession extends Session {
  /** Until the commands that were sent have ended, and the messages have reached a turn. */
  settled(): Promise<void>;
}

interface RunningPrompt {
  signal: AbortSignal;
  end?: Event<'turn_end'>;
}

const STOP_REASONS = { steps: 'max_turn_requests', output: 'max_tokens' } as const;

/** One session, as the editor knows it. */
export class Thread {
  readonly #narrator: Narrator;
  #status: Status;
  #commands: CommandInfo[];
  #history: SessionEvent[];
  /** Events that wait until the editor has been told of the session. */
  #early?: SessionEvent[] = [];
  #lastSent: Promise<void> = Promise.resolve();
  #lastPrompt: Promise<unknown> = Promise.resolve();
  /** A cancel aborts it, and with it every prompt that has come so far. */
  #prompts = new AbortController();
  #running?: RunningPrompt;
  #question?: AbortController;
  #isInTurn = false;
  #onTurnEnd?: () => void;

  /** `id` is the editor's name for it, which stays when the session goes on in a copy. */
  static async open(session: SettlingSession, editor: Editor, id?: string): Promise<Thread> {
    const events = session.events()[Symbol.asyncIterator]();
    const notices: Event<'notice'>[] = [];
    for (let next = await events.next(); !next.done; next = await events.next()) {
      if (next.value.type === 'notice') notices.push(next.value);
      if (next.value.type !== 'opened') continue;
      const thread = new Thread(id ?? next.value.status.sessionId, session, editor, next.value);
      thread.#early = notices;
      void thread.#follow(events);
      return thread;
    }
    throw new ExpectedError(notices.at(-1)?.text ?? 'The session could not be opened.');
  }

  private constructor(
    readonly id: string,
    private readonly session: SettlingSession,
    private readonly editor: Editor,
    opened: Event<'opened'>,
  ) {
    this.#status = opened.status;
    this.#commands = opened.commands;
    this.#history = opened.history;
    this.#narrator = new Narrator(editor, (update) => this.#send(update));
  }

  async describe(): Promise<LoadSessionResponse> {
    const setup = await this.session.service('setup');
    return { modes: modesOf(this.#status), configOptions: await controlsOf(this.#status, setup) };
  }

  async replay(): Promise<void> {
    const transcript = await this.session.service('transcript');
    await replay(transcript, this.#history.splice(0), this.#narrator, () => this.#lastSent);
  }

  /** To be called once the editor knows of the session. */
  begin(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    this.#tellCommands();
    this.#tellStatus();
    for (const event of early) this.#tell(event);
  }

  async setControl(id: string, value: string): Promise<SessionConfigOption[]> {
    const setup = await this.session.service('setup');
    await setControl(setup, id, value);
    // Its `status` event is on its way.
    await nextRound();
    return controlsOf(this.#status, setup);
  }

  /** It waits for the prompts before it. `request` aborts when the editor takes this one back. */
  prompt(blocks: ContentBlock[], request: AbortSignal): Promise<StopReason> {
    const signal = AbortSignal.any([this.#prompts.signal, request]);
    const result = this.#lastPrompt.then(async () => {
      if (signal.aborted) return 'cancelled';
      const interrupt = (): void => this.session.send({ type: 'cancel' });
      signal.addEventListener('abort', interrupt);
      try {
        return await this.#run(blocks, signal);
      } finally {
        signal.removeEventListener('abort', interrupt);
        this.#running = undefined;
      }
    });
    this.#lastPrompt = result.catch(() => {});
    return result;
  }

  /** Settles when its prompts have ended. */
  async cancel(): Promise<void> {
    this.#prompts.abort();
    this.#prompts = new AbortController();
    await this.#lastPrompt;
  }

  async #run(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    if (this.#early) this.begin();
    const running: RunningPrompt = { signal };
    this.#running = running;
    this.#narrator.startPrompt();
    const said = saidOf(blocks, this.editor.cwd);
    await (await this.session.service('setup')).settleTrust();
    const op = opFor(said, this.#commands);
    if (op === 'help') this.#narrator.say(helpText(this.#commands));
    else {
      if (op.type === 'prompt' && !signal.aborted) await this.ensureModel();
      if (!signal.aborted) await this.#perform(op);
    }
    const { outcome, error, limit } = running.end ?? {};
    if (signal.aborted || outcome === 'cancelled') return 'cancelled';
    if (limit) return STOP_REASONS[limit];
    if (error) throw new ExpectedError(error);
    return 'end_turn';
  }

  async ensureModel(): Promise<void> {
    try {
      await (await this.session.service('setup')).ensureModel();
    } catch (error) {
      if (!(error instanceof ExpectedError)) throw error;
      const advice = 'Run `oxbow` in a terminal to choose a model, and try again.';
      throw new RequestError(RequestError.authRequired().code, `${error.message}\n${advice}`);
    }
  }

  /** Settles when `op` has ended, with any turn that it started. */
  async #perform(op: Op): Promise<void> {
    this.session.send(op);
    await this.session.settled();
    // Its events are on their way.
    await nextRound();
    while (this.#isInTurn) {
      await new Promise<void>((resolve) => {
        this.#onTurnEnd = resolve;
      });
      await nextRound();
    }
  }

  async #follow(events: AsyncIterator<SessionEvent>): Promise<void> {
    for (let next = await events.next(); !next.done; next = await events.next()) this.#take(next.value);
    this.#isInTurn = false;
    this.#onTurnEnd?.();
  }

  #take(event: SessionEvent): void {
    const before = this.#status;
    if (event.type === 'opened' || event.type === 'status') this.#status = event.status;
    if (event.type === 'opened' || event.type === 'commands') this.#commands = event.commands;
    if (this.#early) this.#early.push(event);
    else this.#tell(event, before);
  }

  #tell(event: SessionEvent, before = this.#status): void {
    this.#narrator.tell(event);
    if (event.type === 'opened' || event.type === 'commands') this.#tellCommands();
    if (before !== this.#status) this.#tellStatus(before);
    switch (event.type) {
      case 'turn_start':
        this.#isInTurn = true;
        // The cancel came while there was no turn yet to stop.
        if (this.#running?.signal.aborted) this.session.send({ type: 'cancel' });
        break;
      case 'turn_end':
        this.#isInTurn = false;
        if (this.#running) this.#running.end = event;
        this.#onTurnEnd?.();
        break;
      case 'question':
        void this.#ask(event.id, event.question);
        break;
      case 'question_closed':
        this.#question?.abort();
    }
  }

  async #ask(id: number, question: Question): Promise<void> {
    if (this.#running?.signal.aborted) return this.session.send({ type: 'cancel' });
    this.#question = new AbortController();
    const { signal } = this.#question;
    const narrator = this.#narrator;
    const answer = await ask(question, { sessionId: this.id, editor: this.editor, narrator, signal }).catch((error) => {
      if (!signal.aborted)
        narrator.notice('error', `The editor could not ask “${question.title}”: ${messageOf(error)}`);
      return undefined;
    });
    if (signal.aborted) return;
    this.session.send(!answer && question.stopsTurn ? { type: 'cancel' } : { type: 'answer', id, answer });
  }

  #tellCommands(): void {
    this.#send({ sessionUpdate: 'available_commands_update', availableCommands: availableCommands(this.#commands) });
  }

  /** Tells what has changed since `before`, or without it what opening the session did not tell. */
  #tellStatus(before?: Status): void {
    const { sessionId, title, mode, model, effort, contextTokens: used, contextWindow: size } = this.#status;
    if (title && title !== before?.title) this.#send({ sessionUpdate: 'session_info_update', title });
    if (size && (used !== before?.contextTokens || size !== before.contextWindow))
      this.#send({ sessionUpdate: 'usage_update', used: Math.round(used), size });
    if (!before) return;
    if (sessionId !== before.sessionId) this.#narrator.notice('info', `This thread goes on in session ${sessionId}.`);
    const isNewMode = modeIdOf(mode) !== modeIdOf(before.mode);
    if (isNewMode) this.#send({ sessionUpdate: 'current_mode_update', currentModeId: modeIdOf(mode) });
    if (isNewMode || model !== before.model || effort !== before.effort) {
      this.describe().then(
        ({ configOptions }) =>
          this.#send({ sessionUpdate: 'config_option_update', configOptions: configOptions ?? [] }),
        (error) => this.#narrator.notice('error', messageOf(error)),
      );
    }
  }

  #send(update: SessionUpdate): void {
    // It fails only once the editor has gone.
    this.#lastSent = this.editor.client.notify('session/update', { sessionId: this.id, update }).catch(() => {});
  }
}
