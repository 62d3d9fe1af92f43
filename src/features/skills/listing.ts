// How the model learns which skills there are: a list in its prompt, and a search for what the list has no room for.
import { finderOf, termsOf } from '../../core/terms.ts';
import { oneLine } from '../../core/text.ts';
import { estimateTokens } from '../../core/tokens.ts';
import type { Entry } from './catalogue.ts';

export interface Listing {
  text: string;
  describesAll: boolean;
}

const WINDOW_SHARE = 0.04;
const MIN_TOKENS = 120;
const MAX_TOKENS = 4000;
/** The lengths to which descriptions are cut, until all fit. */
const DESCRIPTION_CHARS = [1536, 500, 300, 200, 140, 100, 70];
const HEADING = 'Skills are instructions for certain tasks. When one fits the task, first call skill {"name": NAME}.';
const NAME_WEIGHT = 3;

export const lineOf = ({ name, description }: Entry, maxChars: number): string =>
  `- ${name}: ${oneLine(description, maxChars)}`;

/** As many of the first `texts` as fit in `maxTokens`, each with a separator. */
function fitting(texts: Iterable<string>, maxTokens: number): string[] {
  const kept: string[] = [];
  let left = maxTokens;
  for (const text of texts) {
    left -= estimateTokens(text) + 1;
    if (left < 0) break;
    kept.push(text);
  }
  return kept;
}

export function listSkills(skills: Entry[], window: number): Listing {
  const budget = Math.min(MAX_TOKENS, Math.max(MIN_TOKENS, window * WINDOW_SHARE));
  function* linesOf(maxChars: number): Iterable<string> {
    for (const skill of skills) yield lineOf(skill, maxChars);
  }
  for (const maxChars of DESCRIPTION_CHARS) {
    const lines = fitting(linesOf(maxChars), budget - estimateTokens(HEADING));
    if (lines.length === skills.length) return { text: [HEADING, ...lines].join('\n'), describesAll: true };
  }
  const heading = `${HEADING} Keywords in the place of NAME search all ${skills.length}.`;
  const names = fitting(
    skills.map(({ name }) => name),
    budget - estimateTokens(`${heading} and more`),
  );
  if (names.length < skills.length) names.push('and more');
  return { text: `${heading}\n${names.join(', ')}`, describesAll: false };
}

export interface Match {
  skill: Entry;
  /** A word of its name, or several of its description, are in the query. */
  isClose: boolean;
}

/** Best first. A word counts by how few skills have it, and more in a name. */
export function searchSkills(skills: Entry[], query: string): Match[] {
  const terms = termsOf(query);
  if (terms.length === 0) return [];
  const find = finderOf(terms);
  const counts = terms.map(() => 0);
  const found = skills.map((skill) => {
    const weights = new Map<number, number>();
    find(skill.description, (term) => weights.set(term, 1));
    find(skill.name, (term) => weights.set(term, NAME_WEIGHT));
    for (const term of weights.keys()) counts[term] = (counts[term] as number) + 1;
    return { skill, weights: [...weights] };
  });
  const rarityOf = (term: number): number => Math.log(1 + skills.length / (counts[term] as number));
  return found
    .filter(({ weights }) => weights.length > 0)
    .map(({ skill, weights }) => ({
      skill,
      isClose: weights.reduce((sum, [, weight]) => sum + weight, 0) >= NAME_WEIGHT,
      score: weights.reduce((sum, [term, weight]) => sum + weight * rarityOf(term), 0),
    }))
    .sort((a, b) => b.score - a.score);
}
