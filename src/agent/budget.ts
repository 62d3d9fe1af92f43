import type { ContextUse } from '../core/context-use.ts';
import { ExpectedError } from '../core/errors.ts';
import type { Message } from '../core/message.ts';
import type { ModelRequest, Usage } from '../core/model.ts';
import type { SessionEvent } from '../core/session.ts';
import type { Context } from '../history/context.ts';
import type { Journal } from '../history/journal.ts';
import type { Purpose, ReduceEntry, Revision, Setup } from '../history/record.ts';
import { reduced } from '../history/reduce.ts';
import type { ActiveModel } from './active-model.ts';
import { Gauge } from './gauge.ts';
import type { Opening } from './opening.ts';

/** The user's message alone is more than the window holds. */
export class TooLargeError extends ExpectedError {}

export interface BudgetOptions {
  journal: Journal;
  emit(event: SessionEvent): void;
  /** Asked at each step, since the user may switch it in mid-turn. */
  model(): ActiveModel;
  compactor(): ActiveModel;
  /** The one that describes images for a model that cannot see. */
  viewer(): ActiveModel;
  compactionPrompt(): string;
}

/** One session's context, held up to the window of the model in use. */
export class Budget {
  readonly journal: Journal;
  readonly emit: BudgetOptions['emit'];
  readonly compactor: BudgetOptions['compactor'];
  readonly viewer: BudgetOptions['viewer'];
  readonly compactionPrompt: BudgetOptions['compactionPrompt'];
  readonly #observed = new WeakMap<ActiveModel, Context['counted']>();

  constructor(
    private readonly options: BudgetOptions,
    readonly opening: Opening,
  ) {
    this.journal = options.journal;
    this.emit = options.emit;
    this.compactor = options.compactor;
    this.viewer = options.viewer;
    this.compactionPrompt = options.compactionPrompt;
  }

  /** Learns about the model in use, and gives the session a setup for it, which is fixed once it has replied. */
  async settle(signal: AbortSignal): Promise<ActiveModel> {
    const model = this.options.model();
    await model.learnTraits(signal);
    const { journal, opening } = this;
    if (journal.context.model !== model.spec.name) journal.append({ type: 'model', name: model.spec.name });
    if (!journal.context.hasReplied || !journal.context.setup) opening.adopt(opening.fresh(model));
    return model;
  }

  /** For the model in use, with what its server last counted. */
  gauge(): Gauge {
    const model = this.options.model();
    const { counted, messages, setup, model: name } = this.journal.context;
    const gauge = new Gauge(model, setup && name === model.spec.name ? setup : this.opening.fresh(model));
    if (counted !== this.#observed.get(model) && counted?.model === model.spec.name) {
      gauge.observe(messages.slice(0, counted.messageCount), counted.tokens);
      model.largestPrompt = Math.max(model.largestPrompt, counted.tokens);
      this.#observed.set(model, counted);
    }
    return gauge;
  }

  request(gauge: Gauge, messages: readonly Message[] = this.journal.context.messages): ModelRequest {
    const replyRoom = Math.max(1, gauge.model.window.size - gauge.tokens(messages));
    return { ...this.opening.request(gauge.setup), messages, replyRoom };
  }

  commit(
    how: ReduceEntry['how'],
    revision: Revision,
    { setup, ...cost }: Pick<ReduceEntry, 'usage' | 'costUsd' | 'model'> & { setup?: Setup } = {},
  ): void {
    const { messages } = this.journal.context;
    const before = this.gauge().tokens(messages);
    if (setup) this.opening.adopt(setup);
    const after = this.gauge().tokens(reduced(messages, revision));
    this.journal.append({ type: 'reduce', how, before, after, ...cost, ...revision });
    this.emit({ type: 'reduced', how, before, after });
  }

  /** Logs a request that leaves no other entry. */
  charge(model: ActiveModel, purpose: Purpose, usage: Usage | undefined): void {
    this.journal.append({ type: 'usage', model: model.spec.name, purpose, ...model.bill(usage) });
  }

  use(): ContextUse {
    const gauge = this.gauge();
    const { size, source } = gauge.model.window;
    const { messages, reductions } = this.journal.context;
    const parts = gauge.parts(messages, this.opening.fresh(gauge.model, []).system);
    return { window: size, source, limit: gauge.limit, parts, reductions };
  }
}
