import { ExpectedError, ProviderError } from '../core/errors.ts';
import type { Feature, TurnInfo } from '../core/feature.ts';
import { type AssistantMessage, assistantText, type CallPart, callsOf } from '../core/message.ts';
import type { ModelRequest } from '../core/model.ts';
import type { Mode } from '../core/permission.ts';
import type { SessionEvent } from '../core/session.ts';
import type { Facts } from '../core/tool.ts';
import type { Journal } from '../history/journal.ts';
import type { Omission } from '../history/record.ts';
import { debug } from '../system/log.ts';
import type { ActiveModel } from './active-model.ts';
import type { ApprovalScope } from './approval.ts';
import { news } from './briefing.ts';
import type { CallResult, Pipeline } from './pipeline.ts';
import { RepetitionGuard } from './repetition.ts';
import { type Reply, receiveReply } from './reply.ts';
import { Scheduler } from './scheduler.ts';

export interface TurnScope {
  journal: Journal;
  pipeline: Pipeline;
  features: readonly Feature[];
  maxSteps: number;
  signal: AbortSignal;
  /** The system prompt and the tools. */
  opening: Omit<ModelRequest, 'messages'>;
  emit(event: SessionEvent): void;
  /** Asked at each step, since the user may switch either in mid-turn. */
  model(): ActiveModel;
  mode(): Mode;
  /** Takes what the user typed since the last step. */
  takeSteering(): string[];
  onReply(reply: Reply): void;
}

/** A denied call that the user wants run after all. */
export interface Retry {
  call: CallPart;
  how: ApprovalScope['retry'];
}

const MAX_EMPTY_REPLIES = 3;
const MAX_RESULT_CHARS = 50_000;
const EMPTY_NUDGE = 'Your reply held no call and no answer. End your thinking first, then call a tool or answer.';
const REPEAT_NUDGE =
  'You are repeating the same calls with the same results. Do something else, or say what blocks you.';

/** A result may take about a fifth of the window, at some 3.5 characters a token. */
const resultChars = (window = Number.POSITIVE_INFINITY): number => Math.min(MAX_RESULT_CHARS, Math.floor(window * 0.7));

/** The loop: the model's steps from one user message to its answer. */
export class Turn {
  /** The text of the last reply. */
  answer = '';
  readonly #repetition = new RepetitionGuard();

  constructor(private readonly scope: TurnScope) {}

  /** Returns when the model has answered or the user has interrupted. Throws when the turn fails. */
  async run({ id, prompt }: TurnInfo, notes: string[], retry?: Retry): Promise<void> {
    const { signal, maxSteps, takeSteering } = this.scope;
    let emptyReplies = 0;
    this.#tell(prompt, notes, id);
    if (retry) await this.#retry(retry);
    for (let step = 1; !signal.aborted; step++) {
      const reply = await this.#ask();
      const message = this.#store(reply);
      if (message && callsOf(message).length > 0) await this.#runCalls(reply, message);
      if (signal.aborted) return;
      checkFinish(reply, message);

      emptyReplies = message ? 0 : emptyReplies + 1;
      if (emptyReplies === MAX_EMPTY_REPLIES) {
        const what = reply.parts.length > 0 ? 'only reasoning' : 'an empty reply';
        const advice =
          reply.finish?.reason === 'length'
            ? 'It met the output limit: raise that, or lower the effort'
            : 'Ask again, or try another model';
        throw new ExpectedError(`The model gave ${what} ${emptyReplies} times. ${advice}.`);
      }
      const steering = takeSteering();
      for (const text of steering) this.#tell(text);
      if (message && callsOf(message).length === 0 && steering.length === 0) return;
      if (step >= maxSteps) {
        throw new ExpectedError(`Stopped at the limit of ${maxSteps} steps. Say "continue", or raise max_steps.`);
      }
      this.#tell('', message ? [] : [EMPTY_NUDGE]);
    }
  }

