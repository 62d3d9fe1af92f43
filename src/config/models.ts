import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { HttpModel, ModelSpec } from '../core/model.ts';
import { formatBytes, inert } from '../core/text.ts';
import { expandHome } from '../system/paths.ts';
import { agentModel, knownAgents } from './agents.ts';
import { WORKSPACE_CONFIG } from './config-file.ts';
import { endpointAt, urlOf } from './endpoint.ts';
import { isModelFile, mergeLayers } from './layers.ts';
import { localModels, localSource } from './local-models.ts';
import { builtInAt, builtInProviders, keyName, type ProviderSettings } from './providers.ts';
import { isRole } from './roles.ts';
import type { NamedModel } from './schema.ts';
import {
  endpointOf,
  keyOrigin,
  modelIdsOf,
  providerServer,
  providerUrl,
  quickStartServer,
  type Server,
  serverAt,
} from './servers.ts';
import type { Settings } from './settings.ts';
import { suggestion } from './suggest.ts';
import { USUAL_SERVERS, usualServer } from './usual-servers.ts';

export interface ModelEntry {
  name: string;
  detail: string;
}

function withOptions<T extends ModelSpec>(spec: T, options: NamedModel | undefined): T {
  if (!options) return spec;
  const { price } = options;
  return {
    ...spec,
    price: price
      ? { input: price.input, output: price.output, cacheRead: price.cache_read, cacheWrite: price.cache_write }
      : spec.price,
    contextWindow: options.context_window ?? spec.contextWindow,
    maxOutputTokens: options.max_output_tokens ?? spec.maxOutputTokens,
    effort: options.effort ?? spec.effort,
    thinkingBudget: options.thinking_budget ?? spec.thinkingBudget,
    slots: options.slots ?? spec.slots,
    takesImages: options.vision ?? spec.takesImages,
    toolSet: options.tools ?? spec.toolSet,
    request: options.request ? { ...spec.request, ...(options.request as JsonObject) } : spec.request,
  };
}

/** Moves a model to the wire of its family, unless the user has chosen one. */
function routed(server: Server, id: string, { wire, wires = {} }: ProviderSettings): Server {
  const matches = (pattern?: string): boolean => Boolean(pattern && new RegExp(pattern, 'i').test(id));
  if (wire || server.wire !== 'chat') return server;
  if (!matches(wires.anthropic)) return matches(wires.responses) ? { ...server, wire: 'responses' } : server;
  return { ...server, ...endpointAt(new URL(server.baseUrl.replace(/\/openai\/v1$/, '/anthropic')), 'anthropic') };
}

function hosted(name: string, id: string, server: Server, named?: ProviderSettings): HttpModel {
  const provider = named ?? builtInAt(new URL(server.baseUrl));
  // A URL that spells out another wire than its provider's own is the user's choice.
  const isRouted = named || (provider?.base_url === server.baseUrl && urlOf(server) === server.baseUrl);
  return withOptions(
    { name, id, ...(provider && isRouted ? routed(server, id, provider) : server) },
    provider?.models?.[id],
  );
}

function atUrl(settings: Settings, id: string, url: string, what: string): HttpModel {
  const endpoint = endpointOf(url, what);
  return hosted(`${id}@${urlOf(endpoint)}`, id, serverAt(settings, endpoint));
}

function ofProvider(settings: Settings, name: string, provider: ProviderSettings, id: string | undefined): HttpModel {
  const { fallback = '' } = provider;
  const standIn = settings.providers.get(fallback);
  if (standIn && !settings.secrets.has(keyName(name)) && keyOrigin(settings, fallback)) {
    return ofProvider(settings, fallback, standIn, id);
  }
  const server = providerServer(settings, name, provider);
  const modelId = id || modelIdsOf(settings, provider)[0];
  if (!modelId) throw new UsageError(`Name a model of the provider ${name}, as in ${name}:MODEL-ID.`);
  return hosted(`${name}:${modelId}`, modelId, server, provider);
}

function ofUsualServer(settings: Settings, name: string, id: string): HttpModel {
  if (!id) throw new UsageError(`Name a model of the server, as in ${name}:MODEL-ID.`);
  return hosted(`${name}:${id}`, id, usualServer(settings, name));
}

function modelFile(root: string, name: string): ModelSpec {
  const source = path.resolve(root, expandHome(name));
  if (!fs.existsSync(source)) throw new UsageError(`There is no model file ${inert(source)}.`);
  return { wire: 'embedded', name: source, source };
}

