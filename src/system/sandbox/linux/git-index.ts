import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isInside } from '../../paths.ts';
import { repositoryTop } from '../../repository-top.ts';
import { gitFolders } from '../repository.ts';
import { findProgram } from './programs.ts';

const NO_HELPERS = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'core.splitIndex=false'];

let last: { key: string; content: Buffer | undefined } | undefined;

function marked(top: string, index: string, names: string[]): Buffer | undefined {
  const original = fs.readFileSync(index);
  const program = names.some((name) => original.includes(path.basename(name))) && findProgram('git', top);
  if (!program) return undefined;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'oxbow-'));
  const copy = path.join(folder, 'index');
  const git = (args: string[], input?: Buffer): Buffer =>
    execFileSync(program, ['--literal-pathspecs', ...NO_HELPERS.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: top,
      env: { HOME: os.homedir(), GIT_INDEX_FILE: copy },
      input,
      stdio: 'pipe',
      timeout: 5000,
    });
  try {
    fs.writeFileSync(copy, original);
    const tracked = git(['ls-files', '-z', '--', ...names]);
    if (tracked.length === 0) return undefined;
    git(['update-index', '--assume-unchanged', '-z', '--stdin'], tracked);
    return fs.readFileSync(copy);
  } catch {
    return undefined;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * `git diff` fails on a tracked file that is hidden, and `git status` lists it as changed. If there is one, this gives
 * a copy of the index that tells git not to look at it.
 */
export function indexWithout(hidden: string[], root: string): { path: string; content: Buffer } | undefined {
  const top = repositoryTop(root);
  const names = top ? hidden.filter((file) => isInside(top, file)).map((file) => path.relative(top, file)) : [];
  const [gitFolder] = top && names.length > 0 ? gitFolders(path.join(top, '.git')) : [];
  if (!top || !gitFolder) return undefined;
  const index = path.join(gitFolder, 'index');
  const stats = fs.statSync(index, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  const key = JSON.stringify([index, stats.ino, stats.ctimeMs, names]);
  if (last?.key !== key) last = { key, content: marked(top, index, names) };
  return last.content && { path: fs.realpathSync(index), content: last.content };
}
