import { homedir } from 'node:os';
import path from 'node:path';
import { shortHash } from '../core/hash.ts';

/** Where Oxbow keeps the user's files. None of the folders need exist yet. */
export interface Paths {
  /** `config.toml`, the user's `.env`, `AGENTS.md` and system prompt. */
  config: string;
  /** Sessions, trust, rules, models and runtimes. */
  data: string;
  /** Whatever can be made again, and logs. */
  cache: string;
}

/** `home` is the `--home` flag. */
export function userPaths(home: string | undefined = process.env.OXBOW_HOME): Paths {
  if (home) {
    const root = path.resolve(expandHome(home));
    return { config: root, data: root, cache: path.join(root, 'cache') };
  }
  const under = (variable: string, ...fallback: string[]): string => {
    const base = process.env[variable];
    return path.join(base && path.isAbsolute(base) ? base : path.join(homedir(), ...fallback), 'oxbow');
  };
  if (process.platform === 'win32') {
    const data = under('LOCALAPPDATA', 'AppData', 'Local');
    return { config: under('APPDATA', 'AppData', 'Roaming'), data, cache: path.join(data, 'cache') };
  }
  if (process.platform === 'darwin') {
    return {
      config: under('XDG_CONFIG_HOME', 'Library', 'Application Support'),
      data: under('XDG_DATA_HOME', 'Library', 'Application Support'),
      cache: under('XDG_CACHE_HOME', 'Library', 'Caches'),
    };
  }
  return {
    config: under('XDG_CONFIG_HOME', '.config'),
    data: under('XDG_DATA_HOME', '.local', 'share'),
    cache: under('XDG_CACHE_HOME', '.cache'),
  };
}

/** The user's folder of Claude Code, whose instructions, skills and commands serve here too. */
export const claudeFolder = (): string => process.env.CLAUDE_CONFIG_DIR || path.join(homedir(), '.claude');

/** A file that ships in the package, such as `config/default.toml` or `dist/<entry>.js`. */
export function packagePath(...parts: string[]): string {
  return path.join(PACKAGE_ROOT, ...parts);
}

/** An embedded model's saved states, which hold the text of their conversations. */
export const modelStatesFolder = (paths: Paths): string => path.join(paths.cache, 'model-states');

/** Who the agent is, and who it works for. */
export const identityFile = (paths: Paths): string => path.join(paths.config, 'IDENTITY.md');

/** The local repository of services. It moves with a home, so trust and credentials are kept outside it. */
export const servicesFolder = (paths: Paths): string => path.join(paths.config, 'services');

export const artifactsFolder = (paths: Paths): string => path.join(paths.data, 'artifacts');

/** The browser's profile. It holds cookies, so it never moves with a home. */
export const browserFolder = (paths: Paths): string => path.join(paths.data, 'browser');

/** Only in a home that is an export, or that has taken one in. */
export const homeManifest = (paths: Paths): string => path.join(paths.data, 'home.json');

/** What came from another home and can run code. Nothing in it is used until `oxbow home enable`. */
export const heldFolder = (paths: Paths): string => path.join(paths.data, 'held');

export const automationsFolder = (paths: Paths): string => path.join(paths.data, 'automations');

/** The results of automations, until they are dismissed. */
export const inboxFolder = (paths: Paths): string => path.join(paths.data, 'inbox');

export function expandHome(file: string): string {
  return /^~($|[\\/])/.test(file) ? path.join(homedir(), file.slice(1)) : file;
}

/** `file` with the home folder as `~`. */
export function tildePath(file: string): string {
  return isInside(homedir(), file) ? path.join('~', path.relative(homedir(), file)) : file;
}

/** Whether `file` is `folder` or lies under it. Both are absolute; symlinks are not followed. */
export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** A folder name that stands for one workspace: readable, and unique by a hash of its path. */
export function workspaceKey(root: string): string {
  return `${path
    .basename(root)
    .replace(/[^\w-]+/g, '_')
    .slice(0, 40)}-${shortHash(root)}`;
}
