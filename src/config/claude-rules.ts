// Claude Code's permission rules, such as `Bash(npm test:*)`, as Oxbow's.
import type { Rule } from '../core/permission.ts';
import { ruleFault } from '../core/rule.ts';

type Verdict = Rule['verdict'];

const RULE = /^([\w*-]+)\s*(?:\((.*)\))?$/s;

/** `*` may span words there, so one that ends a word also stands for more arguments. */
function commandRule(pattern: string): string | undefined {
  const hasQuotedStar = pattern.match(/'[^']*'|"[^"]*"/g)?.some((quoted) => quoted.includes('*'));
  return hasQuotedStar ? undefined : `run: ${pattern.replace(/:\*$/, ' *').replace(/(?<=\S)\*$/, '* *')}`;
}

/** There, `//` starts an absolute path and `/` one in the project, and `src/**` restricts at any depth. */
function globOf(pattern: string, verdict: Verdict): string {
  if (pattern === '*') return './**';
  if (pattern.startsWith('/')) return pattern.startsWith('//') ? pattern.slice(1) : `.${pattern}`;
  return verdict !== 'allow' && /^(?!(?:\.\.?|~|\*\*)\/|!)[^/]+\/\*\*$/.test(pattern) ? `**/${pattern}` : pattern;
}

function ruleFor(tool: string, pattern: string, verdict: Verdict): string | undefined {
  switch (tool.toLowerCase()) {
    case 'bash':
      return commandRule(pattern);
    case 'read':
      return `read: ${globOf(pattern, verdict)}`;
    case 'edit':
    case 'multiedit':
    case 'write':
      return `edit: ${globOf(pattern, verdict)}`;
    case 'webfetch':
      return pattern.startsWith('domain:') ? `host: ${pattern.slice('domain:'.length).trim()}` : undefined;
    default: {
      const [, server, name = '*'] = /^mcp__(.+?)(?:__(.+))?$/.exec(tool) ?? [];
      return server && pattern === '*' ? `mcp: ${server}/${name}` : undefined;
    }
  }
}

export interface Translation {
  /** Empty when the text is no rule at all. */
  tool: string;
  /** It names the tool, and nothing of its arguments. */
  isWhole: boolean;
  /** Missing when no rule of Oxbow's says the same. */
  rule?: string;
}

export function translateRule(text: string, verdict: Verdict): Translation {
  const [, tool = '', written = ''] = RULE.exec(text.trim().replaceAll('\u00a0', ' ')) ?? [];
  const pattern = written.trim() || '*';
  const rule = ruleFor(tool, pattern, verdict);
  return { tool, isWhole: pattern === '*', rule: rule && !ruleFault(verdict, rule) ? rule : undefined };
}
