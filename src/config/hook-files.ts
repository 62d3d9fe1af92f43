// What the files that can hold hooks give: the user's own, a project's, and Claude Code's settings.
import fs from 'node:fs';
import path from 'node:path';
import { attempt, UsageError } from '../core/errors.ts';
import type { Hook, HookList } from '../core/hook.ts';
import type { JsonObject } from '../core/json.ts';
import { inert, oneLine } from '../core/text.ts';
import { lowerKeys, parseJsonFile } from '../system/files/json-file.ts';
import { readSettingsFile } from '../system/files/read-file.ts';
import { resolvePath } from '../system/files/workspace-path.ts';
import { expandHome, isInside, type Paths, tildePath } from '../system/paths.ts';
import { redact } from '../system/secrets/redact.ts';
import { projectRoot } from '../system/worktree-origin.ts';
import { claudePermissions, type Permissions } from './claude-permissions.ts';
import { foldersIn, permissionsIn, type StartMode, startModeIn, unusedIn, variablesIn } from './claude-settings.ts';
import { CLAUDE_SETTINGS, usersClaudeSettings } from './config-file.ts';
import { describeHooks, parseHooks } from './hooks.ts';
import { shownValue } from './shown-value.ts';
import type { WorkspaceFile } from './trust-store.ts';

interface Workspace {
  paths: Paths;
  root: string;
}

/** What a file does once it is trusted. */
interface Offered extends HookList, Pick<Permissions, 'rules' | 'untranslated'> {
  disablesHooks: boolean;
  env?: Record<string, string>;
  /** Real paths, so that trust lapses when a link is turned elsewhere. */
  folders?: string[];
}

/** It is told once. */
export interface Notice {
  /** The file that it is about. */
  about: string;
  text: string;
}

export interface HookSettings extends HookList, Pick<Permissions, 'rules' | 'disabledTools'> {
  warnings: string[];
  notices: Notice[];
  folders: string[];
  start?: { mode: StartMode; origin: string };
  forMcp?: McpExtras;
}

/** What Claude Code's settings say of the workspace's `.mcp.json`. */
export interface McpExtras {
  env: Record<string, string>;
  /** By the name of each server that is switched off, the file that says so. */
  offIn: Map<string, string>;
}

type Gathered = HookSettings & { forMcp: McpExtras };

export const noHookSettings = (): Gathered => ({
  hooks: [],
  skipped: [],
  rules: [],
  disabledTools: [],
  warnings: [],
  notices: [],
  folders: [],
  forMcp: { env: {}, offIn: new Map() },
});

const SCRIPT_NAME = /\.(?:[a-z]*sh|py|[cm]?[jt]s|rb|pl|php|ps1)$/;
const PROJECT_VARIABLE = /\$(?:(?:CLAUDE|OXBOW)_PROJECT_DIR\b|\{(?:CLAUDE|OXBOW)_PROJECT_DIR[^}]*\})/g;

const isUsers = (name: string): boolean => name === tildePath(usersClaudeSettings());
const isClaudes = (name: string): boolean => CLAUDE_SETTINGS.includes(name) || isUsers(name);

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
  return parseHooks(isClaudes(name) ? hooks : (hooks ?? events), name);
}

/** Each folder that `file` adds, with the reason if it cannot be one. The user's file must mean the same everywhere. */
async function addedBy(
  file: JsonObject,
  name: string,
  workspace: Workspace,
): Promise<{ folder: string; objection?: string }[]> {
  if (foldersIn(file).length === 0) return [];
  // What it imports would otherwise load before the first screen.
  const { objectionTo } = await import('./folder-objection.ts');
  const root = isUsers(name) ? path.dirname(usersClaudeSettings()) : projectRoot(workspace);
  return foldersIn(file).map((written) => {
    const folder = attempt(() => resolvePath(root, written));
    if (!folder || !fs.existsSync(`${folder}/.`)) return { folder: written, objection: 'there is no such folder' };
    if (isUsers(name) && !path.isAbsolute(expandHome(written)))
      return { folder: written, objection: 'it would be another folder in each project' };
    return { folder, objection: folder === root ? undefined : objectionTo(folder, { ...workspace, root }) };
  });
}

/** A verdict holds for the hooks, their scripts, the variables, the folders and the allow rules, and for no other key. */
export async function offeredPart(text: string, name: string, workspace: Workspace): Promise<string> {
  const file = parseJsonFile(text, name);
  const claudes = isClaudes(name) ? file : {};
  const { hooks, skipped } = hooksIn(file, name);
  const { rules, untranslated } = claudePermissions(permissionsIn(claudes), ['allow'], name);
  const folders = (await addedBy(claudes, name, workspace)).flatMap(({ folder, objection }) =>
    objection ? [] : folder,
  );
  const offered: Offered = {
    hooks: isUsers(name) ? hooks : hooks.map((hook) => ({ ...hook, script: scriptOf(hook, workspace.root) })),
    skipped,
    rules,
    untranslated,
    disablesHooks: String(lowerKeys(claudes).disableallhooks).toLowerCase() === 'true',
    env: variablesIn(claudes),
    folders: folders.length > 0 ? folders : undefined,
  };
  const doesAnything = hooks.length > 0 || rules.length > 0 || offered.disablesHooks || offered.env || offered.folders;
  return doesAnything ? JSON.stringify(offered) : '';
}

