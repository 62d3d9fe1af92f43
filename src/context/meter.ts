interface Reading {
  estimate: number;
  tokens: number;
}

/** Two readings closer than this say little about the slope between them. */
const MIN_SPAN = 150;
/** A small prompt is mostly tools, which a template may render in fewer tokens than their JSON has. */
const TEMPLATE_MATTERS_BELOW = 4000;
/** Text that no server has counted yet may be denser than what came before. */
const GROWTH_MARGIN = 1.1;
/** A count below this share of the estimate is not of the whole prompt. */
const MIN_CREDIBLE_SHARE = 0.35;
/** What English and JSON take at most, for each token of the estimate. */
const PLAIN_SLOPE = 1.5;
/** A tokenizer that spells a script out in bytes takes some six times the estimate. */
const MAX_SLOPE = 8;

/**
 * Turns estimates into one model's tokens, along the line through the smallest and the latest prompt that were really
 * counted. The line's offset is what the chat template adds, and its slope is the tokenizer's appetite.
 */
export class Meter {
  #smallest?: Reading;
  #latest: Reading = { estimate: 0, tokens: 0 };
  #slope = 1;

  /** `setup` is the part of `estimate` that the system prompt and the tools take. */
  observe(estimate: number, tokens: number, setup: number): void {
    if (tokens < estimate * MIN_CREDIBLE_SHARE) return;
    this.#latest = { estimate, tokens };
    const smallest = this.#smallest;
    if (smallest && Math.abs(estimate - smallest.estimate) >= MIN_SPAN) {
      this.#slope = clamp((tokens - smallest.tokens) / (estimate - smallest.estimate), 0.6, MAX_SLOPE);
    } else if (!smallest) {
      this.#slope = clamp(tokens / estimate, estimate < TEMPLATE_MATTERS_BELOW ? 1 : 0.6, PLAIN_SLOPE);
    }
    this.#smallest = smallest && smallest.estimate <= estimate ? smallest : this.#latest;
    // Until the setup has been counted almost alone, an excess is blamed on the messages. As an offset, it would seem
    // to fill the window whatever is removed.
    if (this.#smallest.estimate - setup >= MIN_SPAN) {
      this.#slope = clamp((tokens - setup * PLAIN_SLOPE) / (estimate - setup), this.#slope, MAX_SLOPE);
    }
  }

  tokensOf(estimate: number): number {
    const change = (estimate - this.#latest.estimate) * this.#slope;
    const tokens = this.#latest.tokens + (change > 0 ? change * GROWTH_MARGIN : change);
    return Math.ceil(Math.max(tokens, estimate * MIN_CREDIBLE_SHARE));
  }

  /** The largest estimate that comes to no more than `tokens`. */
  estimateOf(tokens: number): number {
    const change = (tokens - this.#latest.tokens) / this.#slope;
    return Math.floor(this.#latest.estimate + (change > 0 ? change / GROWTH_MARGIN : change));
  }
}

const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));