  /** Adds the user's words, `notes` and any news to the context. */
  #tell(text: string, extraNotes: string[] = [], turn?: string): void {
    const { journal, mode, emit } = this.scope;
    const { notes, facts } = news(journal.context, mode());
    notes.push(...extraNotes);
    if (!text && notes.length === 0) return;
    const message = { role: 'user', text, notes: notes.length > 0 ? notes : undefined } as const;
    journal.append({ type: 'message', message, facts: notes.length > 0 ? facts : undefined, turn });
    if (text) emit({ type: 'user', text });
  }

  /** The call has its result already, so the new one goes in a note. */
  async #retry({ call, how }: Retry): Promise<void> {
    const { journal, pipeline, signal, emit, model } = this.scope;
    const scope = { signal, emit, maxChars: resultChars(model().window), ready: Promise.resolve(), retry: how };
    const result = await pipeline.run({ part: call }, scope);
    const { report } = result;
    const { text, facts } = this.#withAddenda(result);
    const notes = [`Oxbow made that call again. Its result:\n${text}`];
    journal.append({ type: 'message', message: { role: 'user', text: '', notes }, facts, report });
    emit({ type: 'call_end', ...report, text });
  }

  /** One reply. When the server rejects the history, it is offered again without what may have offended. */
  async #ask(): Promise<Reply> {
    const { journal, pipeline, signal, emit } = this.scope;
    const { context } = journal;
    const model = this.scope.model();
    const { spec, window } = model;
    const provider = await model.provider();
    if (context.model !== spec.name) journal.append({ type: 'model', name: spec.name });
    for (;;) {
      debug('request', { model: spec.name, messages: context.messages.length });
      const request = { ...this.scope.opening, messages: context.messages };
      const reply = await receiveReply(provider.stream(request, signal), {
        signal,
        emit,
        newScheduler: () => new Scheduler(pipeline, { signal, emit, maxChars: resultChars(window) }),
        onCalling: (name) => pipeline.expect(name),
        isCallIdTaken: (id) => context.hasCallId(id),
      });
      const what = suspects(reply.error).find((suspect) => context.holds(suspect));
      if (!what || signal.aborted) return reply;
      journal.append({ type: 'omit', what });
      emit({ type: 'notice', level: 'warning', text: `The server rejected the session's ${what}; going on without.` });
    }
  }

  /** Keeps a reply that says or calls something, be it only the part before an interruption. */
  #store(reply: Reply): AssistantMessage | undefined {
    const { journal, emit, onReply, model } = this.scope;
    const { parts, finish } = reply;
    const message: AssistantMessage = { role: 'assistant', model: journal.context.model ?? model().spec.name, parts };
    const isEmpty = parts.every((part) => part.type === 'thinking');
    if (!isEmpty) journal.append({ type: 'message', message, usage: finish?.usage });
    this.answer = assistantText(message).trim();
    emit({ type: 'step_end', usage: finish?.usage });
    onReply(reply);
    return isEmpty ? undefined : message;
  }

  async #runCalls({ scheduler }: Reply, message: AssistantMessage): Promise<void> {
    const { journal, signal } = this.scope;
    const results: CallResult[] = [];
    await scheduler.finish((result) => {
      this.#storeResult(result, callsOf(message)[results.length]?.name ?? result.report.name);
      results.push(result);
    });
    const restart = results.findLast(({ output }) => output.restartWith)?.output.restartWith;
    if (restart) {
      journal.append({ type: 'reset' });
      this.#tell('', [restart]);
    }
    const calls = callsOf(message).map(({ name, args }) => [name, args]);
    const verdict = this.#repetition.observe(JSON.stringify([calls, results.map(({ output }) => output.text)]));
    if (signal.aborted || verdict === 'fine') return;
    if (verdict === 'nudge') this.#tell('', [REPEAT_NUDGE]);
    else
      throw new ExpectedError('Stopped: the model kept making the same calls with the same results. Give it a hint.');
  }

  #withAddenda({ output, effects }: CallResult): { text: string; facts?: Facts } {
    let { text, facts } = output;
    for (const feature of effects.length > 0 ? this.scope.features : []) {
      const addendum = feature.afterCall?.(effects);
      if (!addendum) continue;
      text += `\n\n${addendum.text}`;
      facts = { ...facts, ...addendum.facts };
    }
    return { text, facts };
  }

  #storeResult(result: CallResult, calledAs: string): void {
    const { journal, emit } = this.scope;
    const { output, report } = result;
    const { text, facts } = this.#withAddenda(result);
    const { isError, images } = output;
    const message = { role: 'tool', callId: report.id, name: calledAs, text, isError, images } as const;
    journal.append({ type: 'message', message, facts, report });
    emit({ type: 'call_end', ...report, text });
  }
}

/** What in the history may have caused `error`. Old reasoning is given up only when the server points at it. */
function suspects(error: unknown): Omission[] {
  if (!(error instanceof ProviderError) || error.failure !== 'rejected') return [];
  return /think|reason|signature/i.test(error.message) ? ['thinking', 'images'] : ['images'];
}

function checkFinish({ finish, error }: Reply, message: AssistantMessage | undefined): void {
  if (!finish) throw error ?? new ExpectedError('The reply ended before it was finished. Ask again.');
  if (finish.reason === 'refusal')
    throw new ExpectedError('The model refused to go on. Rephrase, or try another model.');
  if (finish.reason === 'length' && message && callsOf(message).length === 0) {
    throw new ExpectedError('The reply was cut off at the output limit. Say "continue", or raise max_output_tokens.');
  }
}
