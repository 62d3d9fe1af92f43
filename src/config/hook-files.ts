// What the files that can hold hooks give: the user's own, a project's, and Claude Code's settings.
import path from 'node:path';
import { attempt, UsageError } from '../core/errors.ts';
import type { Hook, HookList } from '../core/hook.ts';
import { type JsonObject, objectAt } from '../core/json.ts';
import type { Rule } from '../core/permission.ts';
import { inert } from '../core/text.ts';
import { lowerKeys, parseJsonFile } from '../system/json-file.ts';
import { isInside, tildePath } from '../system/paths.ts';
import { readSettingsFile } from '../system/read-file.ts';
import { redact } from '../system/secrets.ts';
import { claudePermissions, type Permissions } from './claude-permissions.ts';
import { CLAUDE_SETTINGS } from './config-file.ts';
import { describeHooks, parseHooks } from './hooks.ts';
import { shownValue } from './shown-value.ts';
import type { WorkspaceFile } from './trust-store.ts';

/** What a workspace's file does once it is trusted. */
interface Offered extends HookList, Pick<Permissions, 'rules' | 'untranslated'> {
  disablesHooks: boolean;
  env?: Record<string, string>;
}

export interface HookSettings extends HookList, Pick<Permissions, 'rules' | 'disabledTools'> {
  warnings: string[];
  forMcp?: McpExtras;
}

/** What Claude Code's settings say of the workspace's `.mcp.json`. */
export interface McpExtras {
  env: Record<string, string>;
  /** By the name of each server that is switched off, the file that says so. */
  offIn: Map<string, string>;
}

const SCRIPT_NAME = /\.(?:[a-z]*sh|py|[cm]?[jt]s|rb|pl|php|ps1)$/;
const PROJECT_VARIABLE = /\$(?:(?:CLAUDE|OXBOW)_PROJECT_DIR\b|\{(?:CLAUDE|OXBOW)_PROJECT_DIR[^}]*\})/g;

/** These steer Claude Code itself, or hold its key. */
const CLAUDES_OWN = /^(ANTHROPIC|CLAUDE|OTEL|DISABLE)_/;

function variablesIn(file: JsonObject): Offered['env'] {
  const pairs = Object.entries(objectAt(lowerKeys(file).env))
    .filter(([name, value]) => /^\w+$/.test(name) && !CLAUDES_OWN.test(name) && typeof value !== 'object')
    .map(([name, value]) => [name, String(value)]);
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** The first script of the workspace that a hook names. */
export function scriptOf({ command, args = [] }: Hook, root: string): Hook['script'] {
  const words = command.replace(/["']/g, '').split(/[\s;&|()]+/);
  for (const word of [...words, ...args]) {
    const file = path.resolve(root, word.replace(PROJECT_VARIABLE, '.'));
    const text = isInside(root, file) ? attempt(() => readSettingsFile(file)) : undefined;
    if (text !== undefined && (text.startsWith('#!') || SCRIPT_NAME.test(file)))
      return { name: path.relative(root, file), text };
  }
  return undefined;
}

/** A file of hooks alone may leave out the key `hooks`. */
function hooksIn(file: JsonObject, name: string): HookList {
  const { $schema: _, description: __, ...events } = file;
  const { hooks } = lowerKeys(file);
  return parseHooks(CLAUDE_SETTINGS.includes(name) ? hooks : (hooks ?? events), name);
}

/** A verdict holds for the hooks, their scripts, the variables and the allow rules, and for no other key of the file. */
export function offeredPart(text: string, name: string, root: string): string {
  const file = parseJsonFile(text, name);
  const isClaudes = CLAUDE_SETTINGS.includes(name);
  const { hooks, skipped } = hooksIn(file, name);
  const { rules, untranslated } = claudePermissions(
    isClaudes ? lowerKeys(lowerKeys(file).permissions) : {},
    ['allow'],
    name,
  );
  const offered: Offered = {
    hooks: hooks.map((hook) => ({ ...hook, script: scriptOf(hook, root) })),
    skipped,
    rules,
    untranslated,
    disablesHooks: isClaudes && String(lowerKeys(file).disableallhooks).toLowerCase() === 'true',
    env: isClaudes ? variablesIn(file) : undefined,
  };
  return hooks.length > 0 || rules.length > 0 || offered.disablesHooks || offered.env ? JSON.stringify(offered) : '';
}

export function describeOffered(content: string): string[] {
  const offered = JSON.parse(content) as Offered;
  return [
    ...describeHooks(offered),
    ...(offered.disablesHooks ? ['Switches the hooks of .claude off'] : []),
    ...Object.entries(offered.env ?? {}).map(
      ([name, value]) => `Gives hooks and MCP servers ${name} = ${JSON.stringify(redact(shownValue(name, value)))}`,
    ),
    ...offered.rules.map(({ text }) => `Allows ${text}`),
    ...(offered.untranslated.length > 0 ? [`Oxbow has no allow rule for: ${offered.untranslated.join(', ')}`] : []),
  ];
}

/** `names` are the workspace's files, and `offers` those of them that wait for trust or have it. */
export function loadHookSettings(
  userFile: string,
  root: string,
  names: string[],
  offers: WorkspaceFile[],
): HookSettings {
  const forMcp: McpExtras = { env: {}, offIn: new Map() };
  const found: HookSettings = { hooks: [], skipped: [], rules: [], disabledTools: [], warnings: [], forMcp };
  const add = ({ hooks = [], skipped = [], rules = [] }: Partial<HookList> & { rules?: Rule[] }): void => {
    found.hooks.push(...hooks);
    found.skipped.push(...skipped);
    found.rules = found.rules.concat(rules);
  };
  const read = (file: string, name: string): JsonObject => {
    try {
      return parseJsonFile(readSettingsFile(file) ?? '', name);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      add({ skipped: [{ origin: name, text: `all of it. ${error.message}`, warns: true }] });
      return {};
    }
  };

  add(hooksIn(read(userFile, tildePath(userFile)), tildePath(userFile)));
  for (const name of names) {
    const file = read(path.join(root, name), name);
    const offer = offers.find((each) => each.name === name);
    const trusted = offer?.verdict === 'trusted' ? (JSON.parse(offer.content) as Offered) : undefined;
    add(trusted ?? (offer ? {} : { skipped: hooksIn(file, name).skipped }));
    Object.assign(forMcp.env, trusted?.env);
    if (!CLAUDE_SETTINGS.includes(name)) continue;
    // They only restrict, so they need no trust.
    const { rules, disabledTools, untranslated } = claudePermissions(
      lowerKeys(lowerKeys(file).permissions),
      ['deny', 'ask'],
      name,
    );
    add({ rules });
    for (const server of [lowerKeys(file).disabledmcpjsonservers].flat())
      if (typeof server === 'string') forMcp.offIn.set(server, name);
    found.disabledTools.push(...disabledTools);
    if (untranslated.length > 0)
      found.warnings.push(
        `${name}: Oxbow has no deny or ask rule for these, so they do not hold: ${untranslated.join(', ')}`,
      );
  }
  const isOff = offers.some(
    ({ verdict, content }) => verdict === 'trusted' && (JSON.parse(content) as Offered).disablesHooks,
  );
  const warned = found.skipped.filter(({ warns }) => warns).map(({ origin, text }) => `${origin}: skipping ${text}`);
  return {
    ...found,
    hooks: found.hooks.flatMap((hook) =>
      CLAUDE_SETTINGS.includes(hook.origin) ? (isOff ? [] : { ...hook, env: forMcp.env }) : hook,
    ),
    warnings: [...warned, ...found.warnings].map(inert),
  };
}
