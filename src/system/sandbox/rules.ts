// What a confinement means for each path, whichever system enforces it.
import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import type { Confinement } from '../../core/permission.ts';
import { credentialPaths } from '../files/guarded.ts';
import { repositoryTop } from '../git/repository-top.ts';
import { isInside } from '../paths.ts';
import type { Barrier, SandboxOptions } from './contract.ts';
import { controlPaths, gitFolders } from './repository.ts';

export interface Rule {
  path: string;
  /** `read` also shows what would be hidden; `protect` only takes writing away. `private` has other content. */
  kind: 'write' | 'read' | 'protect' | 'hide' | 'private';
}

export const rulesOf = (kind: Rule['kind'], paths: string[] = []): Rule[] =>
  paths.map((file) => ({ path: file, kind }));

/** The file's path without symlinks, if it exists. */
export function realPath(file: string): string | undefined {
  try {
    return fs.existsSync(file) ? fs.realpathSync.native(file) : undefined;
  } catch {
    return undefined;
  }
}

/** The one file or folder that a pattern names, if it is no more than that. */
export function literalOf(pattern: string): string | undefined {
  const { base, glob } = picomatch.scan(pattern, { unescape: true });
  return glob === '' || glob === '**' ? base || '/' : undefined;
}

const literals = (patterns: string[]): string[] => patterns.flatMap((pattern) => literalOf(pattern) ?? []);

/** The `.git` of each folder's repository, which may lie above the folder. */
const dotGits = (folders: string[]): string[] =>
  folders.flatMap((folder) => repositoryTop(folder) ?? []).map((top) => path.join(top, '.git'));

/** The git folders that the command may write. */
export function openGitFolders({ folders, access, isReadOnly }: Confinement): string[] {
  return access.git && !isReadOnly ? dotGits(folders).flatMap(gitFolders) : [];
}

/**
 * The rules that need no search, with `guards` in their place among them. Of two rules for one path, the later
 * holds; otherwise the one for the nearer folder.
 */
export function standingRules(confinement: Confinement, options: SandboxOptions, guards: Rule[]): Rule[] {
  const { folders, access, isReadOnly } = confinement;
  const open = openGitFolders(confinement);
  const repositories = dotGits(folders).flatMap((dotGit) => [dotGit, ...gitFolders(dotGit)]);
  const controls = open.flatMap((folder) => controlPaths(folder));
  return [
    ...rulesOf('read', repositories),
    ...rulesOf(isReadOnly ? 'read' : 'write', folders),
    ...guards,
    ...rulesOf('write', open),
    ...rulesOf('protect', [...controls, ...literals(confinement.readOnlyPatterns)]),
    ...rulesOf('hide', [...credentialPaths(), ...options.ownFolders, options.cacheDir]),
    ...rulesOf('hide', literals(confinement.hiddenPatterns)),
    ...rulesOf('read', confinement.readable),
    ...rulesOf('write', isReadOnly ? [] : access.write),
  ];
}

/** The rule that holds for `file`, among rules by path. */
export function ruleAt<Held extends Rule>(rules: Map<string, Held>, file: string): Held | undefined {
  return rules.get(file) ?? (file === '/' ? undefined : ruleAt(rules, path.dirname(file)));
}

export function barrierOf(rule: Rule | undefined): Barrier | undefined {
  if (rule?.kind === 'write') return undefined;
  return rule?.kind === 'hide' || rule?.kind === 'private' ? 'hidden' : 'read-only';
}

/** One rule for each real path where it makes a difference, outer paths first. `revealed` are not hidden. */
export function settle<Held extends Rule>(rules: Held[], revealed: string[] = []): Map<string, Held | Rule> {
  const shown = revealed.flatMap((file) => realPath(file) ?? []);
  const latest = new Map<string, Held | Rule>();
  const reals = new Map([...new Set(rules.map((rule) => rule.path))].map((file) => [file, realPath(file)]));
  for (const rule of rules) {
    const real = reals.get(rule.path);
    if (!real || (rule.kind === 'hide' && shown.includes(real))) continue;
    if (rule.kind !== 'protect' || latest.get(real)?.kind !== 'hide') latest.set(real, { ...rule, path: real });
  }
  for (const file of shown) {
    const around = [...latest.values()].filter((rule) => isInside(rule.path, file));
    const [nearest] = around.sort((a, b) => b.path.length - a.path.length);
    if (barrierOf(nearest) === 'hidden') latest.set(file, { path: file, kind: 'read' });
  }
  const settled = new Map<string, Held | Rule>();
  for (const rule of [...latest.values()].sort((a, b) => a.path.length - b.path.length)) {
    const outer = barrierOf(ruleAt(settled, rule.path));
    const isIdle = {
      write: outer === undefined,
      read: outer === 'read-only',
      protect: outer !== undefined,
      hide: outer === 'hidden',
      private: false,
    }[rule.kind];
    if (!isIdle) settled.set(rule.path, rule);
  }
  return settled;
}
