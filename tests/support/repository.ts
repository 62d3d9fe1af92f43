import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { tempFolder, writeFiles } from './folders.ts';

/** Keeps the machine's own git settings out of a test. */
export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: os.devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** A real repository on the branch `main`, with `files` as its first commit if there are any. */
export function repository(files = undefined, root = tempFolder()) {
  const env = { PATH: process.env.PATH, ...GIT_ENV };
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });
  const write = (changes) => writeFiles(root, changes);
  function commit(changes, message = 'Change') {
    write(changes);
    git('add', '-A');
    git('commit', '-qm', message);
  }
  git('init', '-qb', 'main');
  if (files) commit(files, 'First');
  return { root, git, write, commit };
}
