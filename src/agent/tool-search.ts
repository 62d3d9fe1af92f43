// Finds tools for the gateway, by the start of their names or by keywords.
import type { ToolDefinition } from '../core/model.ts';
import { finderOf, termsOf } from '../core/terms.ts';
import { oneLine, plural } from '../core/text.ts';
import { foldName } from '../core/tool.ts';
import { describeTool } from './gateway.ts';

const MAX_DESCRIBED = 3;
const MAX_FOUND = 15;
const NAME_WEIGHT = 3;

/** Best first. A rare word counts for more, and so does one in a name, above all a short name. */
function ranked(tools: readonly ToolDefinition[], wanted: string): ToolDefinition[] {
  const terms = termsOf(wanted.replace(/^mcp_/i, ''));
  if (terms.length === 0) return [];
  const find = finderOf(terms);
  const entries = tools.map((tool) => {
    const weights = terms.map(() => 0);
    const weigh = (text: string, weight: number): void =>
      find(text, (term) => void weights.fill(weight, term, term + 1));
    weigh(`${tool.description} ${Object.keys(tool.parameters.properties ?? {}).join(' ')}`, 1);
    weigh(tool.name, NAME_WEIGHT + 10 / tool.name.length);
    return { tool, weights };
  });
  const rarities = terms.map((_, at) =>
    Math.log(1 + tools.length / (1 + entries.filter(({ weights }) => weights[at]).length)),
  );
  return entries
    .map(({ tool, weights }) => ({
      tool,
      score: weights.reduce((sum, weight, at) => sum + weight * (rarities[at] ?? 0), 0),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

/** With as much of each description as `maxChars` has room for. */
function listed(tools: readonly ToolDefinition[], maxChars: number): string {
  const names = tools.map(({ name }) => name);
  const spare = Math.min(100, Math.floor((maxChars - names.join(': \n').length) / tools.length));
  if (spare >= 30) return tools.map(({ name, description }) => `${name}: ${oneLine(description, spare)}`).join('\n');
  let room = maxChars - 50;
  const shown = names.filter((name) => {
    room -= name.length + 2;
    return room >= 0;
  });
  const left = names.length - shown.length;
  return shown.join(', ') + (left > 0 ? `, and ${left} more that keywords find` : '');
}

export function searchTools(tools: readonly ToolDefinition[], wanted: string, maxChars: number): string {
  const start = foldName(wanted);
  // `github`, `mcp_github` and `mcp_github_*` all mean a family of tools.
  const family = tools.filter(({ name }) =>
    [name, name.replace(/^[^_]*_/, '')].some((its) =>
      [...its.matchAll(/_|^/g)].some(({ index }) => foldName(its.slice(0, index)) === start),
    ),
  );
  const found = family.length > 0 ? family : ranked(tools, wanted).slice(0, MAX_FOUND);
  if (found.length === 0) return `No tool matches "${wanted}". Try other keywords, or a server's name.`;
  const advice = 'Call one by giving its name and args ({} for none). Its name alone shows its args.';
  const lines = [`${plural(found.length, 'tool')} found. ${advice}`];
  let room = maxChars - advice.length - 20;
  for (const tool of family.length > MAX_DESCRIBED ? [] : found.slice(0, MAX_DESCRIBED)) {
    const line = describeTool(tool);
    if (line.length > room * 0.7) break;
    room -= line.length + 1;
    lines.push(line);
  }
  const rest = found.slice(lines.length - 1);
  return [...lines, ...(rest.length > 0 ? [listed(rest, room)] : [])].join('\n');
}
