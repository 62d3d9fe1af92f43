import fs from 'node:fs';
import path from 'node:path';
import { vi } from 'vitest';
import { createWorktree } from '../../src/features/worktrees/create.ts';
import { Plumbing } from '../../src/features/worktrees/plumbing.ts';
import { setUp } from '../support/cli.ts';
import { readTree, tempFolder, writeFiles } from '../support/folders.ts';
import { GIT_ENV, repository } from '../support/repository.ts';

/** What a user can lose in a working tree. */
export function stateOf({ root, git }) {
  return { files: filesOf(root), staged: git('ls-files', '--stage'), head: git('rev-parse', 'HEAD') };
}

export const filesOf = (root) =>
  Object.fromEntries(Object.entries(readTree(root)).filter(([name]) => !/^\.git(\/|$)/.test(name)));

/** A worktree, with the helpers of `repository()`. */
export function sideAt(user, root) {
  const git = (...args) => user.git('-C', root, ...args);
  const write = (changes) => writeFiles(root, changes);
  function commit(changes, message = 'Work') {
    write(changes);
    git('add', '-A');
    git('commit', '-qm', message, '--allow-empty');
  }
  return { root, git, write, commit };
}

/** A checkout with `files` committed, and a worktree of it. */
export async function pair(files, setUpScript = (_root) => {}) {
  for (const [name, value] of Object.entries(GIT_ENV)) vi.stubEnv(name, value);
  const user = repository(files);
  const git = new Plumbing(user.root, []);
  const worktree = await createWorktree(git, {
    home: tempFolder(),
    project: user.root,
    prefix: '',
    name: 'job',
    settingsFiles: ['.oxbow'],
    setUp: async ({ folder }) => setUpScript(folder),
  });
  return { user, git, worktree, agent: sideAt(user, worktree.folder) };
}

/** `setUp()`, whose workspace is a repository. */
export async function project({ files = { 'a.txt': 'one\n' }, env = {}, ...options }) {
  const world = await setUp({ ...options, env: { ...GIT_ENV, ...env } });
  const user = repository(files, world.cwd);
  const home = path.join(world.home, 'worktrees');
  const folderOf = (name) => path.join(home, fs.readdirSync(home)[0], name);
  return { ...world, user, folderOf, agentIn: (name) => sideAt(user, folderOf(name)) };
}
