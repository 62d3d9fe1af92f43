// Has the compactor model sum up the conversation, in at most two tries.
import fs from 'node:fs';
import type { Compaction } from '../context/compaction.ts';
import { sizeOfAll, sizeOfSetup } from '../context/size.ts';
import { continuation, summaryAsk, transcript } from '../context/summary-request.ts';
import { ProviderError } from '../core/errors.ts';
import type { Message } from '../core/message.ts';
import type { ModelEvent, ModelRequest, Usage } from '../core/model.ts';
import type { SessionEvent } from '../core/session.ts';
import { describeError } from '../system/log.ts';
import { packagePath } from '../system/paths.ts';
import type { ActiveModel } from './active-model.ts';
import { type Advice, consult } from './consult.ts';
import { learnFromOverflow } from './overflow.ts';

export interface SummaryJob {
  model: ActiveModel;
  messages: readonly Message[];
  plan: Compaction;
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

/** Shows the work, with the model's own waits: a retry, a download or a long prompt. */
export async function summarize(job: SummaryJob): Promise<Outcome> {
  const { emit } = job;
  let isWaiting = false;
  function onEvent(event: ModelEvent): void {
    if (event.type === 'retry') emit(event);
    else if (event.type === 'progress') {
      const { type, label, ...amounts } = event;
      emit({ type, progress: { ...amounts, label: `Compacting: ${label}` } });
    } else if (isWaiting) emit({ type: 'progress', progress: { label: LABEL } });
    isWaiting = event.type === 'retry' || event.type === 'progress';
  }
  emit({ type: 'progress', progress: { label: LABEL } });
  try {
    return await askTwice(job, onEvent);
  } finally {
    emit({ type: 'progress' });
  }
}

async function askTwice(job: SummaryJob, onEvent: (event: ModelEvent) => void): Promise<Outcome> {
  const { model, messages, plan, cached, signal } = job;
  const template = fs.readFileSync(packagePath('config', 'compaction-prompt.md'), 'utf8');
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
