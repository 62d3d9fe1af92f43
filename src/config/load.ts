import fs from 'node:fs';
import path from 'node:path';
import { attempt, UsageError } from '../core/errors.ts';
import type { Rule } from '../core/permission.ts';
import { inert } from '../core/text.ts';
import { readHubVariablesFrom } from '../system/download/hub-variables.ts';
import { readSettingsFile } from '../system/files/read-file.ts';
import { resolvePath } from '../system/files/workspace-path.ts';
import { repositoryTop } from '../system/git/repository-top.ts';
import { describeError, isExpected } from '../system/log.ts';
import { expandHome, isInside, type Paths, tildePath } from '../system/paths.ts';
import { registerSecret } from '../system/secrets/redact.ts';
import { listSecrets } from '../system/secrets/store.ts';
import { foldersFromWorktree, projectRoot } from '../system/worktree-origin.ts';
import type { SettingsAbove } from './above.ts';
import { rememberedFolders } from './added-folders.ts';
import {
  offerDefaultConfig,
  parseConfig,
  userConfigFile,
  usersClaudeSettingsBeside,
  WORKSPACE_CONFIG,
  WORKSPACE_HOOKS,
} from './config-file.ts';
import { parseUrl } from './endpoint.ts';
import { readUserVariables, type Variables, valueIn } from './env-file.ts';
import type { HookSettings } from './hook-files.ts';
import { anchorPaths, DEFAULTS, type Layer, mergeLayers } from './layers.ts';
import { WORKSPACE_MCP_FILES } from './mcp-files.ts';
import { foldersIn, WORKSPACE_PLUGINS } from './plugin-folders.ts';
import type { PluginSettings } from './plugins.ts';
import { defaultPrompt, ownPrompt, ownPromptFile } from './prompts.ts';
import { builtInProviders, isSecretHeader, keyEnvsOf, overlaid, type ProviderSettings } from './providers.ts';
import { partialWarning, QUICK_START_KEY_NAMES, quickStartIn } from './quick-start.ts';
import type { Config } from './schema.ts';
import type { Flags, Settings } from './settings.ts';
import type { WorkspaceFile } from './trust-store.ts';
import { readWorkspace } from './workspace.ts';

export interface LoadOptions {
  paths: Paths;
  root: string;
  env: NodeJS.ProcessEnv;
  flags: Flags;
}

interface FileLayer extends Layer {
  text: string;
}

export async function fileLayer(text: string, origin: string, folder: string): Promise<FileLayer> {
  const config = await parseConfig(text, origin);
  anchorPaths(config, folder);
  return { origin, config, text };
}

/** A fault that shows only once the files are merged, placed in the strongest file that `has` the key. */
async function faultAt(
  files: FileLayer[],
  keys: string[],
  has: (config: Config) => unknown,
  text: string,
): Promise<UsageError> {
  const file = files.findLast(({ config }) => has(config));
  const { lineOf, placesOf } = await import('./places.ts');
  return new UsageError(inert(file ? `${file.origin}:${lineOf(placesOf(file.text), keys)}: ${text}` : text));
}

async function profileLayers(files: FileLayer[], flag: string | undefined): Promise<Layer[]> {
  const { profile, profiles = {} } = mergeLayers(files);
  const name = flag ?? profile;
  if (name === undefined) return [];
  const config = Object.hasOwn(profiles, name) && profiles[name];
  if (config) return [{ origin: `profile ${name}`, config }];
  const known = Object.keys(profiles).join(', ');
  const wayOut = known ? `The profiles are: ${known}.` : `Add [profiles.${name}] to ${files[0]?.origin}.`;
  throw await faultAt(files, ['profile'], (file) => !flag && file.profile, `There is no profile "${name}". ${wayOut}`);
}

async function allProviders(files: FileLayer[]): Promise<Map<string, ProviderSettings>> {
  const providers = new Map(builtInProviders());
  for (const [name, own] of Object.entries(mergeLayers(files).providers ?? {})) {
    const { base_url, ...rest } = overlaid(providers.get(name), own);
    if (base_url === undefined) {
      const text = `providers.${name} needs a base_url.`;
      throw await faultAt(files, ['providers', name], (file) => file.providers?.[name], text);
    }
    providers.set(name, { ...rest, base_url });
  }
  return providers;
}

function promptLayers(paths: Paths): Layer[] {
  const text = ownPrompt(paths, 'system');
  return text ? [{ origin: tildePath(ownPromptFile(paths, 'system')), config: { system_prompt: text } }] : [];
}

function rulesOf({ origin, config }: Layer): Rule[] {
  return (['deny', 'ask', 'allow'] as const).flatMap((verdict) =>
    (config.permissions?.[verdict] ?? []).map((text) => ({ verdict, text, origin })),
  );
}

