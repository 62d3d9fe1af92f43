// Gets one reply out of the model, whatever the window and the server make of the history.
import type { Repair } from '../context/repairs.ts';
import { sizeOf, sizeOfAll } from '../context/size.ts';
import { ExpectedError, ProviderError, type ProviderFailure } from '../core/errors.ts';
import { hasImages } from '../core/message.ts';
import type { ModelRequest } from '../core/model.ts';
import type { SessionEvent } from '../core/session.ts';
import { formatCount } from '../core/text.ts';
import { reduced } from '../history/reduce.ts';
import { debug } from '../system/log.ts';
import type { Budget } from './budget.ts';
import { fit } from './fit.ts';
import type { Gauge } from './gauge.ts';
import { learnFromOverflow } from './overflow.ts';
import type { Pipeline } from './pipeline.ts';
import type { Need } from './reducer.ts';
import { type Reply, receiveReply } from './reply.ts';
import { Scheduler } from './scheduler.ts';

export interface StepScope {
  budget: Budget;
  pipeline: Pipeline;
  signal: AbortSignal;
  emit(event: SessionEvent): void;
  /** Tells the model again what a compaction made it forget, such as the mode. */
  tellNews(): Promise<void>;
}

/** Each one that names no size halves the guess, and this many take a million tokens down to a few thousand. */
const MAX_OVERFLOWS = 8;
/** A reply that took this share of the room that was left has met the end of the window. */
const FULL_SHARE = 0.8;

/** What servers say of a model that takes no image at all, as against one image that is damaged or too large. */
const CANNOT_SEE =
  /image inputs? (is|are) not supported|required for image input|support (image input|images|vision|multi-?modal)|image_url.? is only supported|unknown variant .image|not a (multi-?modal|vision) model|at most 0 image|content.{0,3} must be a string/i;

export const failedWith = ({ error }: Pick<Reply, 'error'>, failure: ProviderFailure): ProviderError | undefined =>
  error instanceof ProviderError && error.failure === failure ? error : undefined;

async function send(scope: StepScope, gauge: Gauge, request: ModelRequest): Promise<Reply> {
  const { budget, pipeline, signal, emit } = scope;
  const { model, resultChars } = gauge;
  debug('request', { model: model.spec.name, messages: request.messages.length });
  return receiveReply((await model.provider()).stream(request, signal), {
    signal,
    emit,
    newScheduler: () => new Scheduler(pipeline, { signal, emit, maxChars: resultChars }),
    onText: () => pipeline.expectEnd(),
    onCalling: (name) => pipeline.expect(name),
    isCallIdTaken: (id) => budget.journal.context.hasCallId(id),
  });
}

/** The first reply that a repair brings. Only that repair is kept, so a fault elsewhere costs the history nothing. */
async function tryRepairs(scope: StepScope, gauge: Gauge, repairs: Iterable<Repair>): Promise<Reply | undefined> {
  const { budget, signal, emit } = scope;
  for (const { revision, loss } of repairs) {
    const reply = await send(scope, gauge, budget.request(gauge, reduced(budget.journal.context.messages, revision)));
    if (failedWith(reply, 'rejected') || failedWith(reply, 'overflow')) continue;
    if (!reply.finish || signal.aborted) return reply;
    budget.commit('repair', revision);
    if (loss)
      emit({ type: 'notice', level: 'warning', text: `The server rejected the session's ${loss}; going on without.` });
    return reply;
  }
  return undefined;
}

/** The window cut the reply off, and a smaller prompt would give it much more room. */
function ranOutOfRoom({ finish, parts }: Reply, { messages, replyRoom = 0 }: ModelRequest, gauge: Gauge): boolean {
  if (finish?.reason !== 'length') return false;
  const { usage } = finish;
  const written = usage?.outputTokens || sizeOf({ role: 'assistant', model: '', parts });
  const room = Math.min(replyRoom, gauge.model.window.size - (usage?.inputTokens ?? 0));
  return written >= room * FULL_SHARE && messages.length > 2 && sizeOfAll(messages) > written;
}

function stillTooLarge(budget: Budget, error: ProviderError): ExpectedError {
  const parts = Object.entries(budget.use().parts).map(([part, tokens]) => `${part} ${formatCount(tokens)}`);
  return new ExpectedError(`${error.message} Compacting did not help; the tokens left are: ${parts.join(', ')}.`);
}

/** A failure of the request comes back as the reply's `error`. */
export async function takeStep(scope: StepScope, hasNewPrompt: boolean): Promise<Reply> {
  const { budget, signal, emit } = scope;
  let need: Need = { hasNewPrompt };
  let overflows = 0;
  let hasMadeRoom = false;
  let refusedSize: number | undefined;
  await budget.settle(signal);
  for (;;) {
    if (!budget.gauge().model.canSee && hasImages(budget.journal.context.messages))
      await (await import('./describer.ts')).describeImages(budget, signal);
    await fit(budget, signal, need);
    await scope.tellNews();
    const gauge = budget.gauge();
    const request = budget.request(gauge);
    const reply = await send(scope, gauge, request);
    if (signal.aborted) return reply;
    const { context } = budget.journal;

    const rejection = failedWith(reply, 'rejected');
    if (rejection && gauge.model.canSee && hasImages(request.messages) && CANNOT_SEE.test(rejection.message)) {
      gauge.model.hasRefusedImages = true;
      continue;
    }
    if (rejection) {
      const { repairsFor } = await import('../context/repairs.ts');
      return (await tryRepairs(scope, gauge, repairsFor(context, rejection.message, gauge.room))) ?? reply;
    }
    const overflow = failedWith(reply, 'overflow');
    if (!overflow && (hasMadeRoom || !ranOutOfRoom(reply, request, gauge))) return reply;
    if (reply.parts.length > 0) emit({ type: 'retract' });
    if (!overflow) {
      reply.scheduler.discard();
      budget.charge(gauge.model, 'reply', reply.finish?.usage);
      hasMadeRoom = true;
      need = { isForced: true };
      continue;
    }

    // A limit on bytes says nothing of the window, and images are what meets one.
    const images = !overflow.sizes?.window && (await import('../context/repairs.ts')).withoutImages(context);
    const repaired = images && overflows === 0 && (await tryRepairs(scope, gauge, [images]));
    if (repaired) return repaired;
    const size = gauge.estimate(request.messages);
    const gainedNothing = refusedSize !== undefined && size >= refusedSize;
    if (++overflows === MAX_OVERFLOWS || (gainedNothing && need.isForced)) throw stillTooLarge(budget, overflow);
    learnFromOverflow(gauge.model, overflow, request);
    need = { hasNewPrompt, isForced: gainedNothing, isUrgent: overflows > 2 };
    refusedSize = size;
  }
}
