import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { longTask, reusableShare, TASK } from '../support/long-task.mjs';
import { inWindow, reductionsIn, refusals, stepRequests } from './support.ts';

const STEPS = 1000;

async function finish(seed, serverOptions, stepCount = STEPS) {
  const task = longTask(seed, stepCount);
  const { server, exec, cwd } = await inWindow(task, serverOptions);
  const events = await exec(TASK);
  expect(events.at(-1)).toMatchObject({ outcome: 'completed', answer: 'Finished.' });
  expect(events.code).toBe(0);
  expect(events.stderr).toBe('');
  expect(stepRequests(server)).toHaveLength(stepCount + 1);
  expect(server.requests.filter(({ text }) => !text.includes(TASK))).toHaveLength(0);
  const written = task.steps.filter(({ calls }) => calls?.[0][0] === 'write');
  expect(fs.readdirSync(path.join(cwd, 'out'))).toHaveLength(written.length);
  return { server, events };
}

test.each([2048, 4096, 8192, 32_768])('1,000 steps never overflow an announced window of %i', async (window) => {
  const { server, events } = await finish(window, { window });
  expect(refusals(server)).toBe(0);
  const breaks = stepRequests(server).filter((request) => !request.extends);
  expect(breaks.length).toBeLessThanOrEqual(reductionsIn(events).length);
  expect(server.requests.filter(({ isSummary, extends: isExtension }) => isSummary && !isExtension)).toHaveLength(0);
  if (window === 32_768) expect(reusableShare(server.requests)).toBeGreaterThanOrEqual(0.9);
});

test.each([
  [2048, 'never'],
  [4096, 'in errors'],
  [8192, 'never'],
  [32_768, 'in errors'],
])('250 steps overflow an unknown window of %i at most three times (told %s)', async (window, tells) => {
  const { server } = await finish(window + 1, { window, tells }, 250);
  expect(refusals(server)).toBeGreaterThan(0);
  expect(refusals(server)).toBeLessThanOrEqual(3);
});

test.each([
  ['a tokenizer that takes 60% more', { appetite: 1.6 }],
  ['a tokenizer that takes 25% less', { appetite: 0.75 }],
  ['a server that reports no usage', { reportsUsage: false }],
])('%s does not overflow either', async (_, options) => {
  const { server } = await finish(7, { window: 4096, ...options }, 200);
  expect(refusals(server)).toBe(0);
});
