import { ExpectedError } from '../core/errors.ts';
import type { ModelEvent, ModelRequest, Progress, Usage } from '../core/model.ts';
import type { SessionEvent } from '../core/session.ts';
import type { ActiveModel } from './active-model.ts';

export interface Advice {
  text: string;
  usage?: Usage;
}

interface ConsultOptions {
  maxChars?: number;
  onEvent?(event: ModelEvent): void;
}

/** Shows the model's own waits in the place of `progress`: a retry, a download or a long prompt. */
export function showWaits(
  emit: (event: SessionEvent) => void,
  progress: Progress,
  prefix = progress.label,
): (event: ModelEvent) => void {
  let isWaiting = false;
  return (event) => {
    if (event.type === 'retry') emit(event);
    else if (event.type === 'progress') {
      const { type, label, ...amounts } = event;
      emit({ type, progress: { ...amounts, label: `${prefix}: ${label}` } });
    } else if (isWaiting) emit({ type: 'progress', progress });
    isWaiting = event.type === 'retry' || event.type === 'progress';
  };
}

/** One request that is no step of the conversation. It is ended at a call, or once its text has `maxChars`. */
export async function consult(
  model: ActiveModel,
  request: ModelRequest,
  signal: AbortSignal,
  { maxChars = Number.POSITIVE_INFINITY, onEvent }: ConsultOptions = {},
): Promise<Advice> {
  const ending = new AbortController();
  let text = '';
  for await (const event of (await model.provider()).stream(request, AbortSignal.any([signal, ending.signal]))) {
    onEvent?.(event);
    if (event.type === 'text') text += event.text;
    else if (event.type === 'retry' || event.type === 'retract') text = '';
    else if (event.type === 'finish') return { text: text.trim(), usage: event.usage };
    if (event.type === 'calling' || event.type === 'call' || text.length >= maxChars) {
      ending.abort();
      return { text: text.length >= maxChars ? text.trim() : '' };
    }
  }
  throw new ExpectedError('The reply ended before it was finished.');
}
