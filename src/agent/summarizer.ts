// Has the compactor model sum up the conversation, in at most two tries.
import type { Compaction } from '../context/compaction.ts';
import { sizeOfAll, sizeOfSetup } from '../context/size.ts';
import { continuation, summaryAsk, transcript } from '../context/summary-request.ts';
import { ProviderError } from '../core/errors.ts';
import type { Message } from '../core/message.ts';
import type { ModelEvent, ModelRequest, Usage } from '../core/model.ts';
import type { SessionEvent } from '../core/session.ts';
import { describeError } from '../system/log.ts';
import type { ActiveModel } from './active-model.ts';
import { type Advice, consult, showWaits } from './consult.ts';
import { learnFromOverflow } from './overflow.ts';

export interface SummaryJob {
  model: ActiveModel;
  messages: readonly Message[];
  plan: Compaction;
  /** What asks for the summary, with `{words}` for its length. */
  template: string;
  focus?: string;
  /** What the model's last requests began with, if it has the conversation in its cache. */
  cached?: Omit<ModelRequest, 'messages'>;
  signal: AbortSignal;
  emit(event: SessionEvent): void;
  /** A try was paid for, and gave no summary. */
  onWaste(usage?: Usage): void;
}

const TRIES = 2;
const MIN_SUMMARY_CHARS = 20;
/** A summary may run to twice its room, since the digest keeps both ends of it, and the next steps come last. */
const MAX_CHARS_PER_TOKEN = 8;
const SYSTEM = 'You summarise a conversation between a user and a coding assistant.';
/** A request that the model has not seen before is measured less well. */
const TRANSCRIPT_SHARE = 0.7;

const LABEL = 'Compacting the conversation';

type Outcome = Advice | { problem: string };

export async function summarize(job: SummaryJob): Promise<Outcome> {
  const { emit } = job;
  const onEvent = showWaits(emit, { label: LABEL }, 'Compacting');
  emit({ type: 'progress', progress: { label: LABEL } });
  try {
    return await askTwice(job, onEvent);
  } finally {
    emit({ type: 'progress' });
  }
}

async function askTwice(job: SummaryJob, onEvent: (event: ModelEvent) => void): Promise<Outcome> {
  const { model, messages, plan, template, cached, signal } = job;
  let problem = 'The model gave no summary.';
  await model.learnTraits(signal);
  for (let attempt = 0; attempt < TRIES && !signal.aborted; attempt++) {
    const window = model.window.size;
    const maxTokens = Math.min(plan.summaryRoom, Math.floor(window / 8));
    const ask = summaryAsk(template, maxTokens, job.focus);
    const room = model.meter.estimateOf(window) - maxTokens;
    const extended = cached && attempt === 0 && continuation(messages, plan.dropped, ask, room - sizeOfSetup(cached));
    const request: ModelRequest = extended
      ? { ...cached, messages: extended }
      : {
          system: SYSTEM,
          tools: [],
          messages: transcript(messages, ask, room * TRANSCRIPT_SHARE),
        };
    const size = sizeOfSetup(request) + sizeOfAll(request.messages);
    try {
      const replyRoom = Math.max(maxTokens, window - model.meter.tokensOf(size));
      const maxChars = maxTokens * MAX_CHARS_PER_TOKEN;
      const advice = await consult(model, { ...request, replyRoom }, signal, { maxChars, onEvent });
      if (advice.text.length >= MIN_SUMMARY_CHARS) return advice;
      job.onWaste(advice.usage);
    } catch (error) {
      if (signal.aborted) job.onWaste();
      problem = describeError(error);
      if (!(error instanceof ProviderError) || error.failure === 'fatal' || error.failure === 'transient') break;
      if (error.failure === 'overflow') learnFromOverflow(model, error, request);
    }
  }
  return { problem };
}
