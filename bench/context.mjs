// The seeded 1,000-step task, in windows that a server enforces.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { longTask, reusableShare, startWindowServer, TASK } from '../tests/support/long-task.mjs';
import { percentile } from './percentile.mjs';
import { scratch, timeOxbow } from './product.mjs';

const STEPS = 1000;
let runs = 0;

async function finish(window, tells) {
  const seed = ++runs;
  const { files, steps } = longTask(seed, STEPS);
  const root = path.join(scratch, `long-task-${seed}`);
  fs.mkdirSync(path.join(root, 'src'), { recursive: true });
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(root, name), content);
  const server = await startWindowServer(steps, { window, tells });
  const { stdout } = await timeOxbow('exec', '-C', root, '--base-url', server.url, '-m', 'test-model', TASK);
  server.close();
  assert.equal(stdout, 'Finished.\n');
  assert(server.requests.every(({ text }) => text.includes(TASK)));
  return server.requests;
}

/** The median time from the end of a reply to the next request, over 21 steps. */
function stepMs(requests, from) {
  const gaps = requests
    .slice(from, from + 21)
    .map((request, at) => requests[from + at + 1].arrivedAt - request.endedAt);
  return percentile(gaps, 0.5);
}

export async function context() {
  await timeOxbow('config', 'set', 'max_steps', '2000');
  const figures = {};
  const overflows = (requests) => requests.filter(({ isRefused }) => isRefused).length;
  for (const window of [2048, 4096, 8192, 32_768, 1_000_000]) {
    const requests = await finish(window, 'announces');
    const name = `Window of ${window}:`;
    figures[`${name} overflows`] = overflows(requests);
    if (window < 1_000_000) figures[`${name} overflows, size never told`] = overflows(await finish(window, 'never'));
    figures[`${name} prompt tokens reusable, %`] = 100 * reusableShare(requests);
    figures[`${name} step 10, ms`] = stepMs(requests, 0);
    figures[`${name} step 1,000, ms`] = stepMs(requests, requests.length - 22);
  }
  return figures;
}