export function describeOffered(content: string): string[] {
  const offered = JSON.parse(content) as Offered;
  return [
    ...describeHooks(offered),
    ...(offered.disablesHooks ? ['Switches the hooks of .claude off'] : []),
    ...Object.entries(offered.env ?? {}).map(
      ([name, value]) => `Gives hooks and MCP servers ${name} = ${JSON.stringify(redact(shownValue(name, value)))}`,
    ),
    ...(offered.folders ?? []).map(
      (folder) => `Reads and edits in ${JSON.stringify(tildePath(folder))} as in the workspace`,
    ),
    ...offered.rules.map(({ text }) => `Allows ${text}`),
    ...(offered.untranslated.length > 0 ? [`Oxbow has no allow rule for: ${offered.untranslated.join(', ')}`] : []),
  ];
}

/** A file that cannot be read counts as empty, with a warning. */
export function readInto({ skipped }: HookList, file: string, name: string): JsonObject {
  try {
    return parseJsonFile(readSettingsFile(file) ?? '', name);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    skipped.push({ origin: name, text: `all of it. ${error.message}`, warns: true });
    return {};
  }
}

/** What of Claude Code's settings only restricts, and so needs no trust. */
export function addRestrictions(found: Gathered, file: JsonObject, name: string): void {
  const { rules, disabledTools, untranslated } = claudePermissions(permissionsIn(file), ['deny', 'ask'], name);
  found.rules = found.rules.concat(rules);
  found.disabledTools.push(...disabledTools);
  for (const server of [lowerKeys(file).disabledmcpjsonservers].flat())
    if (typeof server === 'string') found.forMcp.offIn.set(server, name);
  const mode = startModeIn(file);
  if (mode) found.start = { mode, origin: name };
  if (untranslated.length > 0)
    found.warnings.push(
      `${name}: Oxbow has no deny or ask rule for these, so they do not hold: ${untranslated.join(', ')}`,
    );
}

export function warningsIn({ skipped, warnings }: Gathered): string[] {
  const warned = skipped.filter(({ warns }) => warns).map(({ origin, text }) => `${origin}: skipping ${text}`);
  return [...warned, ...warnings].map(inert);
}

/** A project neither switches the user's hooks off nor gives them variables. */
function hooksInForce(hooks: Hook[], trusted: Map<string, Offered>): Hook[] {
  const seen = new Set<string>();
  return hooks.flatMap((hook) => {
    const says = [...trusted].flatMap(([name, offered]) =>
      isClaudes(hook.origin) && (isUsers(name) || !isUsers(hook.origin)) ? offered : [],
    );
    const { origin: _, script: __, ...what } = hook;
    const key = JSON.stringify(what);
    if (says.some(({ disablesHooks }) => disablesHooks) || seen.has(key)) return [];
    seen.add(key);
    return { ...hook, env: Object.assign({}, ...says.map(({ env }) => env)) };
  });
}

/** `files` has the path of each name, the weakest first. `offers` are those of them that wait for trust or have it. */
export async function loadHookSettings(
  workspace: Workspace,
  ownFile: string,
  files: Map<string, string>,
  offers: WorkspaceFile[],
): Promise<HookSettings> {
  const found = noHookSettings();
  const add = ({ hooks = [], skipped = [], rules = [], folders = [], env }: Partial<Offered>): void => {
    found.hooks.push(...hooks);
    found.skipped.push(...skipped);
    found.rules = found.rules.concat(rules);
    found.folders.push(...folders);
    Object.assign(found.forMcp.env, env);
  };
  const trusted = new Map<string, Offered>();

  add(hooksIn(readInto(found, ownFile, tildePath(ownFile)), tildePath(ownFile)));
  for (const [name, about] of files) {
    const file = readInto(found, about, name);
    const offer = offers.find((each) => each.name === name);
    if (offer?.verdict === 'trusted') trusted.set(name, JSON.parse(offer.content));
    // With no offer there is no review, which would name them.
    const skipped = offer ? [] : hooksIn(file, name).skipped;
    add(trusted.get(name) ?? { skipped });
    if (!isClaudes(name)) continue;
    addRestrictions(found, file, name);
    const unused = [
      ...unusedIn(file),
      ...(await addedBy(file, name, workspace)).flatMap(({ folder, objection }) =>
        objection ? `${oneLine(tildePath(folder), 200)} is not added: ${objection}.` : [],
      ),
      ...skipped.flatMap(({ text, warns }) => (warns ? [] : `Skipping ${text}.`)),
    ];
    found.notices.push(...unused.map((text) => ({ about, text: inert(`${name}: ${text}`) })));
  }
  return { ...found, hooks: hooksInForce(found.hooks, trusted), warnings: warningsIn(found) };
}
