import { ExpectedError, LimitError } from '../core/errors.ts';
import type { AnswerScope, Feature, TurnInfo, WorkScope } from '../core/feature.ts';
import { wayBack } from '../core/long-output.ts';
import { type AssistantMessage, assistantText, type CallPart, callsOf, newCallId } from '../core/message.ts';
import type { Mode } from '../core/permission.ts';
import type { Said } from '../core/session.ts';
import { plural } from '../core/text.ts';
import type { Facts } from '../core/tool.ts';
import type { Journal } from '../history/journal.ts';
import { newId } from '../history/store.ts';
import { describeError } from '../system/log.ts';
import { type Admitted, admit } from './admission.ts';
import type { ApprovalScope } from './approval.ts';
import { news } from './briefing.ts';
import { TooLargeError } from './budget.ts';
import type { CallResult } from './call.ts';
import type { Deputy } from './deputy/deputy.ts';
import { steeringRefusal } from './fit.ts';
import { RepetitionGuard } from './repetition.ts';
import type { Reply } from './reply.ts';
import { workScope } from './screening.ts';
import { failedWith, type StepScope, takeStep } from './step.ts';

export interface TurnScope extends Omit<StepScope, 'tellNews'> {
  journal: Journal;
  features: readonly Feature[];
  maxSteps: number;
  /** Asked at each step, since the user may switch it in mid-turn. */
  mode(): Mode;
  /** Takes what the user typed since the last step. */
  takeSteering(): Said[];
  onReply(reply: Reply): void;
  /** Another agent, which takes the place of the steps. */
  deputy?: Deputy;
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
  async run(id: string, said: Said, notes: string[], retry?: Retry): Promise<void> {
    const { signal, maxSteps, deputy } = this.scope;
    if (deputy) return this.#delegate(deputy, id, said);
    const prompt = said.text;
    let emptyReplies = 0;
    let answeredAt = 0;
    if (retry) {
      this.#tell(prompt, { notes }, id);
      await this.#retry(retry);
    } else await this.#join(said, notes, id);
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
      if (message && callsOf(message).length === 0 && !wasSteered) {
        if (!(await this.#goesOn())) return;
        answeredAt = step;
      }
      if (step - answeredAt >= maxSteps) {
        throw new LimitError(
          'steps',
          `Stopped at the limit of ${plural(maxSteps, 'step')}. Say "continue", or raise max_steps.`,
        );
      }
      if (!message) this.#tell('', { notes: [EMPTY_NUDGE] });
    }
  }

  /** An agent that cannot start leaves the message with the user. */
  async #delegate(deputy: Deputy, id: string, said: Said): Promise<void> {
    const { signal, budget, emit } = this.scope;
    const opening = deputy.open(signal);
    opening.catch(() => emit({ type: 'returned', texts: [said.text] }));
    try {
      await opening;
      await this.#join(said, [], id);
      while (!signal.aborted) {
        await this.#tellNews();
        const { answer, notes } = await deputy.work(id, signal, budget.gauge().resultChars);
        this.answer = answer;
        if (signal.aborted) return;
        if (notes.length > 0) this.#tell('', { notes });
        if (!(await this.#steer(said.text)) && notes.length === 0 && !(await this.#goesOn())) return;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  async #tellNews(): Promise<void> {
    this.#tell('', { notes: await this.#gather((feature, scope) => feature.beforeRequest?.(scope)) });
  }

  async #gather(
    ask: (feature: Feature, scope: WorkScope, earlier: string[]) => Promise<string[]> | undefined,
  ): Promise<string[]> {
    const { features, signal, budget } = this.scope;
    const scope = workScope(features, signal, budget.gauge().resultChars);
    const notes: string[] = [];
    try {
      for (const feature of features) notes.push(...((await ask(feature, scope, notes)) ?? []));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return signal.aborted ? [] : notes;
  }

  /** Whether a feature has more for the model to do. */
  async #goesOn(): Promise<boolean> {
    const run: AnswerScope['run'] = (...call) => this.#runForFeature(...call);
    const notes = await this.#gather((feature, scope, earlier) =>
      earlier.length > 0 ? undefined : feature.afterAnswer?.(this.answer, { ...scope, run }),
    );
    if (notes.length > 0) this.#tell('', { notes });
    return notes.length > 0;
  }

  async #runForFeature(...[name, prepared, stance]: Parameters<AnswerScope['run']>): ReturnType<AnswerScope['run']> {
    const { pipeline, signal, emit, budget } = this.scope;
    const scope = { signal, emit, maxChars: budget.gauge().resultChars, ready: Promise.resolve(), stance };
    const part: CallPart = { type: 'call', id: newCallId(), name, args: {} };
    const { report, output } = await pipeline.run({ part, prepared }, scope);
    emit({ type: 'call_end', ...report, text: output.text });
    return { ...report, text: output.text };
  }

  /** Adds a message of the user's, or gives it back: when they interrupt, or with an error when it is refused. */
  async #join(said: Said, notes: string[], turn?: string): Promise<void> {
    const { signal, emit } = this.scope;
    let hasJoined = false;
    try {
      const admitted = await admit(this.scope, said, turn !== undefined);
      if (signal.aborted) return;
      if ('refusal' in admitted) throw new ExpectedError(admitted.refusal);
      hasJoined = true;
      this.#tell(said.text, { ...admitted, notes: [...notes, ...admitted.notes] }, turn);
    } finally {
      if (!hasJoined) emit({ type: 'returned', texts: [said.text] });
    }
  }

