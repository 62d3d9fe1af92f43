import { ExpectedError } from '../core/errors.ts';
import type { Feature, TurnInfo } from '../core/feature.ts';
import { wayBack } from '../core/long-output.ts';
import { type AssistantMessage, assistantText, type CallPart, callsOf } from '../core/message.ts';
import type { Mode } from '../core/permission.ts';
import type { Facts } from '../core/tool.ts';
import type { Journal } from '../history/journal.ts';
import { newId } from '../history/store.ts';
import type { ApprovalScope } from './approval.ts';
import { news } from './briefing.ts';
import { TooLargeError } from './budget.ts';
import { steeringRefusal } from './fit.ts';
import type { CallResult } from './pipeline.ts';
import { RepetitionGuard } from './repetition.ts';
import type { Reply } from './reply.ts';
import { failedWith, type StepScope, takeStep } from './step.ts';

export interface TurnScope extends Omit<StepScope, 'tellNews'> {
  journal: Journal;
  features: readonly Feature[];
  maxSteps: number;
  /** Asked at each step, since the user may switch it in mid-turn. */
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
const EMPTY_NUDGE = 'Your reply held no call and no answer. End your thinking first, then call a tool or answer.';
const REPEAT_NUDGE =
  'You are repeating the same calls with the same results. Do something else, or say what blocks you.';

/** The loop: the model's steps from one user message to its answer. */
export class Turn {
  /** The text of the last reply. */
  answer = '';
  readonly #repetition = new RepetitionGuard();

  constructor(private readonly scope: TurnScope) {}

  /** Returns when the model has answered or the user has interrupted. Throws when the turn fails. */
  async run({ id, prompt }: TurnInfo, notes: string[], retry?: Retry): Promise<void> {
    const { signal, maxSteps } = this.scope;
    let emptyReplies = 0;
    this.#tell(prompt, notes, id);
    if (retry) await this.#retry(retry);
    for (let step = 1; !signal.aborted; step++) {
      const reply = await this.#ask(step === 1 && !retry ? { id, prompt } : undefined);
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
      const wasSteered = await this.#steer(prompt);
      if (message && callsOf(message).length === 0 && !wasSteered) return;
      if (step >= maxSteps) {
        throw new ExpectedError(`Stopped at the limit of ${maxSteps} steps. Say "continue", or raise max_steps.`);
      }
      if (!message) this.#tell('', [EMPTY_NUDGE]);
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
    const { journal, pipeline, signal, emit, budget } = this.scope;
    const scope = { signal, emit, maxChars: budget.gauge().resultChars, ready: Promise.resolve(), retry: how };
    const result = await pipeline.run({ part: call }, scope);
    const { report, storedIn } = result;
    const { text, facts } = this.#withAddenda(result);
    const notes = [`Oxbow made that call again. Its result:\n${text}`];
    journal.append({ type: 'message', message: { role: 'user', text: '', notes }, facts, report, storedIn });
    emit({ type: 'call_end', ...report, text });
  }

  /** Whether anything that the user typed meanwhile has joined the turn. */
  async #steer(prompt: string): Promise<boolean> {
    const { takeSteering, budget, emit } = this.scope;
    let hasJoined = false;
    for (let texts = takeSteering(); texts.length > 0; texts = takeSteering()) {
      for (const text of texts) {
        const refusal = await steeringRefusal(budget, prompt, text);
        hasJoined ||= !refusal;
        if (refusal) {
          emit({ type: 'notice', level: 'error', text: refusal });
          emit({ type: 'returned', texts: [text] });
        } else this.#tell(text);
      }
    }
    return hasJoined;
  }

  /** A `fresh` turn whose prompt is too large or is rejected is taken back, so that it does not block the next. */
  async #ask(fresh?: TurnInfo): Promise<Reply> {
    const { journal, emit } = this.scope;
    try {
      const reply = await takeStep({ ...this.scope, tellNews: () => this.#tell('') }, fresh !== undefined);
      if (fresh && failedWith(reply, 'rejected') && reply.parts.length === 0) throw reply.error;
      return reply;
    } catch (error) {
      if (fresh && (error instanceof TooLargeError || failedWith({ error }, 'rejected'))) {
        journal.append({ type: 'rewind', id: newId(), turn: fresh.id, isFinal: true });
        emit({ type: 'returned', texts: [fresh.prompt] });
      }
      throw error;
    }
  }

  /** Keeps a reply that says or calls something, be it only the part before an interruption. */
  #store(reply: Reply): AssistantMessage | undefined {
    const { journal, budget, emit, onReply } = this.scope;
    const { parts, finish } = reply;
    const message: AssistantMessage = { role: 'assistant', model: journal.context.model as string, parts };
    const isEmpty = parts.every((part) => part.type === 'thinking');
    const { model } = budget.gauge();
    const bill = model.bill(finish?.usage);
    if (!isEmpty) journal.append({ type: 'message', message, ...bill });
    else if (finish || parts.length > 0) budget.charge(model, 'reply', finish?.usage);
    this.answer = assistantText(message).trim();
    emit({ type: 'step_end', ...bill });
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
    const texts = results.map(({ output, report }) => output.text.replace(wayBack(report.id), ''));
    const verdict = this.#repetition.observe(JSON.stringify([calls, texts]));
    if (signal.aborted || verdict === 'fine') return;
    if (verdict === 'nudge') this.#tell('', [REPEAT_NUDGE]);
    else
      throw new ExpectedError('Stopped: the model kept making the same calls with the same results. Give it a hint.');
  }

  #withAddenda({ output, effects }: CallResult): { text: string; facts?: Facts } {
    let { text, facts } = output;
    const maxChars = this.scope.budget.gauge().resultChars;
    for (const feature of effects.length > 0 ? this.scope.features : []) {
      const addendum = feature.afterCall?.(effects, maxChars);
      if (!addendum) continue;
      text += `\n\n${addendum.text}`;
      facts = { ...facts, ...addendum.facts };
    }
    return { text, facts };
  }

  #storeResult(result: CallResult, calledAs: string): void {
    const { journal, emit } = this.scope;
    const { output, report, storedIn } = result;
    const { text, facts } = this.#withAddenda(result);
    const { isError, images, pins, usersWords } = output;
    const message = { role: 'tool', callId: report.id, name: calledAs, text, isError, images } as const;
    journal.append({ type: 'message', message, facts, report, storedIn, pins, usersWords });
    emit({ type: 'call_end', ...report, text });
  }
}

function checkFinish({ finish, error }: Reply, message: AssistantMessage | undefined): void {
  if (!finish) throw error ?? new ExpectedError('The reply ended before it was finished. Ask again.');
  if (finish.reason === 'refusal')
    throw new ExpectedError('The model refused to go on. Rephrase, or try another model.');
  if (finish.reason === 'length' && message && callsOf(message).length === 0) {
    throw new ExpectedError('The reply was cut off at the output limit. Say "continue", or raise max_output_tokens.');
  }
}
