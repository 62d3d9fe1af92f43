import path from 'node:path';
import { isJsonObject, type Json, type JsonObject } from '../core/json.ts';
import { expandHome } from '../system/paths.ts';
import type { Config } from './schema.ts';

/** The settings that one source gives. */
export interface Layer {
  origin: string;
  config: Config;
}

export const DEFAULTS = {
  permission_mode: 'auto',
  max_steps: 200,
  max_retries: 5,
  ignore: [],
  add_dirs: [],
  notify: 'auto',
  notify_after_s: 15,
  terminal_title: true,
  theme: 'auto',
  density: 'roomy',
  terminal_colours: true,
  screen_reader: false,
  model_titles: true,
  memories: false,
  desktop: { enabled: false, apps: [] },
  permissions: { reviewer: false },
  shell: { timeout_s: 300, sandbox: true, pass_env: [] },
} satisfies Config;

/** Tables merge key by key. Any other value of `over`, a list too, replaces that of `under`. */
export function overlay<T extends object>(under: T, over: T): T {
  const merged = new Map<string, unknown>(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const old = merged.get(key);
    if (value !== undefined) merged.set(key, isJsonObject(old) && isJsonObject(value) ? overlay(old, value) : value);
  }
  return Object.fromEntries(merged) as T;
}

export function mergeLayers(layers: readonly Layer[]): Config {
  return layers.reduce<Config>((merged, layer) => overlay(merged, layer.config), {});
}

/** Whether a model's name is a file, and not `provider:id` or a URI that happens to end in `.gguf`. */
export function isModelFile(name: string): boolean {
  return /\.gguf$/i.test(name) && !/^[\w.-]{2,}:/.test(name);
}

/** Makes the paths in `config` absolute, from `folder`. */
export function anchorPaths(config: Config, folder: string): void {
  const absolute = (file: string): string => path.resolve(folder, expandHome(file));
  if (config.voice?.model && /[\\/]/.test(config.voice.model)) config.voice.model = absolute(config.voice.model);
  if (config.plugins) config.plugins = config.plugins.map(absolute);
  for (const table of [config, ...Object.values(config.profiles ?? {}), ...Object.values(config.models ?? {})]) {
    if (table.model && isModelFile(table.model)) table.model = absolute(table.model);
    const roles: Record<string, string | undefined> = ('roles' in table && table.roles) || {};
    for (const [role, name] of Object.entries(roles)) if (name && isModelFile(name)) roles[role] = absolute(name);
    if ('add_dirs' in table) table.add_dirs = table.add_dirs?.map(absolute);
    if ('sessions_dir' in table && table.sessions_dir) table.sessions_dir = absolute(table.sessions_dir);
  }
}

/** Every value that is no table, with the keys that lead to it. */
export function leavesOf(table: object, above: string[] = []): [string[], Json][] {
  return Object.entries(table as JsonObject).flatMap(([key, value]): [string[], Json][] => {
    if (value === undefined) return [];
    return isJsonObject(value) ? leavesOf(value, [...above, key]) : [[[...above, key], value]];
  });
}

/** A key as TOML spells it. */
export function dottedKey(keys: readonly string[]): string {
  return keys.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join('.');
}
