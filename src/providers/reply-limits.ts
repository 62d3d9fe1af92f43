// Keeps a reply's limits within the room that the window has left, and lowers one that a server refuses.
import { ProviderError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { ModelRequest, Provider } from '../core/model.ts';
import { figureIn } from './overflow.ts';

type Room = Pick<ModelRequest, 'replyRoom'>;

/** The room is an estimate. */
const USABLE_SHARE = 0.95;
const MIN_LIMIT = 256;
/** With this much left of a window of any size, a reply is worth having before a compaction. */
const ENOUGH_ROOM = 1024;
/** A model's own bound on its output, as OpenAI, Anthropic, DeepSeek, DashScope and Groq state it. */
const STATED_CAP = [
  'supports at most # completion tokens',
  '> #, which is the maximum allowed number of output tokens',
  'range of max_tokens (?:is|should be) \\[1, ?#',
  'max_(?:completion_|output_)?tokens\\W+must be less than or equal to \\W?#',
];
const TOO_LARGE = /max_(completion_|output_)?tokens\W+is too large/i;
const NAMES_OUTPUT = /max_(completion_|output_)?tokens|output tokens/i;

export function limitWithin(limit: number, { replyRoom = Number.POSITIVE_INFINITY }: Room): number {
  return Math.min(limit, Math.ceil(replyRoom * USABLE_SHARE));
}

/** At most half of the room. It goes down by halves, and so seldom, since a change costs Anthropic's cache. */
export function thinkingWithin(budget: number, { replyRoom = Number.POSITIVE_INFINITY }: Room): number {
  let result = budget;
  while (result > 1 && result > replyRoom / 2) result = Math.floor(result / 2);
  return result;
}

/** `fields` with the numbers under `names` passed through `bound`. */
export function bounded(fields: JsonObject, names: string[], bound: (value: number) => number): JsonObject {
  const result = { ...fields };
  for (const name of names) {
    const value = result[name];
    if (typeof value === 'number') result[name] = bound(value);
  }
  return result;
}

function capAfter({ failure, message }: ProviderError, sent: number): number | undefined {
  if (failure !== 'rejected') return undefined;
  const guess = TOO_LARGE.test(message) && sent / 2 >= MIN_LIMIT ? Math.floor(sent / 2) : undefined;
  return figureIn(message, STATED_CAP) ?? guess;
}

/** What the prompt leaves of the window, if it was only the limit that did not fit. */
function roomAfter({ message, sizes: { window, prompt } = {} }: ProviderError): number | undefined {
  if (!window) return undefined;
  // A prompt that leaves less than an eighth is due for a compaction anyway.
  if (!prompt) return NAMES_OUTPUT.test(message) ? Math.floor(window / 8) : undefined;
  return window - prompt >= Math.min(ENOUGH_ROOM, window / 16) ? window - prompt : undefined;
}

/** Sends a request again, at once, with a lower output limit. `limitOf` is the one that `stream` sends, if any. */
export function loweringLimits(
  stream: Provider['stream'],
  limitOf: (request: ModelRequest) => number | undefined,
): Provider['stream'] {
  let cap = Number.POSITIVE_INFINITY;
  return async function* (original, signal) {
    let replyRoom = Math.min(cap, original.replyRoom ?? cap);
    let contextWindow: number | undefined;
    for (;;) {
      const request = { ...original, replyRoom };
      let hasBegun = false;
      try {
        for await (const event of stream(request, signal)) {
          hasBegun = true;
          // Told the window, the next request comes with the right room.
          yield contextWindow && event.type === 'finish' ? { ...event, contextWindow } : event;
        }
        return;
      } catch (error) {
        const sent = limitOf(request);
        if (hasBegun || !sent || !(error instanceof ProviderError)) throw error;
        const newCap = capAfter(error, sent);
        const lower = newCap ?? roomAfter(error);
        if (!lower || lower >= sent) throw error;
        cap = newCap ?? cap;
        contextWindow = error.sizes?.window ?? contextWindow;
        replyRoom = lower;
      }
    }
  };
}