/** Returns the names of the variables that can hold one. */
function registerKeys(providers: Map<string, ProviderSettings>, sources: Variables[]): string[] {
  const names = new Set([...QUICK_START_KEY_NAMES, 'HF_TOKEN']);
  for (const provider of [...builtInProviders().values(), ...providers.values()]) {
    for (const name of keyEnvsOf(provider)) names.add(name);
    for (const [name, value] of Object.entries(provider.headers ?? {})) {
      if (isSecretHeader(name)) registerSecret(value.replace(/^(?:Bearer|Basic) /, ''));
    }
  }
  for (const source of sources) for (const name of names) registerSecret(valueIn(source, name));
  return [...names];
}

/** A fault in their list must not stop a run that has its key from elsewhere. */
function storedSecrets(paths: Paths): Pick<Settings, 'secrets'> & { warning?: string } {
  try {
    return { secrets: listSecrets(paths) };
  } catch (error) {
    if (!isExpected(error)) throw error;
    return { secrets: new Map(), warning: describeError(error) };
  }
}

/** One that is gone, or that has become a link to some other place, is left out. */
function addedFolders(paths: Paths, root: string): { folders: string[]; warning?: string } {
  try {
    const isStillThere = (folder: string): boolean => attempt(() => fs.realpathSync.native(folder)) === folder;
    return { folders: rememberedFolders({ paths, root }).filter(isStillThere) };
  } catch (error) {
    if (!isExpected(error)) throw error;
    return { folders: [], warning: describeError(error) };
  }
}

async function hookSettings(paths: Paths, root: string, files: WorkspaceFile[]): Promise<HookSettings> {
  const ownFile = path.join(paths.config, 'hooks.json');
  const claudes = usersClaudeSettingsBeside(root);
  const named = new Map(claudes ? [[tildePath(claudes), claudes]] : []);
  for (const name of WORKSPACE_HOOKS) if (fs.existsSync(path.join(root, name))) named.set(name, path.join(root, name));
  if (named.size === 0 && !fs.existsSync(ownFile))
    return { hooks: [], skipped: [], rules: [], disabledTools: [], warnings: [], notices: [], folders: [] };
  const offers = files.filter(({ kind }) => kind === 'hooks');
  return (await import('./hook-files.ts')).loadHookSettings({ paths, root }, ownFile, named, offers);
}

/** For a subfolder of a repository. A home folder that is one is no project, and its files are the user's own. */
async function topSettings(root: string, home: string): Promise<SettingsAbove | undefined> {
  const top = repositoryTop(root) ?? root;
  if (top === root || top === home) return undefined;
  const names = [WORKSPACE_CONFIG, ...WORKSPACE_HOOKS, ...WORKSPACE_MCP_FILES].filter((name) =>
    fs.existsSync(path.join(top, name)),
  );
  return names.length > 0 ? (await import('./above.ts')).settingsAbove(top, names, root) : undefined;
}

async function pluginSettings(
  paths: Paths,
  root: string,
  [own, project]: Layer[],
  workspaceFiles: WorkspaceFile[],
): Promise<PluginSettings> {
  const folders = {
    user: [...(own?.config.plugins ?? []), ...foldersIn(path.join(paths.config, 'plugins'))],
    project: foldersIn(path.join(root, WORKSPACE_PLUGINS)),
  };
  const hasAny = folders.user.length + folders.project.length > 0;
  const found = hasAny
    ? (await import('./plugins.ts')).loadPlugins(folders, { paths, root, workspaceFiles })
    : { plugins: [], warnings: [] };
  // The trust question could not have shown what they run.
  const warning = `${WORKSPACE_CONFIG} cannot name plugins. Put them, or links to them, in ${WORKSPACE_PLUGINS}.`;
  return project?.config.plugins ? { ...found, warnings: [...found.warnings, warning] } : found;
}

/** Takes the table out of a workspace's file, however far that is trusted. Gives the warning. */
function dropDesktop(project: Layer | undefined): string | undefined {
  if (!project?.config.desktop) return undefined;
  delete project.config.desktop;
  return `[desktop] in ${WORKSPACE_CONFIG} is ignored: only your own settings can allow desktop control.`;
}

