import { ExpectedError } from '../../core/errors.ts';
import { type Finder, finderOf, termsOf } from '../../core/terms.ts';
import { KEY_CHARS } from './word-keys.ts';

const MAX_QUERY_CHARS = 1000;
/** They ask for a place, and say nothing of what is in it. */
const ASKING = new Set(
  `all also among because being between both code decide decides declared defined definition down during each every file
  files get gets handled happens here if implement implementation implemented implements itself just located logic make
  makes more most no not off one ones only other out over own same several something still such tell tells themselves
  these those through too under until use used uses using very whether while without work worked works`.split(/\s+/),
);
/** What is left of "failure", "colour", "normalise", "quickly" and "faked" once they are stemmed, and can go too. */
const ENDING = /(?<=^[a-z]{4,})(?:ur|(?<=i)[sz]|(?<!l)ly|ally|ment|ity)$|(?<=^[a-z]{2}[^e]e)d$/;
/** With an inner capital, an underscore or a digit, a word is a name from the code. */
const IDENTIFIER = /\b\w*(?:[a-z][A-Z]|[A-Z]{2}[a-z]|[a-zA-Z]_\w|[a-zA-Z]\d)\w*/g;

export interface Query {
  terms: string[];
  find: Finder;
  /** For each term: the start of it that files are first sifted by. Empty for one that is too short to tell. */
  probes: string[];
  identifiers: string[];
  /** In lower case. */
  text: string;
}

function probeOf(term: string): string {
  if (/[^\0-\x7f]/.test(term)) return term;
  const start = /^([a-z]+|\d+)/.exec(term.replace(/(?<=...)y$/, ''))?.[0].slice(0, KEY_CHARS) ?? '';
  return start.length > 2 ? start : '';
}

export function parseQuery(question: string): Query {
  const text = question.slice(0, MAX_QUERY_CHARS);
  const telling = text.replace(/\w+/g, (word) => (ASKING.has(word.toLowerCase()) ? '' : word));
  const stems = [telling, text].map(termsOf).find(({ length }) => length > 0);
  if (!stems) throw new ExpectedError('The query has no words. To find punctuation, use grep.');
  const terms = [...new Set(stems.map((stem) => stem.replace(ENDING, '')))].sort((a, b) => b.length - a.length);
  const probes = terms.map(probeOf);
  return {
    terms,
    find: finderOf(terms),
    probes: probes.some(Boolean) ? probes : terms,
    identifiers: [...new Set(text.match(IDENTIFIER))],
    text: text.toLowerCase(),
  };
}
