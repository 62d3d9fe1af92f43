// What a named agent's file says, in Oxbow's words or in Claude Code's.
import { ExpectedError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { foldName } from '../../core/tool.ts';
import type { Definition } from './contract.ts';

export interface AgentFile {
  /** A field of the front matter on one line, or '' without it. Letter case is ignored. */
  field(name: string): string;
  body: string;
}

export interface FileDefinition extends Definition {
  /** For the user. */
  tools: string;
}

/** By folded name: the tools that a name stands for, where it is more than the one that has that name. */
const MEANINGS = new Map(
  Object.entries({
    bash: ['bash', 'interact', 'run_tests', 'git_status', 'git_diff'],
    edit: ['edit', 'apply_patch'],
    multiedit: ['edit', 'apply_patch'],
    write: ['write', 'mkdir', 'move', 'delete'],
    ls: ['read'],
    todowrite: ['todo'],
  }),
);
/** They reach nothing but the subagent's own conversation. */
const ALWAYS = ['tool', 'read_output', 'recall', 'think'];
const ENTRY = /([\w*.-]+)(\([^)]*\))?(?:["']?\s*:\s*(true|false)\b)?/gi;

export const GENERAL: Definition = { prompt: '', allowsTool: () => true, isReadOnly: false };

/** By the names that models know from other assistants. A file with such a name wins. */
export function builtIn(name: string): Definition | undefined {
  if (/^(general(purpose)?|default|worker|task|none|)$/.test(foldName(name))) return GENERAL;
  return /^(explorer?|plan)$/.test(foldName(name)) ? { ...GENERAL, name: 'explore', isReadOnly: true } : undefined;
}

/** `mcp__github` and `mcp__github__*` stand for all the tools of that server. */
function names(entry: string, tool: string): boolean {
  const [, server] = /^mcp__((?:(?!__).)+)$/i.exec(entry) ?? [];
  if (server && server !== '*') return tool.toLowerCase().startsWith(`mcp_${server.toLowerCase()}_`);
  if (entry.endsWith('*')) return tool.toLowerCase().startsWith(entry.slice(0, -1).replaceAll('__', '_').toLowerCase());
  return MEANINGS.get(foldName(entry))?.includes(tool) ?? foldName(entry) === foldName(tool);
}

/** `tools` is a list in any spelling, or a table of `NAME: false`, which leaves all others on. */
function toolsOf(tools: string, disallowed: string): Pick<FileDefinition, 'allowsTool' | 'tools'> {
  const entries = [...tools.matchAll(ENTRY)];
  const isTable = entries.some(([, , , flag]) => flag);
  const nameOf = ([, name = '']: RegExpMatchArray): string => name;
  const isAll = !tools || isTable || /^(all( tools)?|inherit)$/i.test(tools);
  const allowed = isAll ? undefined : entries.map(nameOf);
  const switchedOff = entries.filter(([, , , flag]) => flag?.toLowerCase() === 'false');
  const denied = [...switchedOff, ...disallowed.matchAll(ENTRY)].map(nameOf);
  const isIn = (list: string[], tool: string): boolean => list.some((entry) => names(entry, tool));
  return {
    allowsTool: (tool) => !isIn(denied, tool) && (!allowed || ALWAYS.includes(tool) || isIn(allowed, tool)),
    tools: `${allowed ? allowed.join(', ') || 'no tools' : 'all tools'}${denied[0] ? ` but ${denied.join(', ')}` : ''}`,
  };
}

/** `model` is as it was written. Throws an `ExpectedError` that completes "It is skipped, since …". */
export function parseDefinition(name: string, { field, body }: AgentFile): FileDefinition {
  const value = (...words: string[]): string =>
    (field(words.join('')) || field(words.join('-'))).replace(/(^|\s)#.*/, '').trim();
  const steps = value('max', 'turns') || value('max', 'steps');
  if (steps && !/^[1-9]\d*$/.test(steps))
    throw new ExpectedError(`its maxTurns is "${oneLine(steps, 20)}", and must be a whole number above 0`);
  const model = value('model');
  return {
    name,
    prompt: body,
    model: model && model.toLowerCase() !== 'inherit' ? model : undefined,
    ...toolsOf(value('tools') || value('allowed', 'tools'), value('disallowed', 'tools')),
    isReadOnly: /^(plan|read-only)$/i.test(value('permission', 'mode')),
    usesWorktree: /^worktree$/i.test(value('isolation')),
    maxSteps: steps ? Number(steps) : undefined,
  };
}
