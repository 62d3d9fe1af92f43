import type { Reduction } from '../core/context-use.ts';
import type { Attached, TurnInfo } from '../core/feature.ts';
import type { StandingGoal } from '../core/goal.ts';
import type { Json } from '../core/json.ts';
import { type CallPart, callsOf, type Message } from '../core/message.ts';
import { keepEnds, oneLine } from '../core/text.ts';
import type { Facts } from '../core/tool.ts';
import type { AgentLink, Entry, MessageEntry, ReduceEntry, Setup } from './record.ts';
import { reduced } from './reduce.ts';
import { outlivesRewind } from './rewind.ts';
import { addSpending, type Total } from './spending.ts';

export const LOST_RESULT =
  'Oxbow stopped before this call had a result. It may or may not have run: check before repeating it.';
const LOST_START = 'The start of this session was lost.';
const TURN_TITLE_CHARS = 200;
/** Of the user's words that compactions have dropped, more than any digest can hold stay whole, newest first. */
const WHOLE_WORDS_CHARS = 1_000_000;
const OLD_WORDS_CHARS = 1000;
const DROPPED: Message = { role: 'user', text: '' };

/** Something that the user typed, and the message that brought it to the model. */
export interface UsersWords {
  text: string;
  message: Message;
  startsTurn: boolean;
}

/** A context as data that a structured clone can copy. */
export interface SavedContext {
  fields: object;
  facts: Map<string, Json>;
  factsOfMessages: (Facts | undefined)[];
  callIds: Set<string>;
  unanswered: CallPart[];
  oldWords: { dropped: number; shortened: number; wholeChars: number };
}

