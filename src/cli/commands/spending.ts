// The words for what a session has used and cost. A figure that is not known is never shown as a number.
import { formatCount, plural } from '../../core/text.ts';
import type { Total } from '../../history/spending.ts';

type Figure = Exclude<keyof Total, 'model' | 'purpose'>;

const LEAST_SHOWN_USD = 0.0001;
const PURPOSES = {
  reply: '',
  summary: ', summaries',
  review: ', reviews',
  vision: ', images',
  title: ', title',
  commit: ', commits',
  side: ', side questions',
  subagent: ', subagents',
};

const sumOf = (totals: Total[], figure: Figure): number => totals.reduce((sum, total) => sum + total[figure], 0);

function formatDollars(usd: number): string {
  return usd < LEAST_SHOWN_USD ? `under $${LEAST_SHOWN_USD}` : `$${usd.toFixed(usd < 0.1 ? 4 : 2)}`;
}

function tokensOf(totals: Total[]): string {
  if (sumOf(totals, 'uncounted') === sumOf(totals, 'requests')) return 'tokens not reported';
  return `${formatCount(sumOf(totals, 'inputTokens'))} in, ${formatCount(sumOf(totals, 'outputTokens'))} out`;
}

function costOf(totals: Total[]): string {
  const usd = sumOf(totals, 'costUsd');
  if (sumOf(totals, 'unpriced') === 0) return usd > 0 ? formatDollars(usd) : 'nothing';
  return usd >= LEAST_SHOWN_USD ? `at least ${formatDollars(usd)}` : 'unknown';
}

function cacheOf(totals: Total[]): string {
  const [cached, input] = [sumOf(totals, 'cachedTokens'), sumOf(totals, 'inputTokens')];
  if (cached === 0) return input > 0 ? 'none reported' : '';
  return `${Math.floor((100 * cached) / input)}% (${formatCount(cached)} tokens)`;
}

/** Why the cost is nothing, or not all known. */
function remarkOnCost(totals: Total[]): string {
  if (sumOf(totals, 'unpriced') === 0) {
    return sumOf(totals, 'costUsd') > 0 ? '' : ': the model is local or free';
  }
  const priceless = new Set(totals.filter(({ unpriced, uncounted }) => unpriced > uncounted).map(({ model }) => model));
  return priceless.size > 0
    ? `: no price was known for ${[...priceless].join(', ')}. Set models.NAME.price for later requests`
    : `: no usage was reported for ${plural(sumOf(totals, 'unpriced'), 'request')}`;
}

export function spendingRows(totals: Total[]): string[][] {
  const [requests, uncounted] = [sumOf(totals, 'requests'), sumOf(totals, 'uncounted')];
  if (requests === 0) return [['Tokens used', 'none yet']];
  const missing = uncounted > 0 && uncounted < requests ? `, ${uncounted} not reported` : '';
  const shares = totals.map((total, at) => [
    at === 0 ? 'By model' : '',
    `${total.model}${PURPOSES[total.purpose]}: ${tokensOf([total])}, cost ${costOf([total])}`,
  ]);
  return [
    ['Tokens used', `${tokensOf(totals)} (${plural(requests, 'request')}${missing})`],
    ['Cache hits', cacheOf(totals)],
    ['Cost', costOf(totals) + remarkOnCost(totals)],
    ...(totals.length > 1 ? shares : []),
  ];
}
