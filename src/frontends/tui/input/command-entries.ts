import { foldCase, fuzzyMatch, wordsOf } from '../../../core/fuzzy.ts';
import type { CommandInfo } from '../../../core/session.ts';
import type { MenuEntry } from './menu.ts';

export interface CommandEntry extends MenuEntry {
  /** The query is its name or the start of that, so it is surely the command that was meant. */
  isSure: boolean;
}

const MIN_DESCRIPTION_QUERY = 3;

function describes(description: string, query: string): boolean {
  const words = foldCase(description).split(/[^\w]+/);
  const isThere = (asked: string): boolean => words.some((word) => word.startsWith(asked));
  return query.length >= MIN_DESCRIPTION_QUERY && wordsOf(query).every(isThere);
}

/** The exact name, names and then aliases that start with the query, fuzzy matches, and last descriptions. */
export function commandEntries(commands: CommandInfo[], typed: string): CommandEntry[] {
  const query = foldCase(typed);
  const ranked = commands.flatMap(({ name: own, aliases = [], description }) => {
    const names = [own, ...aliases];
    const starting = names.includes(query) ? query : names.find((name) => name.startsWith(query));
    const name = starting ?? own;
    const match = fuzzyMatch(query, name);
    if (!match && !describes(description, query)) return [];
    const tier = [name === query, starting === own, starting, match, true].findIndex(Boolean);
    const positions = match?.positions.map((at) => at + 1);
    const entry = { label: `/${name}`, positions, detail: description, isSure: starting !== undefined };
    return { tier, score: starting === undefined ? (match?.score ?? 0) : 0, entry };
  });
  return ranked.sort((a, b) => a.tier - b.tier || b.score - a.score).map(({ entry }) => entry);
}