/** Runs on every start: a parser loads only when a file gives it something to do. */
export async function loadSettings({ paths, root, env, flags }: LoadOptions): Promise<Settings> {
  const environment: Variables = { origin: 'the environment', values: env };
  const own = await readUserVariables(paths);
  const fromEnvironment = quickStartIn(environment);
  const trustsAll = flags.trust === true;
  const workspace = await readWorkspace({ paths, root, trustsAll, wantsQuickStart: !fromEnvironment });
  const quickStart = fromEnvironment ?? workspace.quickStart ?? quickStartIn(own);
  registerSecret(quickStart?.apiKey);

  const userText = readSettingsFile(userConfigFile(paths));
  if (userText === undefined) offerDefaultConfig(paths);
  const files = [await fileLayer(userText ?? '', tildePath(userConfigFile(paths)), paths.config)];
  if (workspace.configText)
    files.push(await fileLayer(workspace.configText, WORKSPACE_CONFIG, projectRoot({ paths, root })));

  const desktopWarning = dropDesktop(files[1]);

  const home = resolvePath(root, '~');
  const defaults = {
    ...DEFAULTS,
    // A home folder, or one above it, is far more than a project.
    ...((isInside(root, home) || root === path.dirname(root)) && { permission_mode: 'ask' as const }),
    sessions_dir: path.join(paths.data, 'sessions'),
    system_prompt: defaultPrompt('system'),
  };
  const profile = await profileLayers(files, flags.profile);
  const quick = quickStart ? [{ origin: quickStart.origin, config: { model: quickStart.model } }] : [];
  const { model, effort, permissionMode } = flags;
  const hooks = await hookSettings(paths, root, workspace.files);
  const { start } = hooks;
  const above = await topSettings(root, home);
  const layers: Layer[] = [
    { origin: 'default', config: defaults },
    ...(start?.mode === 'ask' ? [{ origin: start.origin, config: { permission_mode: start.mode } }] : []),
    ...promptLayers(paths),
    ...files,
    // A profile that the command line names is as strong as the command line.
    ...(flags.profile ? [...quick, ...profile] : [...profile, ...quick]),
    { origin: 'the command line', config: { model, effort, permission_mode: permissionMode, profile: flags.profile } },
  ];
  const config = mergeLayers(layers) as Config & typeof defaults;
  const providers = await allProviders(files);
  const variables = [environment, own];
  readHubVariablesFrom(env, own.values);
  const stored = storedSecrets(paths);
  const added = addedFolders(paths, root);
  const { plugins, warnings: pluginWarnings } = await pluginSettings(paths, root, files, workspace.files);
  const hookLists = [hooks, ...plugins.map((plugin) => plugin.hooks)];
  const partials = flags.baseUrl ? [] : [partialWarning(environment, false), partialWarning(own, true)];

  return {
    permissionMode: config.permission_mode,
    plansFirstBy: start?.mode === 'plan' && !permissionMode ? start.origin : undefined,
    addedFolders: foldersFromWorktree({ paths, root }, [
      ...new Set([...config.add_dirs, ...hooks.folders.filter((folder) => !isInside(root, folder)), ...added.folders]),
    ]),
    actions: workspace.actions ?? [],
    hooks: { hooks: hookLists.flatMap((list) => list.hooks), skipped: hookLists.flatMap((list) => list.skipped) },
    plugins,
    forMcp: hooks.forMcp,
    rules: [...layers.flatMap(rulesOf), ...hooks.rules, ...(above?.rules ?? [])],
    usesReviewer: config.permissions.reviewer,
    maxSteps: config.max_steps,
    disabledTools: [...(config.disabled_tools ?? []), ...hooks.disabledTools, ...(above?.disabledTools ?? [])],
    maxRetries: config.max_retries,
    ignore: config.ignore,
    preferences: {
      notify: config.notify,
      notifyAfterS: config.notify_after_s,
      setsTerminalTitle: config.terminal_title,
      theme: config.theme.trim().toLowerCase(),
      density: config.density,
      setsTerminalColours: config.terminal_colours,
      usesScreenReader: config.screen_reader,
    },
    usesMemories: config.memories,
    asksForTitles: config.model_titles,
    sessionsDir: config.sessions_dir,
    systemPrompt: config.system_prompt,
    shell: { timeoutS: config.shell.timeout_s, usesSandbox: config.shell.sandbox, passEnv: config.shell.pass_env },
    web: { searchEngine: config.web?.search_engine, searxngUrl: parseUrl(config.web?.searxng_url ?? '')?.href },
    desktop: {
      isOn: config.desktop.enabled,
      apps: config.desktop.apps.map((app) => app.trim().toLowerCase()),
    },
    secretEnvNames: registerKeys(providers, variables),
    warnings: [
      ...partials,
      stored.warning,
      added.warning,
      ...workspace.warnings,
      ...hooks.warnings,
      ...(above?.warnings ?? []),
      ...pluginWarnings,
      desktopWarning,
    ].filter((warning) => warning !== undefined),
    notices: hooks.notices,
    // To refuse another assistant's own settings is no state to be reminded of in every folder.
    untrusted: workspace.files
      .filter(({ verdict, isUsers }) => (isUsers ? !verdict : verdict !== 'trusted'))
      .map(({ name }) => path.resolve(root, expandHome(name))),
    paths,
    root,
    flags,
    model: config.model,
    effort: config.effort,
    roles: config.roles ?? {},
    models: new Map(Object.entries(config.models ?? {})),
    agents: new Map(Object.entries(config.agents ?? {})),
    providers,
    quickStart,
    variables,
    secrets: stored.secrets,
    layers,
    workspaceFiles: workspace.files,
  };
}