/** What a session's entries add up to. Its messages make a valid request even where entries were lost. */
export class Context {
  setup?: Setup;
  model?: string;
  /** `model` has replied since it was chosen. */
  hasReplied = false;
  plan = false;
  /** The latest, also once it has ended. */
  goal?: StandingGoal;
  /** The latest of each other agent. */
  readonly agents = new Map<string, AgentLink>();
  messages: Message[] = [];
  /** The size of the last request and its reply. */
  tokens = 0;
  /** The last request as the server counted it, until the messages before its end change. */
  counted?: { model: string; messageCount: number; tokens: number };
  /** With only the start of each prompt. */
  turns: TurnInfo[] = [];
  /** All of them, also those whose messages a compaction has dropped. */
  usersWords: UsersWords[] = [];
  /** The model has replied since the last of them. */
  hasAnswered = false;
  readonly pins = new Map<string, string>();
  /** The latest that a model wrote. */
  summary = '';
  readonly reductions: Reduction[] = [];
  /** A rewind takes nothing off. */
  readonly spending: Total[] = [];
  /** They wait for the next message. */
  notes: string[] = [];
  /** They wait for the user's next message. */
  attached: Attached[] = [];
  /** The latest call that was denied, unless it has run since, and how many turns there were then. */
  denied?: { call: CallPart; turns: number; isApart?: boolean };
  #facts = new Map<string, Json>();
  readonly #factsByMessage = new WeakMap<Message, Facts>();
  readonly #withUsersWords = new WeakSet<Message>();
  #callIds = new Set<string>();
  #unanswered: CallPart[] = [];
  /** How many of `usersWords` are out of the messages, how many of those are shortened, and the size of the others. */
  #oldWords = { dropped: 0, shortened: 0, wholeChars: 0 };

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.apply(entry);
  }

  static restore(saved: SavedContext): Context {
    const context = Object.assign(new Context(), saved.fields);
    context.#facts = saved.facts;
    context.#callIds = saved.callIds;
    context.#unanswered = saved.unanswered;
    context.#oldWords = saved.oldWords;
    for (const [at, facts] of saved.factsOfMessages.entries()) {
      if (facts) context.#factsByMessage.set(context.messages[at] as Message, facts);
    }
    for (const { message } of context.usersWords) context.#withUsersWords.add(message);
    return context;
  }

  /** Public fields are saved as they are, so they must be plain data. */
  save(): SavedContext {
    const { fact: _, ...fields } = this;
    return {
      fields,
      facts: this.#facts,
      factsOfMessages: this.messages.map((message) => this.factsOf(message)),
      callIds: this.#callIds,
      unanswered: this.#unanswered,
      oldWords: this.#oldWords,
    };
  }

  readonly fact = (key: string): Json | undefined => this.#facts.get(key);

  hasCallId(id: string): boolean {
    return this.#callIds.has(id);
  }

  factsOf(message: Message): Facts | undefined {
    return this.#factsByMessage.get(message);
  }

  holdsUsersWords(message: Message): boolean {
    return this.#withUsersWords.has(message);
  }

  /** Gives a result to each call that a crash left without one. */
  settle(): void {
    if (this.#unanswered.length > 0) this.#giveUp(this.#unanswered.splice(0));
  }

  /** For an entry that a later rewind discards. */
  applyDiscarded(entry: Entry): void {
    if (outlivesRewind(entry)) this.#follow(entry);
    addSpending(this.spending, entry);
  }

  apply(entry: Entry): void {
    this.#follow(entry);
    addSpending(this.spending, entry);
  }

  #follow(entry: Entry): void {
    switch (entry.type) {
      case 'setup':
        this.setup = { system: entry.system, tools: entry.tools };
        this.counted = undefined;
        break;
      case 'model':
        this.model = entry.name;
        this.hasReplied = false;
        break;
      case 'plan':
        this.plan = entry.on;
        break;
      case 'goal': {
        const goal = entry.goal ?? this.goal;
        this.goal = goal && { ...goal, report: undefined, ...entry.progress };
        break;
      }
      case 'agent':
        this.agents.set(entry.name, { ...entry });
        break;
      case 'message':
        this.#add(entry);
        break;
      case 'denied':
        this.denied = { call: entry.call, isApart: entry.isApart, turns: this.turns.length };
        break;
      case 'note':
        this.notes.push(entry.text);
        break;
      case 'attachment':
        this.attached.push(entry);
        break;
      case 'reset':
        this.messages = [];
        this.tokens = 0;
        this.counted = undefined;
        this.usersWords = [];
        this.#oldWords = { dropped: 0, shortened: 0, wholeChars: 0 };
        this.summary = '';
        this.#unanswered = [];
        this.#facts.clear();
        this.agents.clear();
        break;
      case 'reduce':
        this.#reduce(entry);
        break;
      case 'usage':
      case 'rewind':
      case 'redo':
      case 'turn_end':
        break;
    }
  }

  #reduce(entry: ReduceEntry): void {
    const { how, before, after, cut } = entry;
    this.settle();
    this.messages = reduced(this.messages, entry);
    this.reductions.push({ how, before, after });
    this.summary = cut?.summary ?? this.summary;
    this.tokens = after;
    this.counted = undefined;
    const held = new Map<string, Json>();
    for (const message of this.messages) {
      const facts = this.factsOf(message);
      for (const key in facts) if (this.#facts.get(key) === facts[key]) held.set(key, facts[key] as Json);
    }
    this.#facts = held;
    if (!cut) return;
    this.#releaseWords();
    for (const link of this.agents.values()) link.sent = undefined;
  }

  /** Lets go of the messages that a cut has dropped, and of the middles of old pastes. */
  #releaseWords(): void {
    const live = new Set(this.messages);
    const old = this.#oldWords;
    for (const words of this.usersWords.slice(old.dropped)) {
      if (live.has(words.message)) break;
      words.message = DROPPED;
      old.dropped++;
      old.wholeChars += words.text.length;
    }
    const request = this.usersWords.findLastIndex(({ startsTurn }) => startsTurn);
    for (const words of this.usersWords.slice(old.shortened, Math.max(0, request))) {
      if (old.wholeChars - words.text.length < WHOLE_WORDS_CHARS) break;
      old.shortened++;
      old.wholeChars -= words.text.length;
      words.text = keepEnds(words.text, OLD_WORDS_CHARS);
    }
  }

  #add({ message, facts, usage, turn, report, pins, usersWords, attached = [] }: MessageEntry): void {
    if (turn && message.role === 'user') this.turns.push({ id: turn, prompt: oneLine(message.text, TURN_TITLE_CHARS) });
    if (message.role === 'user') this.notes = this.notes.filter((note) => !message.notes?.includes(note));
    if (report?.id === this.denied?.call.id && report?.outcome !== 'denied') this.denied = undefined;
    if (message.role === 'tool') {
      const at = this.#unanswered.findIndex((call) => call.id === message.callId);
      if (at < 0) return;
      if (report?.outcome === 'denied')
        this.denied = { call: this.#unanswered[at] as CallPart, turns: this.turns.length };
      this.#giveUp(this.#unanswered.splice(0, at + 1).slice(0, -1));
    } else this.settle();
    if (message.role === 'assistant') {
      if (this.messages.length === 0) this.messages.push({ role: 'user', text: '', notes: [LOST_START] });
      this.hasReplied = this.hasAnswered = true;
      this.#unanswered = callsOf(message);
      for (const call of this.#unanswered) this.#callIds.add(call.id);
    }
    if (usage && message.role === 'assistant') {
      this.tokens = usage.inputTokens + usage.outputTokens;
      this.counted = { model: message.model, messageCount: this.messages.length, tokens: usage.inputTokens };
    }
    if (message.role === 'user' && message.text) {
      for (const { attachment, facts } of [...this.attached.splice(0), ...attached])
        this.#push({ role: 'user', text: '', attachment }, facts);
    }
    this.#push(message, facts);
    for (const name in pins) {
      if (pins[name]) this.pins.set(name, pins[name]);
      else this.pins.delete(name);
    }
    const text = usersWords ?? (message.role === 'user' ? message.text : '');
    if (!text) return;
    this.usersWords.push({ text, message, startsTurn: turn !== undefined });
    this.#withUsersWords.add(message);
    this.hasAnswered = false;
  }

  #push(message: Message, facts: Facts | undefined): void {
    this.messages.push(message);
    if (facts) this.#factsByMessage.set(message, facts);
    for (const key in facts) this.#facts.set(key, facts[key] as Json);
  }

  #giveUp(calls: CallPart[]): void {
    for (const { id, name } of calls) {
      this.messages.push({ role: 'tool', callId: id, name, text: LOST_RESULT, isError: true });
    }
  }
}
