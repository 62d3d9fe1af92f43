// The `permissions` of Claude Code's settings.
import type { JsonObject } from '../core/json.ts';
import type { Rule } from '../core/permission.ts';
import { oneLine } from '../core/text.ts';
import { translateRule } from './claude-rules.ts';

export interface Permissions {
  rules: Rule[];
  disabledTools: string[];
  /** Those that no rule of Oxbow's says, as they were written. */
  untranslated: string[];
}

/** No rule covers these, so denying one switches it off. */
const TOOLS = new Map([
  ['WebFetch', 'web_fetch'],
  ['WebSearch', 'web_search'],
  ['Grep', 'grep'],
  ['Glob', 'glob'],
  ['Task', 'task'],
  ['Agent', 'task'],
  ['Skill', 'skill'],
  ['TodoWrite', 'todo'],
  ['AskUserQuestion', 'ask_user'],
]);

/** People deny these to keep them out of the context. Hiding them from programs would break every build. */
const GENERATED =
  /[ /](?:node_modules|vendor|\.?venv|__pycache__|dist|build|out|target|obj|coverage|\.next|\.git)(?:\/\**)*$|[.-]lock(?:b|\.json|\.yaml)?$/;

export function claudePermissions(lists: JsonObject, verdicts: Rule['verdict'][], origin: string): Permissions {
  const found: Permissions = { rules: [], disabledTools: [], untranslated: [] };
  for (const verdict of verdicts) {
    const list = lists[verdict] ?? [];
    for (const entry of new Set(Array.isArray(list) ? list : [list])) {
      const written = typeof entry === 'string' ? entry : JSON.stringify(entry);
      const { tool, isWhole, rule: text } = translateRule(written, verdict);
      const disabled = verdict === 'deny' && isWhole && TOOLS.get(tool);
      if (text) found.rules.push({ verdict, text, origin, ...(GENERATED.test(text) && { sparesPrograms: true }) });
      else if (disabled) found.disabledTools.push(disabled);
      else found.untranslated.push(oneLine(written, 80));
    }
  }
  return found;
}
