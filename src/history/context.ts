import type { TurnInfo } from '../core/feature.ts';
import type { Json } from '../core/json.ts';
import { type CallPart, callsOf, type Message } from '../core/message.ts';
import type { Entry, MessageEntry, Omission, Setup } from './record.ts';

export const LOST_RESULT =
  'Oxbow stopped before this call had a result. It may or may not have run: check before repeating it.';
const LOST_START = 'The start of this session was lost.';
const IMAGE_OMITTED = '[The image is left out: the model or its server rejected it.]';

function has(message: Message, what: Omission): boolean {
  if (what === 'images') return message.role === 'tool' && Boolean(message.images?.length);
  return message.role === 'assistant' && message.parts.some((part) => part.type === 'thinking');
}

function without(message: Message, what: Omission): Message {
  if (!has(message, what) || message.role === 'user') return message;
  if (message.role === 'tool') return { ...message, images: undefined, text: `${message.text}\n${IMAGE_OMITTED}` };
  return { ...message, parts: message.parts.filter((part) => part.type !== 'thinking') };
}

/** What a session's entries add up to. Its messages make a valid request even where entries were lost. */
export class Context {
  setup?: Setup;
  model?: string;
  plan = false;
  messages: Message[] = [];
  /** The size of the last request and its reply. */
  tokens = 0;
  turns: TurnInfo[] = [];
  /** They wait for the next message. */
  notes: string[] = [];
  /** The latest call that was denied, unless it has run since, and how many turns there were then. */
  denied?: { call: CallPart; turns: number };
  readonly #facts = new Map<string, Json>();
  readonly #callIds = new Set<string>();
  #unanswered: CallPart[] = [];

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.apply(entry);
  }

  readonly fact = (key: string): Json | undefined => this.#facts.get(key);

  hasCallId(id: string): boolean {
    return this.#callIds.has(id);
  }

  holds(what: Omission): boolean {
    return this.messages.some((message) => has(message, what));
  }

  apply(entry: Entry): void {
    switch (entry.type) {
      case 'setup':
        this.setup = { system: entry.system, tools: entry.tools };
        break;
      case 'model':
        this.model = entry.name;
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
        this.#unanswered = [];
        this.#facts.clear();
        break;
      case 'omit':
        this.messages = this.messages.map((message) => without(message, entry.what));
        break;
      case 'rewind':
      case 'redo':
      case 'turn_end':
        break;
    }
  }

  #add({ message, facts = {}, usage, turn, report }: MessageEntry): void {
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
      this.#unanswered = callsOf(message);
      for (const call of this.#unanswered) this.#callIds.add(call.id);
    }
    this.messages.push(message);
    for (const [key, value] of Object.entries(facts)) this.#facts.set(key, value);
    if (usage) this.tokens = usage.inputTokens + usage.outputTokens;
  }

  #giveUp(calls: CallPart[]): void {
    for (const { id, name } of calls) {
      this.messages.push({ role: 'tool', callId: id, name, text: LOST_RESULT, isError: true });
    }
  }
}
