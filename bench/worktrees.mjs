// What a worktree costs: to make, to hand back and to remove, beside git's own `worktree add`.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { model, scratch, timeOxbow } from './product.mjs';

const SIZES = [
  [1000, 10],
  [10_000, 100],
];

const fileAt = (root, at) => path.join(root, `part${at % 100}`, `file${at}.ts`);

async function measure(files, changed) {
  const root = fs.mkdtempSync(path.join(scratch, 'worktrees-'));
  const env = { PATH: process.env.PATH, HOME: scratch };
  const identity = ['-c', 'user.name=b', '-c', 'user.email=b@example.com', '-c', 'gc.auto=0'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: root, env });
  for (let at = 0; at < files; at++) {
    fs.mkdirSync(path.dirname(fileAt(root, at)), { recursive: true });
    fs.writeFileSync(fileAt(root, at), `export const value${at} = compute(${at});\n`.repeat(40));
  }
  git('init', '-qb', 'main');
  git('add', '.');
  git('commit', '-qm', 'First');
  const oxbow = (...args) => timeOxbow('-C', root, ...args);

  let startedAt = performance.now();
  git('worktree', 'add', '-q', `${root}-plain`);
  const gitMs = performance.now() - startedAt;
  model.play([{ text: 'Finished.' }]);
  startedAt = performance.now();
  await oxbow('exec', '--worktree', 'job', 'task');
  const requestMs = model.requests[0].arrivedAt - startedAt;

  const [{ folder }] = JSON.parse((await oxbow('worktree', 'list', '--json')).stdout);
  for (let at = 0; at < changed; at++) {
    fs.appendFileSync(fileAt(folder, at), '// theirs\n');
    fs.appendFileSync(fileAt(root, changed + at), '// mine\n');
  }
  const back = await oxbow('worktree', 'back');
  assert.match(back.stdout, new RegExp(`Handed ${changed} changed files`));
  return {
    [`${files} files: git worktree add, ms`]: gitMs,
    [`${files} files: exec --worktree, start to first request, ms`]: requestMs,
    [`${files} files: hand back, ${changed} changed on each side, ms`]: back.ms,
    [`${files} files: remove, ms`]: (await oxbow('worktree', 'remove')).ms,
  };
}

export async function worktrees() {
  const figures = {};
  for (const [files, changed] of SIZES) Object.assign(figures, await measure(files, changed));
  return figures;
}
