// Finding and replacing, a line at a time: JavaScript's `^` and `$` would also match inside a CRLF.
import { attempt } from '../../core/errors.ts';
import type { Matches, Replacement, TextQuery } from '../../core/files-service.ts';
import { searchPattern } from '../../core/search.ts';

const MAX_LISTED = 100_000;

/** Throws a `SyntaxError`. Unicode mode keeps an emoji whole, but refuses needless escapes such as `\-`. */
function compile({ pattern, isRegex, matchesCase }: TextQuery): RegExp {
  const source = isRegex ? pattern : searchPattern(pattern).source;
  const flags = matchesCase ? 'gs' : 'gis';
  return attempt(() => new RegExp(source, `${flags}u`)) ?? new RegExp(source, flags);
}

function eachMatch(
  text: string,
  query: TextQuery,
  visit: (match: RegExpMatchArray, start: number, lineEnding: string) => void,
): void {
  const regex = compile(query);
  let ending = '\n';
  for (let start = 0; start < text.length; ) {
    const newline = text.indexOf('\n', start);
    if (newline >= 0) ending = text[newline - 1] === '\r' ? '\r\n' : '\n';
    const next = newline < 0 ? text.length : newline + 1;
    const line = text.slice(start, newline < 0 ? next : next - ending.length);
    if (line.search(regex) >= 0) for (const match of line.matchAll(regex)) visit(match, start + match.index, ending);
    start = next;
  }
}

export function findMatches(text: string, query: TextQuery): Matches {
  const matches: Matches = { starts: [], ends: [], count: 0 };
  eachMatch(text, query, (match, start) => {
    if (++matches.count > MAX_LISTED) return;
    matches.starts.push(start);
    matches.ends.push(start + match[0].length);
  });
  return matches;
}

export type Substitution = Pick<Replacement, 'query' | 'replacement' | 'only'>;

/** What names no group of the pattern stays as it is written. */
function expand(template: string, match: RegExpMatchArray, lineEnding: string): string {
  const fixed: Record<string, string> = { $$: '$', '$&': match[0], '\\n': lineEnding, '\\t': '\t', '\\\\': '\\' };
  return template.replace(/\$(?:[$&]|(\d)|<(\w+)>)|\\[nt\\]/g, (token, number?: string, name?: string) => {
    if (number) return Number(number) < match.length ? (match[Number(number)] ?? '') : token;
    if (name) return match.groups && name in match.groups ? (match.groups[name] ?? '') : token;
    return fixed[token] as string;
  });
}

export function substitute(text: string, { query, replacement, only }: Substitution): { text: string; count: number } {
  const chosen = only && new Set(only);
  let [result, done, count] = ['', 0, 0];
  eachMatch(text, query, (match, start, lineEnding) => {
    if (chosen?.has(start) === false) return;
    result += text.slice(done, start) + (query.isRegex ? expand(replacement, match, lineEnding) : replacement);
    done = start + match[0].length;
    count++;
  });
  return { text: result + text.slice(done), count };
}
