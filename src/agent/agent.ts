import type { TurnChanges } from '../core/changes.ts';
import { ExpectedError } from '../core/errors.ts';
import type { Feature, TurnInfo } from '../core/feature.ts';
import { subjectOf } from '../core/message.ts';
import type { ModelRequest, Progress } from '../core/model.ts';
import type { PendingMessage, SessionEvent, TurnOutcome } from '../core/session.ts';
import type { Journal } from '../history/journal.ts';
import type { Setup } from '../history/record.ts';
import { newId } from '../history/store.ts';
import { describeError } from '../system/log.ts';
import type { ActiveModel } from './active-model.ts';
import { type ApprovalOptions, Approvals } from './approval.ts';
import { changedSections, systemPrompt, templateFor } from './briefing.ts';
import { Pipeline } from './pipeline.ts';
import type { Reply } from './reply.ts';
import { Toolbox } from './toolbox.ts';
import { type Retry, Turn } from './turn.ts';

export interface AgentOptions extends ApprovalOptions {
  root: string;
  journal: Journal;
  features: readonly Feature[];
  promptTemplate: string;
  /** The tools that the lean set sends. The rest go through one more. */
  leanTools: readonly string[];
  maxSteps: number;
  emit(event: SessionEvent): void;
  model(): ActiveModel;
  onReply(reply: Reply): void;
}

/** Runs one session's turns, one after another, and holds the messages that wait for them. */
export class Agent {
  readonly #toolbox: Toolbox;
  readonly #pipeline: Pipeline;
  #pending: PendingMessage[] = [];
  #running?: AbortController;

  constructor(private readonly options: AgentOptions) {
    this.#toolbox = new Toolbox(options.features.flatMap((feature) => feature.tools ?? []));
    this.#pipeline = new Pipeline(this.#toolbox, new Approvals(options), options.features);
  }

  get isBusy(): boolean {
    return this.#running !== undefined;
  }

  submit(message: PendingMessage): void {
    if (this.#running) this.#setPending([...this.#pending, message]);
    else void this.#runTurn(message.text);
  }

  /** Lets the model read the start of the next request while the user types. */
  async warmUp(onProgress: (progress: Progress | undefined) => void): Promise<void> {
    const provider = await this.options.model().provider();
    const opening = this.#opening(await this.#setup(this.#sections(), new AbortController().signal));
    if (!this.isBusy) provider.warmUp?.({ ...opening, messages: this.options.journal.context.messages }, onProgress);
  }

  /** Starts a turn with the call that was last denied. One from an earlier turn than the last is shown again first. */
  retryDenied(): void {
    const { denied, turns } = this.options.journal.context;
    if (!denied) throw new ExpectedError('No call has been denied in this session.');
    const { name, args } = this.#toolbox.unwrap(denied.call);
    const how = denied.turns === turns.length ? 'approved' : 'ask';
    void this.#runTurn(`I approve the call that was denied: ${name} ${subjectOf(args)}`, { call: denied.call, how });
  }

  cancel(): void {
    this.#returnPending();
    this.#running?.abort();
  }

  async #runTurn(prompt: string, retry?: Retry): Promise<void> {
    const { journal, features, emit } = this.options;
    const info = { id: newId(), prompt };
    this.#running = new AbortController();
    const { signal } = this.#running;
    let turn: Turn | undefined;
    let error: string | undefined;
    emit({ type: 'turn_start' });
    try {
      for (const feature of features) feature.beforeTurn?.(info);
      const sections = this.#sections();
      const setup = await this.#setup(sections, signal);
      if (JSON.stringify(setup) !== JSON.stringify(journal.context.setup)) journal.append({ type: 'setup', ...setup });
      const takeSteering = (): string[] => this.#takeSteering();
      turn = new Turn({
        ...this.options,
        pipeline: this.#pipeline,
        opening: this.#opening(setup),
        signal,
        takeSteering,
      });
      await turn.run(info, changedSections(journal.context, sections), retry);
    } catch (thrown) {
      error = describeError(thrown);
      this.#returnPending();
    }
    const outcome: TurnOutcome = error ? 'failed' : signal.aborted ? 'cancelled' : 'completed';
    const changes = await this.#afterTurn(info);
    journal.append({ type: 'turn_end', at: new Date().toISOString(), outcome, error, changes });
    this.#running = undefined;
    emit({ type: 'turn_end', outcome, answer: turn?.answer ?? '', error, changes });

    const [next, ...rest] = this.#pending;
    if (!next) return;
    this.#setPending(rest);
    this.submit(next);
  }

  async #afterTurn(info: TurnInfo): Promise<TurnChanges | undefined> {
    let changes: TurnChanges | undefined;
    for (const feature of this.options.features) {
      try {
        changes = (await feature.afterTurn?.(info)) ?? changes;
      } catch (error) {
        this.options.emit({ type: 'notice', level: 'warning', text: describeError(error) });
      }
    }
    return changes;
  }

  /** The system prompt and the tools suit the model at hand until one has replied. From then on they are fixed. */
  async #setup(sections: string[], signal: AbortSignal): Promise<Setup> {
    const { journal, promptTemplate, root, leanTools } = this.options;
    const model = this.options.model();
    await model.learnTraits(signal);
    const { setup, messages } = journal.context;
    if (setup && messages.some(({ role }) => role === 'assistant')) return setup;
    const tools = this.#toolbox.definitions(model.toolSet === 'lean' ? leanTools : undefined);
    return { system: systemPrompt(templateFor(model.toolSet, promptTemplate), root, tools, sections), tools };
  }

  #opening(setup: Setup): Omit<ModelRequest, 'messages'> {
    return { ...setup, unlistedTools: this.#toolbox.unlisted(setup.tools) };
  }

  #sections(): string[] {
    return this.options.features.flatMap((feature) => feature.promptSections?.() ?? []);
  }

  #takeSteering(): string[] {
    const steering = this.#pending.filter(({ kind }) => kind === 'steer');
    if (steering.length > 0) this.#setPending(this.#pending.filter(({ kind }) => kind !== 'steer'));
    return steering.map(({ text }) => text);
  }

  #returnPending(): void {
    if (this.#pending.length === 0) return;
    this.options.emit({ type: 'returned', texts: this.#pending.map(({ text }) => text) });
    this.#setPending([]);
  }

  #setPending(messages: PendingMessage[]): void {
    this.#pending = messages;
    this.options.emit({ type: 'pending', messages });
  }
}
