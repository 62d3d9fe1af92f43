// Steps that run a script, and the tokens that one saves over reading.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { getEncoding } from 'js-tiktoken';
import { percentile } from './percentile.mjs';
import { model, project, timeOxbow } from './product.mjs';

const LATER_STEPS = 15;
export const script = (code) => ['run_code', { code }];
const sumOf = (folder) =>
  script(`const files = await ox.fs.glob('${folder}/*.json');
const texts = await Promise.all(files.map((file) => ox.fs.read(file)));
return texts.reduce((sum, text) => sum + JSON.parse(text).total, 0);`);

/** Orders of three lines each, about 450 bytes. Gives their paths. */
function writeOrders(folder, count) {
  fs.mkdirSync(path.join(project, folder));
  return Array.from({ length: count }, (_, at) => {
    const items = [1, 2, 3].map((line) => ({ sku: `A-${at}-${line}`, quantity: line, price: 4.5 * line }));
    const order = { id: at, customer: `customer${at}@example.com`, placedAt: new Date(at * 1e9), items, total: at };
    fs.writeFileSync(path.join(project, folder, `${at}.json`), JSON.stringify(order, null, 2));
    return `${folder}/${at}.json`;
  });
}

/** The time of each step, and the results as the model got them. */
export async function play(calls, ...flags) {
  model.play([...calls.map((call) => ({ call })), { text: 'Finished.' }]);
  await timeOxbow('exec', ...flags, 'task');
  const { requests } = model;
  const results = requests
    .slice(1)
    .map(({ body }) => JSON.parse(body).messages.findLast(({ role }) => role === 'tool'));
  const stepsMs = requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - requests[at].endedAt);
  return { stepsMs, results: results.map(({ content }) => content) };
}

export async function codeMode() {
  const files = writeOrders('orders', 100);
  writeOrders('many-orders', 1000);
  try {
    const small = await play(Array.from({ length: LATER_STEPS + 1 }, (_, at) => script(`return ${at} + 1`)));
    assert.equal(small.results.at(-1), String(LATER_STEPS + 1));

    const summing = [['tool', { name: 'run_code' }], sumOf('orders')];
    const summed = await play([...summing, sumOf('many-orders')]);
    assert.deepEqual(summed.results.slice(1), ['4950', '499500']);
    const reading = files.map((file) => ['read', { path: file }]);
    const texts = files.map((file) => fs.readFileSync(path.join(project, file), 'utf8'));
    const encoding = getEncoding('o200k_base');
    const tokens = (calls, results) =>
      encoding.encode([...calls.map((call) => JSON.stringify(call)), ...results].join('\n')).length;
    return {
      'First run_code step, ms': small.stepsMs[0],
      'Later run_code step, ms': percentile(small.stepsMs.slice(1), 0.5),
      'First step, summing a field over 100 files, ms': summed.stepsMs[1],
      'Later step, summing over 1,000 files, ms': summed.stepsMs[2],
      'Tokens to sum over 100 files, with the description of ox': tokens(summing, summed.results.slice(0, 2)),
      'Tokens to read the 100 files': tokens(reading, texts),
    };
  } finally {
    for (const folder of ['orders', 'many-orders']) fs.rmSync(path.join(project, folder), { recursive: true });
  }
}
