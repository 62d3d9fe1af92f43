import { ProviderError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Message } from '../../core/message.ts';
import type { ModelCall, ModelEvent, ModelRequest, ModelSpec, Provider, ToolDefinition } from '../../core/model.ts';
import { isHttp, type ServerFacts, type Subject } from './subject.ts';

export interface Probe {
  messages: Message[];
  tools?: ToolDefinition[];
  /** More request fields. */
  fields?: JsonObject;
  maxTokens?: number;
}

interface Content {
  text: string;
  thinking: string;
  calls: ModelCall[];
}

export interface Reply extends Content {
  /** The same reply after Oxbow's recovery of calls and reasoning from text. */
  recovered: Content;
  /** How many pieces of text or thinking it came in. */
  pieces: number;
  /** From the request to the first piece, and to the end. */
  firstMs: number;
  totalMs: number;
  finish?: Extract<ModelEvent, { type: 'finish' }>;
}

const MAX_TOKENS = 400;
const THINKING_TOKENS = 128;
/** A server that ignores the limit is cut off here. */
const MAX_CHARS = MAX_TOKENS * 20;
const SYSTEM = 'You are a helpful assistant.';

export const user = (text: string): Message => ({ role: 'user', text });
/** Under another model's name, so that no signature is expected with it. */
export const assistant = (text: string): Message => ({ role: 'assistant', model: '', parts: [{ type: 'text', text }] });

function contentOf(events: ModelEvent[]): Content {
  const joined = (type: 'text' | 'thinking'): string =>
    events.map((event) => (event.type === type ? event.text : '')).join('');
  return { text: joined('text'), thinking: joined('thinking'), calls: events.filter((event) => event.type === 'call') };
}

/** A reply that the limit ended says nothing about what the model would have gone on to do. */
export const wasCutShort = ({ finish }: Reply): boolean => !finish || finish.reason === 'length';

/** The server answered, and with a refusal, as opposed to a lost connection or a rate limit. */
export function isRefusal(error: unknown): error is ProviderError {
  if (!(error instanceof ProviderError)) return false;
  return error.failure === 'rejected' || /\(HTTP 50[01]\)/.test(error.message);
}

/** The server's own words, where the error quotes them. */
export const refusalOf = ({ message }: Error): string => message.split(' It said: ')[1] ?? message;

/** Sends one model its test requests, with the user's own settings but for short replies. */
export class Prober {
  server: ServerFacts = { models: [] };
  #greeting?: Promise<Reply>;
  /** Thinking is switched off once it has been seen, since it takes most of the time and tokens. */
  #skipsThinking = false;
  /** An embedded model is loaded once, for every probe. */
  #loaded?: Provider;

  constructor(
    readonly subject: Subject,
    readonly isQuick: boolean,
  ) {}

  /** The first and plainest request. Several checks read its outcome. */
  greet(signal: AbortSignal): Promise<Reply> {
    this.#greeting ??= this.ask({ messages: [user('Count from 1 to 30, with commas between the numbers.')] }, signal);
    return this.#greeting.then((reply) => {
      this.#skipsThinking = reply.recovered.thinking !== '';
      return reply;
    });
  }

  async ask(probe: Probe, signal: AbortSignal): Promise<Reply> {
    if (!this.#skipsThinking) return this.#send(probe, this.subject.model.effort, signal);
    try {
      return await this.#send(probe, 'off', signal);
    } catch (error) {
      // Some models cannot be told not to think.
      if (!isRefusal(error)) throw error;
      return this.#send(probe, this.subject.model.effort, signal);
    }
  }

  async provider(probe: Partial<Probe> = {}, effort = this.subject.model.effort): Promise<Provider> {
    const { subject } = this;
    const { max_tokens, max_completion_tokens, max_output_tokens, ...request } = subject.model.request ?? {};
    const limits = { maxOutputTokens: probe.maxTokens ?? MAX_TOKENS, thinkingBudget: THINKING_TOKENS };
    if (isHttp(subject)) {
      return subject.provider({ ...subject.model, ...limits, effort, request: { ...request, ...probe.fields } });
    }
    this.#loaded ??= await subject.provider({ ...subject.model, ...limits, maxOutputTokens: MAX_TOKENS, request });
    return this.#loaded;
  }

  dispose(): void {
    this.#loaded?.dispose?.();
  }

  async #send(probe: Probe, effort: ModelSpec['effort'], signal: AbortSignal): Promise<Reply> {
    const request: ModelRequest = { system: SYSTEM, tools: probe.tools ?? [], messages: probe.messages };
    const provider = await this.provider(probe, effort);
    const events: ModelEvent[] = [];
    const times: number[] = [];
    let chars = 0;
    const start = performance.now();
    for await (const event of provider.stream(request, signal)) {
      events.push(event);
      if ((event.type === 'text' || event.type === 'thinking') && event.text) {
        times.push(performance.now() - start);
        chars += event.text.length;
      }
      if (chars > MAX_CHARS || (event.type === 'calling' && event.chars > MAX_CHARS)) break;
    }
    const totalMs = performance.now() - start;
    signal.throwIfAborted();
    return {
      ...contentOf(events),
      recovered: contentOf(isHttp(this.subject) ? await this.subject.recover(events, request) : events),
      pieces: times.length,
      firstMs: times[0] ?? totalMs,
      totalMs,
      finish: events.find((event) => event.type === 'finish'),
    };
  }
}
