import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { gate } from '../support/model-server.ts';
import { until } from '../support/until.ts';

const CHECK = 'cat ok.txt';
const FIX = [{ calls: [['write', { path: 'ok.txt', content: 'ok' }]] }, { text: 'Really done.' }];
const CLAIM = { text: 'All done.' };
const lastSent = (model, at) => JSON.stringify(model.requests.at(at).body.messages.at(-1));

test('the check decides, and not the claim: exit 1 once the budget is spent, 0 once it passes', async () => {
  const { run, model } = await setUp({ steps: [CLAIM, CLAIM, CLAIM, ...FIX, { text: 'Hello.' }] });
  const spent = await run(['exec', `/goal !${CHECK} --turns 2`]);
  expect([spent.code, model.requests.length]).toEqual([1, 2]);
  expect(spent.stderr).toContain('Its budget of 2 turns is spent');
  expect(lastSent(model, 1)).toContain('No such file');

  const met = await run(['exec', '-c', '/goal resume']);
  expect([met.code, met.stdout]).toEqual([0, 'Really done.\n']);
  expect(met.stderr).toContain('Goal met after 2 turns');
  expect((await run(['exec', '-c', 'say hello'])).code).toBe(0);
  expect(lastSent(model, -1)).toContain('The goal has ended');
  for (const [at, { body }] of model.requests.slice(1).entries()) {
    const before = model.requests[at].body.messages;
    expect(body.messages.slice(0, before.length)).toEqual(before);
  }
});

test('a goal outlives a killed process with what it has used, and an interrupt ends it', async () => {
  const hang = { text: [gate().closed] };
  const { run, start, model } = await setUp({ steps: [CLAIM, hang, CLAIM, hang] });
  const killed = start(['exec', `/goal !${CHECK} --turns 2`]);
  await until(() => model.requests.length === 2);
  killed.child.kill('SIGKILL');
  await killed.done;
  const resumed = await run(['exec', '-c', 'go on']);
  expect([resumed.code, model.requests.length]).toEqual([1, 3]);
  expect(resumed.stderr).toContain('Its budget of 2 turns is spent');

  const interrupted = start(['exec', '-c', '/goal resume']);
  await until(() => model.requests.length === 4);
  interrupted.child.kill('SIGINT');
  expect(await interrupted.done).toMatchObject({ code: 130, stderr: expect.stringContaining('was interrupted') });
});

test('a typed check needs no approval, unlike a stored one, and rules and modes hold for both', async () => {
  const homeFiles = { 'config.toml': '[permissions]\ndeny = ["run: touch denied"]\nask = ["run: touch asked"]\n' };
  const { run, cwd } = await setUp({ homeFiles, steps: Array(5).fill(CLAIM) });
  const goal = (mode, ...words) => run(['exec', '--permission-mode', mode, ...words]);
  expect((await goal('ask', '/goal !touch typed')).code).toBe(0);
  fs.rmSync(path.join(cwd, 'typed'));
  const stored = await goal('ask', '-c', '/goal resume');
  expect(stored.stderr).toContain('The check could not be run: needs approval');
  const refused = await Promise.all([
    goal('full', '/goal !touch denied'),
    goal('ask', '/goal !touch asked'),
    goal('read-only', '/goal !touch looked --turns 1'),
  ]);
  expect([stored, ...refused].map(({ code }) => code)).toEqual([1, 1, 1, 1]);
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('a goal in words is judged, and an unclear judgement is no success', async () => {
  const verdicts = [{ text: 'No file was written.\nNO' }, { text: 'The file is written.\nYES' }];
  const unclear = { text: 'Yes and no, really.' };
  const steps = [CLAIM, verdicts[0], ...FIX, verdicts[1], CLAIM, unclear, unclear];
  const { run, model } = await setUp({ steps });
  expect((await run(['exec', '/goal ok.txt exists'])).code).toBe(0);
  expect(lastSent(model, 2)).toContain('No file was written');
  expect(await run(['exec', '/goal all is well'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no clear judgement'),
  });
});

test('tokens are counted within a turn, a budget that is none is refused, and piped text sets no goal', async () => {
  const { run, model } = await setUp({ steps: [FIX[0], CLAIM] });
  const spent = await run(['exec', '/goal !false --tokens 100']);
  expect([spent.code, model.requests.length]).toEqual([1, 1]);
  expect(spent.stderr).toContain('100 tokens is spent. It was never checked.');
  expect((await run(['exec', '/goal !false --cost 2'])).code).toBe(2);
  expect(await run(['exec'], { stdin: '/goal !false' })).toMatchObject({ code: 0, stderr: '' });
});
