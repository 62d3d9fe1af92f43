// Ends thinking that a server does not end itself: the stream is stopped, and the model is asked for its answer.
import type { ModelEvent, ModelRequest, Provider } from '../../core/model.ts';
import { estimateTokens } from '../../core/tokens.ts';
import { thinkingWithin } from '../reply-limits.ts';

/** Some models cannot answer without thinking a little. */
const MIN_CHARS = 2000;
const [OPEN, CLOSE] = ['<think>', '</think>'];

/** Follows the start of a reply. A server without a reasoning parser leaves the thinking in the text. */
class Thoughts {
  text = '';
  isInline = false;
  #isOver = false;
  #blankOrTag = '';

  /** Whether the model is still thinking after `event`. */
  take(event: ModelEvent): boolean {
    if (event.type === 'call' || event.type === 'calling' || event.type === 'finish') this.#isOver = true;
    if (this.#isOver) return false;
    if (event.type === 'thinking') this.text += event.text;
    if (event.type === 'text') this.#takeText(event.text);
    return !this.#isOver;
  }

  #takeText(piece: string): void {
    let text = piece;
    if (!this.isInline) {
      this.#blankOrTag = (this.#blankOrTag + piece).trimStart();
      this.isInline = this.#blankOrTag.startsWith(OPEN);
      this.#isOver = !this.isInline && !OPEN.startsWith(this.#blankOrTag);
      text = this.isInline ? this.#blankOrTag.slice(OPEN.length) : '';
    }
    this.#isOver ||= (this.text.slice(-CLOSE.length) + text).includes(CLOSE);
    this.text += text;
  }
}

/** Passes a reply on. Returns the thinking so far if it had to stop the reply. */
async function* upTo(
  maxChars: number,
  events: AsyncIterable<ModelEvent>,
): AsyncGenerator<ModelEvent, string | undefined> {
  const thoughts = new Thoughts();
  for await (const event of events) {
    yield event;
    if (!thoughts.take(event) || thoughts.text.length <= maxChars) continue;
    if (thoughts.isInline) yield { type: 'text', text: CLOSE };
    return thoughts.text;
  }
  return undefined;
}

function askForAnswer(request: ModelRequest, thinking: string): ModelRequest {
  const note = `Your thinking so far:\n${thinking}\n\nThe time for thinking is over. Answer or call a tool now.`;
  const replyRoom = request.replyRoom && Math.max(1, request.replyRoom - estimateTokens(note));
  return { ...request, replyRoom, messages: [...request.messages, { role: 'user', text: '', notes: [note] }] };
}

/** `withoutThinking` is the same model with its thinking turned off. */
export function boundThinking(
  provider: Provider,
  withoutThinking: Provider,
  budget: number,
  charsPerToken: number,
): Provider {
  return {
    ...provider,
    async *stream(request, signal) {
      const bound = Math.max(thinkingWithin(budget, request) * charsPerToken, MIN_CHARS);
      const thinking = yield* upTo(bound, provider.stream(request, signal));
      if (thinking === undefined) return;
      const more = yield* upTo(bound, withoutThinking.stream(askForAnswer(request, thinking), signal));
      if (more !== undefined) yield { type: 'finish', reason: 'length' };
    },
  };
}
