// The settings at a repository's top, seen from a workspace that is a folder within it.
import path from 'node:path';
import type { Rule } from '../core/permission.ts';
import { slashed } from '../core/slashed.ts';
import { lowerKeys } from '../system/files/json-file.ts';
import { CLAUDE_SETTINGS } from './config-file.ts';
import { addRestrictions, type HookSettings, noHookSettings, readInto, warningsIn } from './hook-files.ts';

/** A rule of the folder `up`, with its glob as the workspace would write it. */
function from(up: string, rule: Rule): Rule {
  const [, kind, glob] = /^(read|edit): (?![/~])(?:\.\/)?(.*)$/.exec(rule.text) ?? [];
  if (!glob) return rule;
  const isAnywhere = !/\/./.test(rule.text);
  return { ...rule, text: `${kind}: ${up}/${isAnywhere ? '**/' : ''}${glob}` };
}

export type SettingsAbove = Pick<HookSettings, 'rules' | 'disabledTools' | 'warnings'>;

/** Of the files `names` at `top`, Claude Code's deny and ask rules hold here too. What would need trust is only named. */
export function settingsAbove(top: string, names: string[], root: string): SettingsAbove {
  const up = slashed(path.relative(root, top));
  const found = noHookSettings();
  const unused = names.filter((name) => !CLAUDE_SETTINGS.includes(name));
  for (const name of names.filter((name) => CLAUDE_SETTINGS.includes(name))) {
    const file = readInto(found, path.join(top, name), `${up}/${name}`);
    addRestrictions(found, file, `${up}/${name}`);
    if (lowerKeys(file).hooks) unused.push(`the hooks of ${name}`);
  }
  if (unused.length > 0)
    found.warnings.push(`Not used in this subfolder: ${unused.join(', ')}. oxbow -C ${up} uses them.`);
  return {
    rules: found.rules.map((rule) => from(up, rule)),
    disabledTools: found.disabledTools,
    warnings: warningsIn(found),
  };
}
