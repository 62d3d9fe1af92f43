import type { Reduction } from '../core/context-use.ts';
import type { TurnInfo } from '../core/feature.ts';
import type { Json } from '../core/json.ts';
import { type CallPart, callsOf, type Message } from '../core/message.ts';
import type { Facts } from '../core/tool.ts';
import type { Entry, MessageEntry, ReduceEntry, Setup } from './record.ts';
import { reduced } from './reduce.ts';
import { addSpending, type Total } from './spending.ts';

export const LOST_RESULT =
  'Oxbow stopped before this call had a result. It may or may not have run: check before repeating it.';
const LOST_START = 'The start of this session was lost.';

/** Something that the user typed, and the message that brought it to the model. */
export interface UsersWords {
  text: string;
  message: Message;
  startsTurn: boolean;
}

/** What a session's entries add up to. Its messages make a valid request even where entries were lost. */
export class Context {
  setup?: Setup;
  model?: string;
  /** `model` has replied since it was chosen. */
  hasReplied = false;
  plan = false;
  messages: Message[] = [];
  /** The size of the last request and its reply. */
  tokens = 0;
  /** The last request as the server counted it, until the messages before its end change. */
  counted?: { model: string; messageCount: number; tokens: number };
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
  /** The latest call that was denied, unless it has run since, and how many turns there were then. */
  denied?: { call: CallPart; turns: number };
  #facts = new Map<string, Json>();
  readonly #factsByMessage = new WeakMap<Message, Facts>();
  readonly #withUsersWords = new WeakSet<Message>();
  readonly #callIds = new Set<string>();
  #unanswered: CallPart[] = [];

  /** `log` also has the entries that rewinds have discarded. */
  constructor(entries: readonly Entry[] = [], log = entries) {
    for (const entry of entries) this.#follow(entry);
    for (const entry of log) addSpending(this.spending, entry);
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
      case 'message':
        this.#add(entry);
        break;
      case 'note':
        this.notes.push(entry.text);
        break;
      case 'reset':
        this.messages = [];
        this.tokens = 0;
        this.counted = undefined;
        this.usersWords = [];
        this.summary = '';
        this.#unanswered = [];
        this.#facts.clear();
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
    this.#giveUp(this.#unanswered.splice(0));
    this.messages = reduced(this.messages, entry);
    this.reductions.push({ how, before, after });
    this.summary = cut?.summary ?? this.summary;
    this.tokens = after;
    this.counted = undefined;
    const held = this.messages.flatMap((message) => Object.entries(this.factsOf(message) ?? {}));
    this.#facts = new Map(held.filter(([key, value]) => this.#facts.get(key) === value));
  }

  #add({ message, facts, usage, turn, report, pins = {}, usersWords }: MessageEntry): void {
    if (turn && message.role === 'user') this.turns.push({ id: turn, prompt: message.text });
    if (message.role === 'user') this.notes = this.notes.filter((note) => !message.notes?.includes(note));
    if (report?.id === this.denied?.call.id && report?.outcome !== 'denied') this.denied = undefined;
    if (message.role === 'tool') {
      const at = this.#unanswered.findIndex((call) => call.id === message.callId);
      if (at < 0) return;
      if (report?.outcome === 'denied')
        this.denied = { call: this.#unanswered[at] as CallPart, turns: this.turns.length };
      this.#giveUp(this.#unanswered.splice(0, at + 1).slice(0, -1));
    } else {
      this.#giveUp(this.#unanswered.splice(0));
    }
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
    this.messages.push(message);
    if (facts) this.#factsByMessage.set(message, facts);
    for (const [key, value] of Object.entries(facts ?? {})) this.#facts.set(key, value);
    for (const [name, text] of Object.entries(pins)) {
      if (text) this.pins.set(name, text);
      else this.pins.delete(name);
    }
    const text = usersWords ?? (message.role === 'user' ? message.text : '');
    if (!text) return;
    this.usersWords.push({ text, message, startsTurn: turn !== undefined });
    this.#withUsersWords.add(message);
    this.hasAnswered = false;
  }

  #giveUp(calls: CallPart[]): void {
    for (const { id, name } of calls) {
      this.messages.push({ role: 'tool', callId: id, name, text: LOST_RESULT, isError: true });
    }
  }
}
