import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from './percentile.mjs';
import { scratch, withRepl } from './product.mjs';

const range = (length) => Array.from({ length }, (_, at) => at);
const source = (lines, ending = '\n') =>
  range(lines)
    .map((at) => `const value${at} = compute(${at});${ending}`)
    .join('');

function repositoryOf(files) {
  const root = fs.mkdtempSync(path.join(scratch, 'files-'));
  execFileSync('git', ['init', '-q'], { cwd: root });
  for (const [name, text] of files) fs.writeFileSync(path.join(root, name), text);
  return root;
}

function browse(root, argument, proof) {
  return withRepl(['-C', root], async (repl) => {
    await repl.shown('scripted');
    await repl.timed('/files', 'Browse');
    repl.type(argument);
    await sleep(500);
    const openMs = await repl.timed('\r', proof);
    await sleep(2000);
    const keys = [];
    for (const _ of range(10)) {
      keys.push(await repl.timed('G', '❯'), await repl.timed('g', '❯'));
      await sleep(50);
    }
    return { openMs, keyMs: percentile(keys, 0.95) };
  }).finally(() => fs.rmSync(root, { recursive: true }));
}

export async function files() {
  const figures = {};
  const file = (text) => [() => [['a.ts', text]], ' a.ts', 'compute'];
  for (const [name, contents, argument, proof] of [
    ['20 lines', ...file(source(20))],
    ['20,000 lines', ...file(source(20_000))],
    ['200,000 lines', ...file(source(200_000))],
    ['one line of 7 MB', ...file(source(200_000, ''))],
    ['100,000 entries', () => range(100_000).map((at) => [`entry${at}.txt`, '']), '', 'entry'],
  ]) {
    const { openMs, keyMs } = await browse(repositoryOf(contents()), argument, proof);
    figures[`/files on ${name}, Enter to its first row, ms`] = openMs;
    figures[`/files on ${name}, jump to the other end, p95 ms`] = keyMs;
  }
  return figures;
}
