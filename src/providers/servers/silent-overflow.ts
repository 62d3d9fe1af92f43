// Overflows that a server reports without its window, or not at all.
import { ProviderError } from '../../core/errors.ts';
import type { HttpModel, ModelEvent, ModelRequest } from '../../core/model.ts';
import { overflowOf, UnfinishedError } from '../failures.ts';
import type { ServerReport } from './report.ts';

/** A prompt that takes this share of the window leaves no room for a word. */
const FULL_SHARE = 0.99;

/** Passes a reply on. LM Studio answers a prompt that is too long with an empty reply, and Ollama names no size. */
export async function* namingOverflows(
  model: HttpModel,
  { kind, contextWindow: window }: ServerReport,
  { replyRoom }: ModelRequest,
  events: AsyncIterable<ModelEvent>,
): AsyncGenerator<ModelEvent> {
  if (!window) return yield* events;
  const mayBeTooLong = kind === 'lm-studio' && (replyRoom ?? window) < window / 2;
  let isEmpty = true;
  try {
    for await (const event of events) {
      if (event.type === 'finish' && isEmpty) {
        const prompt = event.usage?.inputTokens;
        if (prompt ? prompt >= window * FULL_SHARE : mayBeTooLong) throw overflowOf(model, { window, prompt });
      }
      isEmpty &&= event.type === 'progress';
      yield event;
    }
  } catch (error) {
    if (error instanceof UnfinishedError && isEmpty && mayBeTooLong) throw overflowOf(model, { window });
    if (error instanceof ProviderError && error.sizes) error.sizes.window ??= window;
    throw error;
  }
}
