// The store of checkpoints alone, on trees of three sizes. docs/checkpoints.md has the method.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { ROOT, scratch, timeNode } from './product.mjs';

const FILES_PER_FOLDER = 15;

async function treeOf(count) {
  const root = path.join(scratch, `tree-${count}`);
  if (fs.existsSync(root)) return root;
  for (let at = 0; at < count; at++) {
    const number = Math.floor(at / FILES_PER_FOLDER);
    const folder = path.join(root, `package${number % 50}`, 'src', `part${number}`);
    if (at % FILES_PER_FOLDER === 0) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `file${at}.ts`), `export const value = ${at};\n`.repeat(10 + (at % 140)));
  }
  fs.writeFileSync(path.join(root, '.gitignore'), 'node_modules\ndist/\n*.log\n/coverage\n.env\n');
  // So that the kernel is not still writing the tree out while it is timed.
  execFileSync('sync');
  await sleep(100);
  return root;
}

async function measure(count) {
  const program = path.join(scratch, 'checkpoint-turns.cjs');
  const entry = path.join(ROOT, 'bench', 'checkpoints-turns.mjs');
  buildSync({ entryPoints: [entry], outfile: program, bundle: true, platform: 'node' });
  const storeDir = path.join(scratch, 'stores', 'store');
  const root = await treeOf(count);
  const run = async (part) => JSON.parse((await timeNode([program, part, root, storeDir])).stdout);
  const figures = { ...(await run('first')), ...(await run('later')) };
  fs.rmSync(storeDir, { recursive: true });
  return Object.entries(figures).map(([label, value]) => [`${count.toLocaleString('en')} files: ${label}`, value]);
}

export async function checkpoints() {
  const figures = [];
  for (const count of [3000, 30_000, 300_000]) figures.push(...(await measure(count)));
  return Object.fromEntries(figures);
}
