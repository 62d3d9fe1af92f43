// Which folders a checkpoint enters.
import type fs from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { slashed } from '../../../core/slashed.ts';
import { credentialPaths } from '../../../system/files/guarded.ts';
import { readTextIfExists } from '../../../system/files/private-file.ts';
import { statsOf } from '../../../system/files/stamp.ts';
import { isFile, isFolder, type Skip } from './entry.ts';
import { MAX_LISTING_BYTES, MB, SMALL_IGNORED_FOLDER } from './limits.ts';
import { childOf, foldersAbove, isWithin, namesIn } from './names.ts';

/** What a restore writes a file as, before it renames it. */
export const DRAFT_NAME = '.oxbow-restore.tmp';

/** Made again by whatever needs them, so they are neither kept nor reported. */
export const CACHE_NAMES = new Set([
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.eslintcache',
  '.parcel-cache',
  '.sass-cache',
  '.turbo',
  '.DS_Store',
  DRAFT_NAME,
]);

const HISTORY_NAMES = new Set(['.git', '.hg', '.svn', '.jj']);
const DEPENDENCY_NAMES = new Set([
  'node_modules',
  'bower_components',
  '.pnpm-store',
  '.venv',
  '.tox',
  '.nox',
  '.gradle',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.dart_tool',
  '.stack-work',
  '.zig-cache',
  '.cache',
]);
/** These may as well hold source, so they count as built only where they are ignored. */
const BUILD_NAMES = new Set([
  'target',
  'build',
  '_build',
  '.build',
  'dist',
  'obj',
  'coverage',
  'vendor',
  'venv',
  'Pods',
]);
/** Files by which Cargo, Python and conda mark their folders, whatever those are called. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta'];
const SIGNATURE_NAMES = 500;

function isSmall(top: string): boolean {
  let { entries, bytes } = SMALL_IGNORED_FOLDER;
  const folders = [top];
  for (const folder of folders) {
    const names = namesIn(folder) ?? [];
    entries -= names.length;
    if (entries < 0) return false;
    for (const name of names) {
      if (CACHE_NAMES.has(name) || HISTORY_NAMES.has(name) || DEPENDENCY_NAMES.has(name)) continue;
      const stats = statsOf(childOf(folder, name));
      if (!stats) continue;
      if (!isFolder(stats)) bytes -= stats.size;
      else if (stats.size > MAX_LISTING_BYTES) return false;
      else folders.push(childOf(folder, name));
    }
  }
  return bytes >= 0;
}

/** When a skipped folder or something directly in it last changed. Hidden names there are tools' caches. */
export function lastChangeIn(folder: string, stats: fs.Stats): number {
  const names = stats.size > MAX_LISTING_BYTES ? [] : (namesIn(folder) ?? []);
  const shown = names.filter((name) => !name.startsWith('.') && !CACHE_NAMES.has(name)).slice(0, SIGNATURE_NAMES);
  return Math.max(stats.ctimeMs, ...shown.map((name) => statsOf(childOf(folder, name))?.ctimeMs ?? 0));
}

/** Judges folders for one look. It reads the `.gitignore` files under `roots`, and nothing else of git's. */
export class Coverage {
  readonly #rules = new Map<string, Ignore | undefined>();
  readonly #credentials = credentialPaths();

  constructor(private readonly roots: readonly string[]) {}

  #rulesIn(folder: string): Ignore | undefined {
    if (this.#rules.has(folder)) return this.#rules.get(folder);
    const file = childOf(folder, '.gitignore');
    const stats = statsOf(file);
    let rules: Ignore | undefined;
    try {
      if (stats && isFile(stats) && stats.size < MB) {
        rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(readTextIfExists(file) ?? '');
      }
    } catch {
      // What cannot be read ignores nothing.
    }
    this.#rules.set(folder, rules);
    return rules;
  }

  #isIgnored(folder: string): boolean {
    for (const above of foldersAbove(folder)) {
      if (!this.roots.some((root) => isWithin(root, above))) break;
      const verdict = this.#rulesIn(above)?.test(`${slashed(path.relative(above, folder))}/`);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }

  /** The names in a folder that is to be entered, or why it is not. */
  judge(folder: string, stats: fs.Stats): string[] | NonNullable<Skip> {
    if (this.roots.includes(folder)) return namesIn(folder) ?? 'limit';
    const name = path.basename(folder);
    if (HISTORY_NAMES.has(name)) return 'git';
    if (DEPENDENCY_NAMES.has(name) || this.#credentials.includes(folder)) return 'bulk';
    if (stats.size > MAX_LISTING_BYTES) return 'limit';
    if (this.#isIgnored(folder) && (BUILD_NAMES.has(name) || !isSmall(folder))) return 'bulk';
    const names = namesIn(folder) ?? 'limit';
    return MARKERS.some((marker) => names.includes(marker)) ? 'bulk' : names;
  }
}