/** How to resolve a name whose form says where its model is. Undefined for a bare id. */
function explicitForm(settings: Settings, name: string): (() => ModelSpec) | undefined {
  const [, id, url] = /^(.+?)@(https?:\/\/.*)$/i.exec(name) ?? [];
  if (id && url) return () => atUrl(settings, id, url, "The URL after the model's @");
  if (name.startsWith('hf:')) return () => ({ wire: 'embedded', name, source: name });
  const [prefix = '', ...rest] = name.split(':');
  const provider = settings.providers.get(prefix);
  if (settings.agents.has(prefix) && (provider || USUAL_SERVERS.has(prefix))) {
    throw new UsageError(`${prefix} is a provider's name. Give [agents.${prefix}] another, such as ${prefix}-cli.`);
  }
  if (provider) return () => ofProvider(settings, prefix, provider, rest.join(':'));
  if (USUAL_SERVERS.has(prefix)) return () => ofUsualServer(settings, prefix, rest.join(':'));
  if (knownAgents(settings).has(prefix)) return () => agentModel(settings, prefix, rest.join(':'));
  if (isModelFile(name)) return () => modelFile(settings.root, name);
  const source = localSource(settings.paths, name);
  return source ? () => ({ wire: 'embedded', name, source }) : undefined;
}

/** The quick start's models go by their bare ids, unless an id would be read as something else. */
function ofQuickStart(settings: Settings, id: string): HttpModel | undefined {
  const { quickStart, flags, models } = settings;
  if (!quickStart) return undefined;
  const server = quickStartServer(quickStart);
  const isTaken = flags.baseUrl || models.get(id)?.model || isRole(id) || explicitForm(settings, id);
  return hosted(isTaken ? `${id}@${urlOf(server)}` : id, id, server);
}

/** A bare id belongs to the server of this run, or else to the built-in provider that lists it. */
function ofBareId(settings: Settings, id: string): ModelSpec {
  const { flags, providers } = settings;
  const served = flags.baseUrl ? atUrl(settings, id, flags.baseUrl, '--base-url') : ofQuickStart(settings, id);
  if (served) return served;
  const listing = [...providers].filter(([, { models = {} }]) => Object.hasOwn(models, id));
  const found = listing.find(([name]) => keyOrigin(settings, name)) ?? listing.find(([, { sign_in }]) => !sign_in);
  if (found) return ofProvider(settings, ...found, id);
  const prefixes = [...new Set([...providers.keys(), ...USUAL_SERVERS.keys()])];
  const known = [...listModels(settings).map((model) => model.name), ...prefixes, ...knownAgents(settings).keys()];
  const near = suggestion(id, known) || suggestion(id.split(':')[0] ?? '', prefixes);
  throw new UsageError(
    inert(
      `Unknown model "${id}".${near} A model is a name from config.toml, PROVIDER:ID (${prefixes.join(', ')}), ` +
        'a .gguf file, an hf: URI or local. For a server of your own, add --base-url URL.',
    ),
  );
}

/** Adds the options of the `[models]` table with the model's name, and the effort in force. */
function finish<T extends ModelSpec>(settings: Settings, spec: T): T {
  const tuned = withOptions(spec, settings.models.get(spec.name));
  return { ...tuned, effort: settings.flags.effort ?? tuned.effort ?? settings.effort };
}

/** What `name` stands for, where it is a role's. Without `main`, that is the model that the settings start with. */
function behindRole(settings: Settings, name: string, main: ModelSpec | undefined): string | ModelSpec {
  const { layers, models, roles, quickStart } = settings;
  const seen = new Set<string>();
  let current = name;
  while (isRole(current) && !models.get(current)?.model) {
    if (seen.has(current))
      throw new UsageError(`The roles ${[...seen].join(', ')} stand for each other, and so for no model.`);
    seen.add(current);
    if (current !== 'main') current = roles[current] ?? 'main';
    else if (main) return main;
    else {
      // `-m ROLE` cannot be what the role falls back to.
      const layer = layers.findLast(({ config }) => config.model !== undefined && !isRole(config.model));
      const fallback = layer?.config.model ?? modelsWithKeys(settings)[0]?.names[0];
      if (!fallback) throw new UsageError(`The role ${name} has no model. Set one with /model ${name} NAME.`);
      current = (layer?.origin === quickStart?.origin && ofQuickStart(settings, fallback)?.name) || fallback;
    }
  }
  return current;
}

/** The result's `name` resolves to the same model again. `main` is the model in use, which roles fall back to. */
export function resolveModel(settings: Settings, typed: string, main?: ModelSpec): ModelSpec {
  if (!typed.trim()) throw new UsageError("The model's name is empty.");
  const name = behindRole(settings, typed.trim(), main);
  if (typeof name !== 'string') return name;
  const named = settings.models.get(name);
  const target = named?.model ?? name;
  const spec = explicitForm(settings, target)?.() ?? ofBareId(settings, target);
  return finish(settings, named ? { ...spec, name } : spec);
}

