import fs from 'node:fs';
import { expect, test } from 'vitest';
import { inWindow, reductionsIn, refusals } from '../context/support.ts';
import { SUMMARY_MARK, TASK } from '../support/long-task.mjs';
import { until } from '../support/until.ts';

const DONE = { text: 'Done.' };
const work = Array.from({ length: 20 }, (_, at) => ({
  text: `Step ${at}. ${'There is much to say about this step. '.repeat(25)}`,
  calls: [['glob', { pattern: `${at}*` }]],
}));

const start = () => inWindow({ steps: [...work, DONE, DONE, DONE, DONE] }, { window: 4096 });

async function compacted() {
  const world = await start();
  expect(reductionsIn(await world.exec(TASK))).toContain('summary');
  const [{ id, file }] = JSON.parse((await world.run(['sessions', '--json'])).stdout);
  return { ...world, id, file };
}

test('kill -9 during a compaction loses nothing, and the next turn compacts', async () => {
  const world = await start();
  const { server } = world;
  const { summarize } = server;
  server.summarize = () => ({ hangs: true });
  const { child, done } = world.start(['exec', TASK]);
  await until(() => server.requests.some(({ isSummary }) => isSummary));
  child.kill('SIGKILL');
  await done;
  server.summarize = summarize;
  const events = await world.exec('Go on.', '-c');
  expect([events.code, reductionsIn(events)[0], refusals(server)]).toEqual([0, 'summary', 0]);
  expect(server.requests.at(-1).text).toContain(TASK);
});

test.each([
  ['torn', (line) => line.slice(0, 200)],
  ['without its count', (line) => line.replace('"kept"', '"kapt"')],
  ['with a result that is no text', (line) => line.replace(/"results":\{[^}]*\}/, '"results":{"a":1}')],
])('where each reduce record is %s, the session warns and makes room again', async (_, damage) => {
  const { file, exec, server } = await compacted();
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/^\{"type":"reduce".*/gm, damage));
  const events = await exec('Go on.', '-c');
  expect(events).toContainEqual(expect.objectContaining({ text: expect.stringContaining('damaged record') }));
  expect([events.code, reductionsIn(events).length > 0, refusals(server)]).toEqual([0, true, 0]);
  expect(server.requests.at(-1).text).toContain(TASK);
});

test('a compacted session makes the same request after a JSON export and import', async () => {
  const { id, run, exec, server } = await compacted();
  await run(['sessions', 'import'], { stdin: (await run(['sessions', 'export'])).stdout });
  await exec('Go on.', '-c');
  const imported = server.requests.at(-1).text;
  await exec('Go on.', '-r', id);
  expect(imported).toContain(SUMMARY_MARK);
  expect(imported).toBe(server.requests.at(-1).text);
});

test('its Markdown has every step and marks the compaction, and goes on within the window when imported', async () => {
  const { run, exec, server } = await compacted();
  const { stdout: markdown } = await run(['sessions', 'show']);
  expect(markdown.match(/^Step \d+\./gm)).toHaveLength(work.length);
  expect(markdown).toMatch(/Step 0\.[\s\S]*was compacted[\s\S]*Step 19\./);
  await run(['sessions', 'import'], { stdin: markdown });
  expect((await run(['sessions', 'show'])).stdout).not.toContain('was compacted');
  expect([(await exec('Go on.', '-c')).code, refusals(server)]).toEqual([0, 0]);
  expect(server.requests.at(-1).text).toContain(TASK);
});
