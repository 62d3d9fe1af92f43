// The settings at a repository's top, seen from a workspace that is a folder within it.
import fs from 'node:fs';
import path from 'node:path';
import type { Rule } from '../core/permission.ts';
import { slashed } from '../core/slashed.ts';
import { inert } from '../core/text.ts';
import { lowerKeys } from '../system/files/json-file.ts';
import { CLAUDE_SETTINGS, WORKSPACE_CONFIG, WORKSPACE_HOOKS } from './config-file.ts';
import { addRestrictions, type HookSettings, noHookSettings, readInto } from './hook-files.ts';
import { WORKSPACE_MCP_FILES } from './mcp-files.ts';

/** A rule of the folder `up`, with its glob as the workspace would write it. */
function from(up: string, rule: Rule): Rule {
  const [, kind, glob] = /^(read|edit): (?![/~])(?:\.\/)?(.*)$/.exec(rule.text) ?? [];
  if (!glob) return rule;
  const isAnywhere = !/\/./.test(rule.text);
  return { ...rule, text: `${kind}: ${up}/${isAnywhere ? '**/' : ''}${glob}` };
}

/** What Claude Code's files there restrict holds here too. What would need trust is only named. */
export function settingsAbove(top: string, root: string): Pick<HookSettings, 'rules' | 'disabledTools' | 'warnings'> {
  const up = slashed(path.relative(root, top));
  const found = noHookSettings();
  const unused = [WORKSPACE_CONFIG, ...WORKSPACE_HOOKS, ...WORKSPACE_MCP_FILES].filter(
    (name) => !CLAUDE_SETTINGS.includes(name) && fs.existsSync(path.join(top, name)),
  );
  for (const name of CLAUDE_SETTINGS) {
    const file = readInto(found, path.join(top, name), `${up}/${name}`);
    addRestrictions(found, file, `${up}/${name}`);
    if (lowerKeys(file).hooks) unused.push(`the hooks of ${name}`);
  }
  const warnings = [
    ...found.skipped.map(({ origin, text }) => `${origin}: skipping ${text}`),
    ...found.warnings,
    ...(unused.length > 0 ? [`Not used in this subfolder: ${unused.join(', ')}. oxbow -C ${up} uses them.`] : []),
  ];
  return {
    rules: found.rules.map((rule) => from(up, rule)),
    disabledTools: found.disabledTools,
    warnings: warnings.map(inert),
  };
}
