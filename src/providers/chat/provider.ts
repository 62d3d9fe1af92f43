import { OpenAI } from 'openai/client';
import { ProviderError } from '../../core/errors.ts';
import type { HttpModel, Provider } from '../../core/model.ts';
import { loweringLimits } from '../reply-limits.ts';
import { streamReply } from '../transport/exchange.ts';
import { type ChatChunk, ChatDecoder } from './decoder.ts';
import { type ChatQuirks, LESSONS, quirksOf } from './quirks.ts';
import { chatBody, chatLimit } from './request.ts';

/** Has the server count the prompt of a request's body. */
type Counter = (model: HttpModel, body: object, signal: AbortSignal) => Promise<number | undefined>;

export function chatProvider(model: HttpModel, serverQuirks?: Partial<ChatQuirks>, count?: Counter): Provider {
  const quirks = { ...quirksOf(model), ...serverQuirks };
  const unlearned = new Set(LESSONS);

  function learnFrom(error: unknown): boolean {
    const isRefusal = error instanceof ProviderError && error.failure !== 'transient';
    const lesson = isRefusal && [...unlearned].find(({ refusal }) => refusal.test(error.message));
    if (!lesson) return false;
    Object.assign(quirks, lesson.quirks);
    return unlearned.delete(lesson);
  }

  const send: Provider['stream'] = (request, signal) => {
    return streamReply<ChatChunk>(model, signal, {
      body: chatBody(model, quirks, request),
      open: (options) => new OpenAI(options).post('/chat/completions', { body: {}, stream: true }),
      decoder: (emit) => new ChatDecoder(model, quirks, emit),
    });
  };
  const sendWithinLimits = loweringLimits(send, (request) => chatLimit(model, request));

  return {
    countTokens: count && ((request, signal) => count(model, chatBody(model, quirks, request), signal)),
    async *stream(request, signal) {
      for (;;) {
        let hasBegun = false;
        try {
          for await (const event of sendWithinLimits(request, signal)) {
            hasBegun = true;
            yield event;
          }
          return;
        } catch (error) {
          if (hasBegun || !learnFrom(error)) throw error;
        }
      }
    },
  };
}
