import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from './percentile.mjs';
import { scratch, withRepl } from './product.mjs';

const range = (length) => Array.from({ length }, (_, at) => at);
const source = (lines, word) =>
  range(lines)
    .map((at) => `export const ${word}${at} = compute(${at}, 'text');\n`)
    .join('');

/** A repository in which each of `files` files has `lines` lines, all changed. */
export function changedRepository(files, lines, isStaged = false) {
  const root = fs.mkdtempSync(path.join(scratch, 'git-'));
  const env = { PATH: process.env.PATH, HOME: scratch };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=b', '-c', 'user.email=b@example.com', ...args], { cwd: root, env });
  const write = (word) => {
    for (const at of range(files)) fs.writeFileSync(path.join(root, `file${at}.ts`), source(lines, word));
  };
  git('init', '-qb', 'main');
  write('earlier');
  git('add', '.');
  git('commit', '-qm', 'First');
  write('later');
  if (isStaged) git('add', '.');
  return root;
}

function review(root) {
  return withRepl(['-C', root], async (repl) => {
    await repl.shown('scripted');
    await repl.timed('/diff', 'Review changes');
    await sleep(300);
    const openMs = await repl.timed('\r', 'compute');
    await sleep(2000);
    const keys = [];
    for (const _ of range(10)) {
      keys.push(await repl.timed('G', '❯'), await repl.timed('g', '❯'));
      await sleep(50);
    }
    const before = repl.cpuSeconds();
    await sleep(5000);
    return { openMs, keyMs: percentile(keys, 0.95), idleShare: (repl.cpuSeconds() - before) / 5 };
  });
}

export async function gitReview() {
  const figures = {};
  for (const [name, files, lines] of [
    ['20 lines', 1, 10],
    ['20,000 lines', 1, 10_000],
    ['200,000 lines', 1, 100_000],
    ['3,000 files', 3000, 10],
  ]) {
    const { openMs, keyMs, idleShare } = await review(changedRepository(files, lines));
    figures[`/diff of ${name}, Enter to its first line, ms`] = openMs;
    figures[`/diff of ${name}, jump to the other end, p95 ms`] = keyMs;
    figures[`/diff of ${name}, left open, % of a core without git's`] = idleShare * 100;
  }
  return figures;
}
