// Makes the context smaller. It loads when a session first needs that.
import { currentRequest, leastSizeWith, planCompaction } from '../context/compaction.ts';
import { planPrune } from '../context/prune.ts';
import { sizeOfAll, sizeOfSetup } from '../context/size.ts';
import { ExpectedError } from '../core/errors.ts';
import type { Usage } from '../core/model.ts';
import { formatCount } from '../core/text.ts';
import type { ReduceEntry, Revision } from '../history/record.ts';
import { reduced } from '../history/reduce.ts';
import { type Budget, TooLargeError } from './budget.ts';
import { Gauge } from './gauge.ts';
import { summarize } from './summarizer.ts';

export interface Need {
  /** The turn's prompt is new, so it must fit whole. */
  hasNewPrompt?: boolean;
  /** Room is wanted although the context seems to fit. */
  isForced?: boolean;
  /** The last reduction was not enough. */
  isUrgent?: boolean;
}

/** A prune is enough when it leaves no more than this share of the room in use. */
const PRUNE_ENOUGH = 0.6;
/** A digest, a short request and one small step. */
const MIN_ROOM = 200;
const MIN_SUMMARY_TOKENS = 40;
const MIN_SETUP_GAIN = 50;

function fullWindow(budget: Budget): ExpectedError {
  const { window, parts } = budget.use();
  const named = Object.entries(parts).map(([part, tokens]) => `${part} ${formatCount(tokens)}`);
  return new ExpectedError(
    `The window of ${formatCount(window)} tokens leaves no room to work (${named.slice(0, 3).join(', ')}). ` +
      'Use a larger context_window or another model, or shorten the system prompt.',
  );
}

/** Why the last of `texts` cannot be sent along with the others, if it cannot. */
export function refusalOf(budget: Budget, texts: string[]): string | undefined {
  const { model, room } = budget.gauge();
  const bestRoom = Math.max(room, new Gauge(model, budget.opening.fresh(model)).room);
  const excess = leastSizeWith(texts) - bestRoom;
  if (excess <= 0 || bestRoom < MIN_ROOM) return undefined;
  const size = leastSizeWith(texts.slice(-1)) - leastSizeWith([]);
  return (
    `This message has about ${formatCount(size)} tokens, and ${model.spec.name} has room for ` +
    `${formatCount(Math.max(0, size - excess))} in its window of ${formatCount(model.window.size)}. It was not sent. ` +
    'Put the text in a file and name that, send it in parts, or use a model with a larger window.'
  );
}

/** Takes one step down: a smaller setup, a prune or a compaction, whichever is the first to be enough. */
export async function reduce(budget: Budget, signal: AbortSignal, need: Need): Promise<void> {
  const { context } = budget.journal;
  const request = currentRequest(context).map(({ text }) => text);
  const refusal = need.hasNewPrompt && refusalOf(budget, request);
  if (refusal) throw new TooLargeError(refusal);

  const { model, setup } = budget.gauge();
  const fresh = budget.opening.fresh(model);
  if (sizeOfSetup(fresh) < sizeOfSetup(setup) - MIN_SETUP_GAIN) budget.opening.adopt(fresh);
  const size = sizeOfAll(context.messages);
  let { room } = budget.gauge();
  if (size <= room && !need.isForced) return;
  if (room < MIN_ROOM) throw fullWindow(budget);
  const least = Math.min(room, leastSizeWith(request));
  if (need.isForced) room = Math.min(room, Math.max(size, least + MIN_ROOM));

  const prune = planPrune(context, room - least);
  const pruned = sizeOfAll(reduced(context.messages, prune));
  if (pruned < size && pruned <= least + (room - least) * PRUNE_ENOUGH) budget.commit('prune', prune);
  else await compact(budget, signal, { room, isUrgent: need.isUrgent });
}

interface CompactOptions {
  room: number;
  isUrgent?: boolean;
  /** The user asked for it, perhaps with a focus. Then it is a summary or nothing. */
  wish?: string;
}

export async function compact(budget: Budget, signal: AbortSignal, options: CompactOptions): Promise<void> {
  const { journal, opening, emit } = budget;
  const { context } = journal;
  const { model, setup } = budget.gauge();
  const isWished = options.wish !== undefined;
  const fresh = opening.fresh(model);
  const plan = planCompaction(context, options.room + sizeOfSetup(setup) - sizeOfSetup(fresh), isWished);
  const commit = (
    how: ReduceEntry['how'],
    revision: Revision,
    cost?: Pick<ReduceEntry, 'usage' | 'costUsd' | 'model'>,
  ): void => {
    if (isWished && sizeOfAll(reduced(context.messages, revision)) >= sizeOfAll(context.messages)) {
      if (cost) budget.charge(budget.compactor(), 'summary', cost.usage);
      throw new ExpectedError('The conversation is no longer than its summary, so it stays as it is.');
    }
    budget.commit(how, revision, { ...cost, setup: fresh });
  };
  const hasWork = context.messages.slice(0, plan.dropped).some(({ role }) => role === 'assistant');
  if (isWished && !hasWork) {
    const isCompacted = context.reductions.some(({ how }) => how === 'summary' || how === 'trim');
    throw new ExpectedError(
      isCompacted ? 'Nothing is new since the last compaction.' : 'There is nothing to compact yet.',
    );
  }
  if (isWished && plan.summaryRoom < MIN_SUMMARY_TOKENS) {
    throw new ExpectedError('Nothing was compacted: your last message leaves no room for a summary in this window.');
  }
  if (!hasWork || options.isUrgent || plan.summaryRoom < MIN_SUMMARY_TOKENS) return commit('trim', plan.revision());

  const compactor = budget.compactor();
  const cached = compactor === model ? opening.request(setup) : undefined;
  const { messages } = context;
  const onWaste = (usage?: Usage): void => budget.charge(compactor, 'summary', usage);
  const focus = options.wish;
  const template = budget.compactionPrompt();
  const advice = await summarize({ model: compactor, messages, plan, template, focus, cached, signal, emit, onWaste });
  if (signal.aborted) return;
  if ('text' in advice) {
    return commit('summary', plan.revision(advice.text), {
      ...compactor.bill(advice.usage),
      model: compactor.spec.name,
    });
  }
  if (isWished) throw new ExpectedError(`Nothing was compacted. ${advice.problem}`);
  emit({ type: 'notice', level: 'warning', text: `Older messages are dropped without a summary. ${advice.problem}` });
  commit('trim', plan.revision());
}
