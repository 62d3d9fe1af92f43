// The checkpoints, through `exec` and alone. docs/checkpoints.md has the method.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { model, ROOT, scratch, timeNode, timeOxbow } from './product.mjs';

const FILES_PER_FOLDER = 15;

export async function treeOf(count) {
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
  return Object.fromEntries(
    Object.entries(figures).map(([label, value]) => [`${count.toLocaleString('en')} files: ${label}`, value]),
  );
}

const WRITING_MS = 250;

/** One `exec` turn of one call: how long Oxbow kept the model waiting for its result, and the user for the exit. */
async function waitMs(root, call, writingMs) {
  const answer = writingMs ? { chunks: ['Fini', 'shed.'], perSecond: 1000 / writingMs } : { text: 'Finished.' };
  model.play([{ call, writingMs }, answer]);
  const { stdout } = await timeOxbow('exec', '-C', root, '--permission-mode', 'full', '--json', 'task');
  const [first, last] = model.requests;
  const changed = JSON.parse(stdout.trim().split('\n').at(-1)).changes?.count ?? 0;
  assert.equal(changed, call[0] === 'read' ? 0 : 1);
  return last.arrivedAt - first.endedAt + (performance.now() - last.endedAt);
}

/** What 30,000 files add to a turn, beside the same turn on 15. */
async function throughExec() {
  const [small, large] = [await treeOf(FILES_PER_FOLDER), await treeOf(30_000)];
  const command = ['bash', { command: 'echo >> package0/src/part0/file0.ts' }];
  const added = async (call, writingMs) =>
    (await waitMs(large, call, writingMs)) - (await waitMs(small, call, writingMs));
  await added(command);
  return {
    [`30,000 files add to a command's turn, if call and answer take ${WRITING_MS} ms each, ms`]: await added(
      command,
      WRITING_MS,
    ),
    'The same if they take no time, ms': await added(command),
    '30,000 files add to a turn that reads, ms': await added(['read', { path: '.gitignore' }]),
  };
}

export const checkpoints = async () => ({ ...(await throughExec()), ...(await measure(30_000)) });
export const hugeCheckpoints = () => measure(300_000);
