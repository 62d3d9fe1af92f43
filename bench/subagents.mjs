// Eight subagents against one, on a server with a fixed latency.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { percentile } from './percentile.mjs';
import { model, project, timeOxbow } from './product.mjs';

const ROUNDS = 5;
const LATENCY_MS = 200;
const WORK = {
  reading: (file) => [
    ['read', { path: file }],
    ['grep', { pattern: 'before' }],
  ],
  editing: (file) => [
    ['read', { path: file }],
    ['edit', { path: file, old_text: 'before', new_text: 'after' }],
  ],
  'editing and running a command': (file) => [
    ['edit', { path: file, old_text: 'before', new_text: 'after' }],
    ['bash', { command: `cp ${file} ${file}.copy` }],
  ],
};

/** From the parent's reply that starts them to its next request, which leaves out the start-up that both share. */
async function delegateMs(count, work) {
  const files = Array.from({ length: count }, (_, at) => `part-${at}.txt`);
  for (const file of files) fs.writeFileSync(path.join(project, file), 'before\n');
  model.play(({ body }) => {
    const { messages } = JSON.parse(body);
    const step = messages.filter(({ role }) => role === 'assistant').length;
    const file = /part-\d\.txt/.exec(messages[1].content)?.[0];
    if (!file) return step ? { text: 'Finished.' } : { calls: files.map((prompt) => ['task', { prompt }]) };
    const call = work(file)[step];
    return { latencyMs: LATENCY_MS, ...(call ? { call } : { text: 'Reported.' }) };
  });
  const { stdout } = await timeOxbow('exec', '--json', '--permission-mode', 'full', 'delegate');
  assert.equal(stdout.split('"outcome":"ok"').length - 1, count * 3, stdout);
  return model.requests.at(-1).arrivedAt - model.requests[0].arrivedAt;
}

export async function subagents() {
  const figures = {};
  for (const [name, work] of Object.entries(WORK)) {
    const [ones, eights] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ones.push(await delegateMs(1, work));
      eights.push(await delegateMs(8, work));
    }
    const [one, eight] = [percentile(ones, 0.5), percentile(eights, 0.5)];
    figures[`one subagent ${name}, ms`] = one;
    figures[`eight subagents ${name}, ms`] = eight;
    figures[`eight subagents ${name}, times one`] = eight / one;
  }
  return figures;
}
