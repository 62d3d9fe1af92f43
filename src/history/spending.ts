import type { Bill } from '../core/model.ts';
import type { Entry, Purpose } from './record.ts';

/** What the requests to one model, for one purpose, came to. */
export interface Total {
  model: string;
  purpose: Purpose;
  requests: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Of the requests whose cost is known. */
  costUsd: number;
  /** Requests whose tokens the server never reported. */
  uncounted: number;
  /** Requests whose cost is not known. */
  unpriced: number;
}

type Charge = Bill & Pick<Total, 'model' | 'purpose'>;

const NOTHING = {
  requests: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  uncounted: 0,
  unpriced: 0,
};

function addCharge(totals: Total[], { model, purpose, usage, costUsd }: Charge): void {
  let total = totals.find((other) => other.model === model && other.purpose === purpose);
  if (!total) {
    total = { model, purpose, ...NOTHING };
    totals.push(total);
  }
  total.requests++;
  total.inputTokens += usage?.inputTokens ?? 0;
  total.cachedTokens += usage?.cachedTokens ?? 0;
  total.outputTokens += usage?.outputTokens ?? 0;
  total.costUsd += costUsd ?? 0;
  if (!usage) total.uncounted++;
  if (costUsd === undefined) total.unpriced++;
}

/** The request that `entry` records, if it records one. */
export function chargeOf(entry: Entry): Charge | undefined {
  const of = (model: string, purpose: Purpose, { usage, costUsd }: Bill): Charge => ({
    model,
    purpose,
    usage,
    costUsd,
  });
  if (entry.type === 'usage') return entry;
  if (entry.type === 'reduce' && entry.model) return of(entry.model, 'summary', entry);
  return entry.type === 'message' && entry.message.role === 'assistant'
    ? of(entry.message.model, 'reply', entry)
    : undefined;
}

export function addSpending(totals: Total[], entry: Entry): void {
  const charge = chargeOf(entry);
  if (charge) addCharge(totals, charge);
}
