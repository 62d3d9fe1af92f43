// What the sandbox adds: the same turn in `auto` and in `full`, which has none. docs/sandbox.md has the method.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { treeOf } from './checkpoints.mjs';
import { percentile } from './percentile.mjs';
import { model, timeOxbow } from './product.mjs';

const COMMANDS = 40;
const WRITING_MS = 250;

/** The time from the end of each reply to the next request, and from start to exit. */
async function turn(root, mode, steps) {
  model.play([...steps, { text: 'Finished.' }]);
  const { ms } = await timeOxbow('exec', '-C', root, '--permission-mode', mode, 'task');
  const { requests } = model;
  return { ms, waits: steps.map((_, at) => requests[at + 1].arrivedAt - requests[at].endedAt) };
}

async function commands(root, mode, count, { writingMs = 0, makesKeys = false } = {}) {
  const before = (at) => (makesKeys ? `: > ${at}.key; ` : '');
  const call = (at) => ['bash', { command: `${before(at)}echo "ran-${at}-$npm_config_fetch_retries-"` }];
  const steps = Array.from({ length: count }, (_, at) => ({ call: call(at), writingMs }));
  const { waits } = await turn(root, mode, steps);
  for (const at of steps.keys()) fs.rmSync(path.join(root, `${at}.key`), { force: true });
  // Only the sandbox sets that variable.
  const proof = `ran-${count - 1}-${mode === 'auto' ? 0 : ''}-`;
  assert(model.requests.at(-1).body.includes(proof), `in ${mode}, the last command did not print ${proof}`);
  return waits;
}

async function measure(count) {
  const root = await treeOf(count);
  const added = async (time) => (await time('auto')) - (await time('full'));
  const first = (writingMs) => added(async (mode) => (await commands(root, mode, 1, { writingMs }))[0]);
  const later = (options) => added(async (mode) => percentile(await commands(root, mode, COMMANDS, options), 0.5));
  const read = { call: ['read', { path: '.gitignore' }] };
  await first();
  const figures = {
    'a later command': await later(),
    'one after the guarded files have changed': await later({ makesKeys: true }),
    [`the first, if the model writes it in ${WRITING_MS} ms`]: await first(WRITING_MS),
    'the first, if that takes no time': await first(),
    'a turn with no command': await added(async (mode) => (await turn(root, mode, [read])).ms),
  };
  const label = (what) => `On ${count.toLocaleString('en')} files the sandbox adds to ${what}, ms`;
  return Object.fromEntries(Object.entries(figures).map(([what, ms]) => [label(what), ms]));
}

export const sandbox = async () => ({ ...(await measure(15)), ...(await measure(30_000)) });
