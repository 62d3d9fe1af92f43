// One pass with no index: a place ranks by how many of the query's words it has close together, and how rare they are.

import { type Finder, finderOf } from '../../core/terms.ts';
import type { Item, Kind } from './archive.ts';

export interface Hit {
  item: Item;
  /** From the first of its words to the end of the last. */
  start: number;
  end: number;
  score: number;
}

type Span = [start: number, end: number];

/** A set of terms has a bit for each. */
type TermSet = number;

const NEAR_CHARS = 200;
const SPANS_PER_SET = 3;
const CHARS_PER_TICK = 4e6;
const WEIGHTS: Record<Kind, number> = {
  user: 1.2,
  instructions: 1.1,
  reply: 1.05,
  args: 1,
  result: 1,
  summary: 0.95,
  note: 0.9,
  thought: 0.8,
};
/** For a word that is in the same text or its call, but not near. */
const FAR_WEIGHT = 0.3;
/** For a text that the model has before it, such as the question that made it search. */
const IN_VIEW_WEIGHT = 0.4;
/** For each further place in one text. */
const REPEAT_WEIGHT = 0.7;

const lengthOf = ([start, end]: Span): number => end - start;

/** For each set of terms that `text` has close together, its tightest places. Adds to each term's count of places. */
function spansIn(text: string, terms: string[], find: Finder, counts: number[]): Map<TermSet, Span[]> {
  const spans = new Map<TermSet, Span[]>();
  const latest = terms.map(() => Number.NEGATIVE_INFINITY);
  find(text, (term, at) => {
    const isNewPlace = Math.floor(at / NEAR_CHARS) !== Math.floor((latest[term] as number) / NEAR_CHARS);
    if (isNewPlace) counts[term] = (counts[term] as number) + 1;
    latest[term] = at;
    let set = 0;
    let start = at;
    for (let other = 0; other < latest.length; other++) {
      if (at - (latest[other] as number) > NEAR_CHARS) continue;
      set |= 1 << other;
      start = Math.min(start, latest[other] as number);
    }
    const span: Span = [start, at + (terms[term] as string).length];
    const best = spans.get(set) ?? [];
    const rival = best.find(([, end]) => start - end < NEAR_CHARS) ?? best[SPANS_PER_SET - 1];
    if (rival && lengthOf(rival) <= lengthOf(span)) return;
    spans.set(
      set,
      [...best.filter((other) => other !== rival), span].sort((a, b) => lengthOf(a) - lengthOf(b)),
    );
  });
  return spans;
}

/** Best first, and the newer of two equals. */
export async function rank(items: Item[], terms: string[], inView: Set<string>, signal: AbortSignal): Promise<Hit[]> {
  const find = finderOf(terms);
  const counts = terms.map(() => 0);
  const found: { item: Item; spans: Map<TermSet, Span[]>; weight: number }[] = [];
  let chars = 0;
  for (const item of items.toReversed()) {
    const text = item.text();
    const spans = spansIn(text, terms, find, counts);
    if (spans.size > 0)
      found.push({ item, spans, weight: WEIGHTS[item.kind] * (inView.has(text) ? IN_VIEW_WEIGHT : 1) });
    if ((chars % CHARS_PER_TICK) + text.length >= CHARS_PER_TICK) await new Promise(setImmediate);
    signal.throwIfAborted();
    chars += text.length;
  }

  const rarities = counts.map((count) => Math.log(2 + chars / NEAR_CHARS / (count + 1)));
  const sumOf = (values: number[], set: TermSet): number =>
    values.reduce((sum, value, term) => (set & (1 << term) ? sum + value : sum), 0);
  const lengths = terms.map((term) => term.length + 1);
  const hits = found.flatMap(({ item, spans, weight }) => {
    let anywhere = [...spans.keys()].reduce((all, set) => all | set);
    find(item.about ?? '', (term) => {
      anywhere |= 1 << term;
    });
    const places = [...spans].flatMap(([set, best]) =>
      best.map(([start, end]): Hit => {
        const tightness = sumOf(lengths, set) / (end - start + 1);
        const score = sumOf(rarities, set) * (1 + tightness / 5) + FAR_WEIGHT * sumOf(rarities, anywhere & ~set);
        return { item, start, end, score: score * weight };
      }),
    );
    return apart(places.sort(byScore));
  });
  return hits.sort(byScore);
}

const byScore = (a: Hit, b: Hit): number => b.score - a.score;

/** The best few of one text's places that do not touch. */
function apart(places: Hit[]): Hit[] {
  const kept: Hit[] = [];
  for (const place of places) {
    if (kept.some(({ start, end }) => place.start < end + NEAR_CHARS && start < place.end + NEAR_CHARS)) continue;
    if (kept.push({ ...place, score: place.score * REPEAT_WEIGHT ** kept.length }) === SPANS_PER_SET) break;
  }
  return kept;
}
