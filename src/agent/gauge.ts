import { promptLimit, resultChars } from '../context/limits.ts';
import { sizeOfAll, sizeOfSetup, sizeOfTools } from '../context/size.ts';
import type { ContextUse } from '../core/context-use.ts';
import { type Message, resultOf } from '../core/message.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Setup } from '../history/record.ts';
import type { ActiveModel } from './active-model.ts';

/** How requests that start with one setup measure up to one model's window. */
export class Gauge {
  constructor(
    readonly model: ActiveModel,
    readonly setup: Setup,
  ) {}

  /** The most tokens that a prompt may take. */
  get limit(): number {
    return promptLimit(this.model.window.size, this.model.spec.maxOutputTokens);
  }

  /** What messages may take, in estimated tokens. */
  get room(): number {
    return this.model.meter.estimateOf(this.limit) - sizeOfSetup(this.setup);
  }

  get resultChars(): number {
    return resultChars(this.room);
  }

  estimate(messages: readonly Message[]): number {
    return sizeOfSetup(this.setup) + sizeOfAll(messages);
  }

  /** The prompt with these messages was counted. */
  observe(messages: readonly Message[], tokens: number): void {
    this.model.meter.observe(this.estimate(messages), tokens, sizeOfSetup(this.setup));
  }

  tokens(messages: readonly Message[]): number {
    return this.model.meter.tokensOf(this.estimate(messages));
  }

  /** Shares out the prompt's tokens. `template` is the system prompt without what features add. */
  parts(messages: readonly Message[], template: string): ContextUse['parts'] {
    const { system, tools } = this.setup;
    const scale = this.tokens(messages) / this.estimate(messages);
    const whole = estimateTokens(system);
    const own = Math.min(whole, estimateTokens(template));
    const scaled = (size: number): number => Math.round(size * scale);
    return {
      system: scaled(own),
      tools: scaled(sizeOfTools(tools)),
      instructions: scaled(whole - own),
      messages: scaled(sizeOfAll(messages.filter((message) => !resultOf(message)))),
      results: scaled(sizeOfAll(messages.filter(resultOf))),
    };
  }
}
