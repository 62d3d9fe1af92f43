// Where a repository keeps its data, and which parts of that can make git run code.
import fs from 'node:fs';
import path from 'node:path';

/** In a git folder. `commondir` makes git take its configuration from elsewhere. */
export const CONTROL_NAMES = ['config', 'config.worktree', 'hooks', 'commondir'];

const MAX_MODULE_DEPTH = 6;
const MAX_READ_BYTES = 100_000;
/** What `git init` and `git clone` write, and a name for commits. */
const PLAIN_SETTINGS: Record<string, RegExp> = {
  core: /^(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode|autocrlf)$/,
  extensions: /^(?:objectformat|refstorage)$/,
  remote: /^(?:url|fetch|tagopt)$/,
  branch: /^(?:remote|merge)$/,
  user: /^(?:name|email)$/,
};

/** A command may have left a FIFO or a huge file in its place. */
export function readSmallFile(file: string): Buffer | undefined {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < MAX_READ_BYTES ? fs.readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}

/** The git folder that `dotGit` is or names, and after it the one that a worktree shares with the others. */
export function gitFolders(dotGit: string): string[] {
  const named = /^gitdir: (.+)/.exec(readSmallFile(dotGit)?.toString() ?? '')?.[1];
  const own = named ? path.resolve(path.dirname(dotGit), named.trim()) : dotGit;
  if (!fs.existsSync(path.join(own, 'HEAD'))) return [];
  const common = readSmallFile(path.join(own, 'commondir'))?.toString().trim();
  return common ? [own, path.resolve(own, common)] : [own];
}

/** The control files of a git folder and of its worktrees and submodules, whether or not they exist. */
export function controlPaths(gitFolder: string, depth = 0): string[] {
  const isGitFolder = fs.existsSync(path.join(gitFolder, 'HEAD'));
  // A submodule's name may hold slashes.
  const inner = isGitFolder
    ? ['worktrees', 'modules'].flatMap((name) => namesIn(path.join(gitFolder, name)))
    : namesIn(gitFolder);
  return [
    ...(isGitFolder ? CONTROL_NAMES.map((name) => path.join(gitFolder, name)) : []),
    ...(depth < MAX_MODULE_DEPTH ? inner.flatMap((folder) => controlPaths(folder, depth + 1)) : []),
  ];
}

function isPlainConfig(text: string): boolean {
  let section = '';
  return text.split('\n').every((line) => {
    const header = /^\[(\w+)(?: "[^"\\]*")?\]$/.exec(line)?.[1];
    section = header ?? section;
    const key = /^\s*(\w+) = [^\\]*$/.exec(line)?.[1];
    return header || !line || (key && Object.hasOwn(PLAIN_SETTINGS, section) && PLAIN_SETTINGS[section]?.test(key));
  });
}

/** What there is at the control path `file` that could run code. A new repository has nothing. */
export function activeParts(file: string): string[] {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return [];
  const name = path.basename(file);
  if (name === 'hooks' && stats.isDirectory()) return namesIn(file).filter((hook) => !hook.endsWith('.sample'));
  const text = name === 'config' && stats.isFile() ? readSmallFile(file)?.toString() : undefined;
  return text !== undefined && isPlainConfig(text) ? [] : [file];
}
