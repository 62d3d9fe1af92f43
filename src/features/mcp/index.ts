import type { Admission, Attached, Feature, MessageScope } from '../../core/feature.ts';
import { shortHash } from '../../core/hash.ts';
import { estimateTokens } from '../../core/tokens.ts';
import type { FactReader, Facts } from '../../core/tool.ts';
import type { Server } from './server.ts';
import type { McpServers } from './servers.ts';

/** The names of tools get what the section leaves of this, by an estimate that can be a fifth too low. */
const PROMPT_TOKENS = 230;
const MIN_NOTE_TOKENS = 25;
const MAX_MENTIONS = 20;
const MENTION = /(?<=^|\s)@([\w-]+):([a-z][\w+.-]*:\S*[^\s.,;:!?)])/gi;

/** As many names as fit in `maxTokens`. */
function noteOn({ name, tools }: Server, maxTokens: number): string {
  const prefix = `mcp_${name}_`;
  const note = (count: number): string => {
    const names = tools.slice(0, count).map((tool) => tool.name.slice(prefix.length));
    return `Tools ${prefix}*: ${[...names, ...(count < tools.length ? [`${tools.length - count} more`] : [])].join(', ')}.`;
  };
  let count = 1;
  while (count < tools.length && estimateTokens(note(count + 1)) <= maxTokens) count++;
  return note(count);
}

export function mcpFeature(servers: McpServers, fact: FactReader): Feature {
  const { inUse } = servers;
  if (inUse.length === 0) return {};
  const section =
    `MCP servers with more tools: ${inUse.map(({ name }) => `mcp_${name}`).join(', ')}. ` +
    'To find their tools, call tool with one of these or keywords as name.';
  const share = (PROMPT_TOKENS - estimateTokens(section)) / inUse.length;

  /** The tools of the servers that are ready. It waits for none. */
  function news(): { notes: string[]; facts: Facts } {
    const notes: string[] = [];
    const facts: Facts = {};
    for (const server of share < MIN_NOTE_TOKENS ? [] : inUse.filter(({ tools }) => tools.length > 0)) {
      const note = noteOn(server, share);
      const key = `told:mcp:${server.name}`;
      if (fact(key) === shortHash(note)) continue;
      notes.push(note);
      facts[key] = shortHash(note);
    }
    return { notes, facts };
  }

  /** `@SERVER:URI` attaches a resource. */
  async function mentioned(typed: string, scope: MessageScope): Promise<Attached[]> {
    const mentions = [...new Map([...typed.matchAll(MENTION)].map((match) => [match[0], match])).values()]
      .flatMap(([, name, uri]) => inUse.filter((server) => server.name === name).map((server) => ({ server, uri })))
      .slice(0, MAX_MENTIONS);
    const attached: Attached[] = [];
    for (const { server, uri } of mentions) {
      const call = (await import('./tools.ts')).prepareResource(server, uri);
      const maxChars = Math.max(500, Math.floor(scope.roomChars() / mentions.length));
      attached.push(await scope.attach(`mcp_${server.name}_resources_read`, call, { maxChars, isApproved: true }));
    }
    return attached;
  }

  return {
    toolSource: servers,
    promptSections: () => [section],
    async beforeMessage({ text, typed = '' }, scope): Promise<Admission> {
      const name = /^\s*\/([\w-]+)(?!\S)/.exec(typed)?.[1] ?? '';
      const attached = await mentioned(typed, scope);
      if (servers.mayBePrompt(name)) {
        const { attachPrompt } = await import('./prompts.ts');
        attached.unshift(await attachPrompt(servers, name, text.replace(/^\s*\S+/, ''), scope));
      }
      return { attached, ...news() };
    },
  };
}
