import { Channel } from '../core/channel.ts';
import type { SessionEvent } from '../core/session.ts';

type Event<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;

/** The log does not hold these, so they wait for the next reader. */
const UNLOGGED = new Set<SessionEvent['type']>(['notice', 'display', 'returned']);
const MAX_MISSED = 100;

/** Hands a session's events to any number of readers, and knows what a reader that comes late has missed. */
export class Audience {
  isInTurn = false;
  isUnseen = false;
  /** The work that ended unseen has failed. */
  hasFailed = false;
  question?: Event<'question'>;
  readonly #readers = new Set<Channel<SessionEvent>>();
  /** It gets every event, however late it comes. */
  #first?: Channel<SessionEvent> = new Channel();
  #opened?: Event<'opened'>;
  #reply: Event<'text' | 'thinking'>[] = [];
  readonly #calls = new Map<string, Event<'call_start'>>();
  readonly #subagents = new Map<string, Event<'subagent'>>();
  #pending?: Event<'pending'>;
  #progress?: Event<'progress'>;
  #missed: SessionEvent[] = [];
  #turnStartedAt = 0;
  #isClosed = false;

  constructor(
    private readonly present: () => Pick<Event<'opened'>, 'status' | 'history'>,
    private readonly onSeen?: () => void,
  ) {}

  /** With a turn, a command of the user's or anything else that they wait for. */
  get isWorking(): boolean {
    return (
      this.isInTurn || this.#calls.size > 0 || (this.#progress !== undefined && !this.#progress.progress?.isBackground)
    );
  }

  emit(event: SessionEvent): void {
    const { isWorking } = this;
    this.#note(event);
    this.#first?.push(event);
    for (const reader of this.#readers) reader.push(event);
    if (this.#first || this.#readers.size > 0) return;
    if (event.type === 'turn_end' || (isWorking && !this.isWorking)) this.isUnseen = true;
    if (event.type === 'turn_end') this.hasFailed = event.outcome === 'failed';
    if (UNLOGGED.has(event.type)) this.#missed = [...this.#missed.slice(1 - MAX_MISSED), event];
  }

  join(signal?: AbortSignal): AsyncIterable<SessionEvent> {
    const reader = this.#first ?? new Channel<SessionEvent>();
    if (!this.#first && !this.#isClosed) for (const event of this.#catchUp()) reader.push(event);
    this.#first = undefined;
    const wasUnseen = this.isUnseen;
    this.isUnseen = this.hasFailed = false;
    if (wasUnseen) this.onSeen?.();
    this.#readers.add(reader);
    if (this.#isClosed || signal?.aborted) this.#leave(reader);
    else signal?.addEventListener('abort', () => this.#leave(reader));
    return reader;
  }

  close(): void {
    this.#isClosed = true;
    for (const reader of this.#readers) this.#leave(reader);
  }

  #leave(reader: Channel<SessionEvent>): void {
    this.#readers.delete(reader);
    reader.close();
  }

  #catchUp(): SessionEvent[] {
    const elapsedMs = Date.now() - this.#turnStartedAt;
    const turn = this.isInTurn ? [{ type: 'turn_start', elapsedMs } as const, ...this.#reply] : [];
    const open = [...this.#calls.values(), ...this.#subagents.values(), this.#pending, this.#progress, this.question];
    const opened = this.#opened ? [{ ...this.#opened, ...this.present() }] : [];
    const logged = new Set(opened[0]?.history.map((event) => event.type === 'notice' && event.text));
    const missed = this.#missed.splice(0).filter((event) => event.type !== 'notice' || !logged.has(event.text));
    return [...opened, ...missed, ...turn, ...open.filter((event) => event !== undefined)];
  }

  #note(event: SessionEvent): void {
    switch (event.type) {
      case 'opened':
        this.#opened = { ...event, history: [] };
        break;
      case 'commands':
        this.#opened &&= { ...this.#opened, commands: event.commands };
        break;
      case 'text':
      case 'thinking': {
        const before = this.#reply.at(-1)?.type === event.type ? this.#reply.pop() : undefined;
        this.#reply.push(before ? { ...event, text: before.text + event.text } : event);
        break;
      }
      case 'turn_start':
      case 'turn_end':
        this.isInTurn = event.type === 'turn_start';
        this.#turnStartedAt = Date.now();
        this.#reply = [];
        break;
      case 'step_end':
      case 'retract':
      case 'retry':
        this.#reply = [];
        break;
      case 'call_start':
        this.#calls.set(event.id, event);
        break;
      case 'subagent':
        if (this.#calls.has(event.id)) this.#subagents.set(event.id, { ...event, call: undefined });
        break;
      case 'call_end':
        this.#subagents.delete(event.id);
        this.#calls.delete(event.id);
        break;
      case 'pending':
        this.#pending = event.messages.length > 0 ? event : undefined;
        break;
      case 'progress':
        this.#progress = event.progress && event;
        break;
      case 'question':
        this.question = event;
        break;
      case 'question_choices':
        this.question &&= {
          ...this.question,
          question: { ...this.question.question, choices: event.choices, isPartial: false },
        };
        break;
      case 'question_closed':
        this.question = undefined;
    }
  }
}