/** The model for `role`: `main` itself when the role has none of its own. A named agent gives a model's name. */
export function roleModel(settings: Settings, role: string, main: ModelSpec): ModelSpec {
  return resolveModel(settings, role, main);
}

/** The model that the flags, the quick start, the profile or a config file names, in that order. */
export function defaultModel(settings: Settings): ModelSpec | undefined {
  const { flags, quickStart, model, layers } = settings;
  if (flags.baseUrl !== undefined) {
    if (!flags.model) throw new UsageError("--base-url needs -m with the server's id for the model.");
    return finish(settings, atUrl(settings, flags.model, flags.baseUrl, '--base-url'));
  }
  if (model === undefined) return undefined;
  const origin = layers.findLast(({ config }) => config.model !== undefined)?.origin;
  const quick = origin === quickStart?.origin && ofQuickStart(settings, model);
  if (quick) return finish(settings, quick);
  try {
    return resolveModel(settings, model);
  } catch (error) {
    if (!(error instanceof UsageError) || flags.model !== undefined) throw error;
    throw new UsageError(`${error.message}\n${inert(`The model "${model}" is set in ${origin}; -m picks another.`)}`);
  }
}

/** The current models of each provider whose key is present. */
export function modelsWithKeys(settings: Settings): { provider: ProviderSettings; origin: string; names: string[] }[] {
  return [...settings.providers].flatMap(([name, provider]) => {
    const origin = providerUrl(settings, provider) && keyOrigin(settings, name);
    const names = (origin ? modelIdsOf(settings, provider) : []).map((id) => `${name}:${id}`);
    return origin && names.length > 0 ? { provider, origin, names } : [];
  });
}

/** The default model of the first provider that has a key. */
export function modelFromProviderKey(settings: Settings): ModelSpec | undefined {
  const name = modelsWithKeys(settings)[0]?.names[0];
  return name ? resolveModel(settings, name) : undefined;
}

function quickStartEntries(settings: Settings): ModelEntry[] {
  try {
    const spec = settings.quickStart && ofQuickStart(settings, settings.quickStart.model);
    return spec ? [{ name: spec.name, detail: new URL(spec.baseUrl).host }] : [];
  } catch (error) {
    // A broken quick start must not hide the models that work.
    if (error instanceof UsageError) return [];
    throw error;
  }
}

/** What the user can switch to. */
export function listModels(settings: Settings): ModelEntry[] {
  const entries = [
    ...[...settings.models].flatMap(([name, { model }]) => (model ? { name, detail: model } : [])),
    ...Object.entries(settings.roles).map(([name, model]) => ({ name, detail: model })),
    ...quickStartEntries(settings),
    ...modelsWithKeys(settings).flatMap(({ provider, names }) =>
      names.map((name) => ({ name, detail: provider.label ?? '' })),
    ),
    ...localModels(settings.paths).map(({ name, label, bytes, isDownloaded }) => ({
      name,
      detail: `${label}, ${formatBytes(bytes)}, ${isDownloaded ? 'downloaded' : 'runs on this machine'}`,
    })),
    ...[...settings.models.keys()].map((name) => ({ name, detail: 'from config.toml' })),
  ];
  const byName = new Map<string, ModelEntry>();
  for (const entry of entries) if (!byName.has(entry.name)) byName.set(entry.name, entry);
  return [...byName.values()];
}

/** Whether `name` has its meaning from this run's quick start or from the workspace's own file. */
function holdsOnlyHere(settings: Settings, name: string): boolean {
  const own = mergeLayers(settings.layers.filter(({ origin }) => origin !== WORKSPACE_CONFIG));
  if (settings.models.get(name)?.model) return !own.models?.[name];
  const [prefix = ''] = name.split(':');
  if (settings.agents.has(prefix) && !own.agents?.[prefix]) return true;
  if (settings.providers.has(prefix)) return !own.providers?.[prefix] && !builtInProviders().has(prefix);
  return settings.quickStart !== undefined && !explicitForm(settings, name);
}

/** Makes `name` the `model` of the user's config.toml, unless it would stop Oxbow from starting elsewhere. */
export async function rememberModel(settings: Settings, name: string): Promise<void> {
  if (holdsOnlyHere(settings, name)) return;
  const { editConfig } = await import('./edit.ts');
  await editConfig(settings.paths, { keys: ['model'], value: name });
}
