import type { Price, Usage } from './model.ts';

export const FREE: Price = { input: 0, output: 0 };

/** In US dollars. Unknown without a price, and without `usage` unless the model is free. */
export function costOf(usage: Usage | undefined, price: Price | undefined): number | undefined {
  if (!price) return undefined;
  const { input, output, cacheRead = input, cacheWrite = input } = price;
  if (!usage) return input + output + cacheRead + cacheWrite === 0 ? 0 : undefined;
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens } = usage;
  const fresh = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens);
  return (fresh * input + cachedTokens * cacheRead + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6;
}