  /** Adds the user's words, what comes with them and any news to the context. */
  #tell(text: string, extra: Partial<Admitted> = {}, turn?: string): void {
    const { journal, mode, emit } = this.scope;
    const { notes, facts } = news(journal.context, mode());
    notes.push(...(extra.notes ?? []));
    Object.assign(facts, extra.facts);
    if (!text && notes.length === 0) return;
    const message = { role: 'user', text, notes: notes.length > 0 ? notes : undefined } as const;
    const attached = extra.attached?.length ? extra.attached : undefined;
    journal.append({
      type: 'message',
      message,
      facts: Object.keys(facts).length > 0 ? facts : undefined,
      turn,
      attached,
      pins: extra.pins,
    });
    if (text) emit({ type: 'user', text });
    for (const { report, attachment } of attached ?? [])
      emit({ type: 'attached', ...report, text: attachment.text, images: attachment.images });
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
    if (result.stop) throw new ExpectedError(result.stop);
  }

  /** Whether anything that the user typed meanwhile has joined the turn. */
  async #steer(prompt: string): Promise<boolean> {
    const { takeSteering, budget, emit } = this.scope;
    let hasJoined = false;
    for (let messages = takeSteering(); messages.length > 0; messages = takeSteering()) {
      for (const said of messages) {
        try {
          const refusal = await steeringRefusal(budget, prompt, said.text);
          if (refusal) {
            emit({ type: 'returned', texts: [said.text] });
            throw new ExpectedError(refusal);
          }
          await this.#join(said, []);
          hasJoined = true;
        } catch (error) {
          emit({ type: 'notice', level: 'error', text: describeError(error) });
        }
      }
    }
    return hasJoined;
  }

  /** A `fresh` turn whose prompt is too large or is rejected is taken back, so that it does not block the next. */
  async #ask(fresh?: TurnInfo): Promise<Reply> {
    const { journal, emit } = this.scope;
    try {
      const reply = await takeStep({ ...this.scope, tellNews: () => this.#tellNews() }, fresh !== undefined);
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
      this.#tell('', { notes: [restart] });
    }
    const stop = results.find((result) => result.stop)?.stop;
    if (stop) throw new ExpectedError(stop);
    const calls = callsOf(message).map(({ name, args }) => [name, args]);
    const texts = results.map(({ output, report }) => output.text.replace(wayBack(report.id), ''));
    const verdict = this.#repetition.observe(JSON.stringify([calls, texts]));
    if (signal.aborted || verdict === 'fine') return;
    if (verdict === 'nudge') this.#tell('', { notes: [REPEAT_NUDGE] });
    else
      throw new ExpectedError('Stopped: the model kept making the same calls with the same results. Give it a hint.');
  }

  #withAddenda(result: CallResult): { text: string; facts?: Facts } {
    return this.scope.pipeline.withAddenda(result, this.scope.budget.gauge().resultChars);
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
    throw new LimitError(
      'output',
      'The reply was cut off at the output limit. Say "continue", or raise max_output_tokens.',
    );
  }
}
