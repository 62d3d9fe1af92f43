import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { KEY } from '../support/cli.ts';
import { readTree, writeFiles } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { until } from '../support/until.ts';
import { never, scheduleWorld, write } from './support.ts';

const MONDAY = '2027-03-01T06:00:00Z';

test('nothing runs before its time, and a week of missed runs runs once', async () => {
  const { add, json, run, at, model, cwd } = await scheduleWorld({ steps: [write('a.txt', 'a\n'), { text: 'Done.' }] });
  const added = await add(['Triage', '30 7 * * mon-fri', 'sum', 'up', '--tz', 'europe/berlin'], MONDAY);
  expect(added).toMatchObject({ name: 'triage', prompt: 'sum up', cwd, nextRunAt: '2027-03-01T06:30:00.000Z' });
  expect(await run(['schedule', 'run'], at('2027-03-01T06:29:00Z'))).toMatchObject({ code: 0, stdout: '', stderr: '' });

  const [result, ...more] = await json(['run'], '2027-03-08T12:00:00Z');
  expect(result).toMatchObject({ outcome: 'completed', answer: 'Done.', changes: { files: [{ path: 'a.txt' }] } });
  expect([more, await json(['run'], '2027-03-08T12:01:00Z'), model.requests.length]).toEqual([[], [], 2]);
  expect(await json(['list'])).toMatchObject([{ nextRunAt: '2027-03-09T06:30:00.000Z', lastResult: result }]);
});

test('a default of full gives an automation auto, and what that denies is in its result', async () => {
  const world = await scheduleWorld({ homeFiles: { 'config.toml': 'permission_mode = "full"\n' } });
  const outside = path.join(world.base, 'user', 'outside.txt');
  world.model.steps.push(write(outside, 'x'), { text: 'Denied.' }, write(outside, 'x'), { text: 'Written.' });
  await world.add(['usual', '@daily', 'go']);
  await world.add(['bold', '@daily', 'go', '--permission-mode', 'full']);
  expect(await world.json(['run', 'usual'])).toMatchObject([{ denied: [{ name: 'write', why: 'needs approval' }] }]);
  expect(fs.existsSync(outside)).toBe(false);
  expect(await world.json(['run', 'bold'])).toMatchObject([{ denied: [] }]);
  expect(fs.existsSync(outside)).toBe(true);
});

test('--keep-session goes on in one session, and in a new one once that is deleted', async () => {
  const { add, json, run, model } = await scheduleWorld({ steps: [{ text: 'One.' }, { text: 'Two.' }, { text: '3' }] });
  await add(['diary', '@daily', 'go', '--keep-session']);
  const [[first], [second]] = [await json(['run', 'diary']), await json(['run', 'diary'])];
  expect(second.sessionId).toBe(first.sessionId);
  expect(model.requests[1].raw).toContain('One.');
  await run(['sessions', 'rm', first.sessionId]);
  expect(await json(['run', 'diary'])).toMatchObject([{ answer: '3', warnings: [expect.stringContaining('is gone')] }]);
});

test('-c passes over the sessions of automations, until the user takes a turn in one', async () => {
  const steps = ['Mine.', 'Automatic.', 'a', 'b', 'c'].map((text) => ({ text }));
  const { add, json, run, model } = await scheduleWorld({ steps });
  await run(['exec', 'my work']);
  await add(['job', '@daily', 'go']);
  const [{ sessionId }] = await json(['run', 'job']);
  await run(['exec', '-c', 'more']);
  expect(model.requests[2].raw).toContain('Mine.');
  await run(['exec', '-r', sessionId, 'tell me more']);
  await run(['exec', '-c', 'more']);
  expect(model.requests[4].raw).toMatch(/Automatic\..*tell me more/);
});

test('a prompt can be a goal', async () => {
  const steps = [{ text: 'Not yet.' }, write('done', ''), { text: 'Now.' }];
  const { add, json } = await scheduleWorld({ steps });
  await add(['job', '@daily', '/goal !test -f done', '--permission-mode', 'full']);
  expect(await json(['run', 'job'])).toMatchObject([{ outcome: 'completed', answer: 'Now.', changes: { count: 1 } }]);
});

test('the crontab line works in a bare environment, with the model and the PATH of the shell that added it', async () => {
  const world = await scheduleWorld({
    steps: [{ calls: [['bash', { command: 'my-tool' }]] }, { text: 'Ran.' }],
    homeFiles: { 'config.toml': 'model = "other@http://127.0.0.1:1/v1"\n' },
  });
  const bin = path.join(world.base, 'my bin');
  writeFiles(bin, { 'my-tool': '#!/bin/sh\necho found-my-tool\n' });
  fs.chmodSync(path.join(bin, 'my-tool'), 0o755);
  const shell = world.at('2020-01-01T00:00:00Z', { PATH: `${bin}:${world.environment().PATH}` });
  const added = await world.run(['schedule', 'add', 'job', '@daily', '-', '--permission-mode', 'full'], {
    ...shell,
    stdin: '\ufeffline one\r\nline two\r\n',
  });
  expect(added.stderr).toContain('which cron does not have');
  expect(JSON.stringify(readTree(path.join(world.home, 'automations')))).not.toContain(KEY);

  writeFiles(world.home, { '.env': `API_KEY=${KEY}\nBASE_URL=${world.model.url}/v1\nMODEL=another\n` });
  const [, line] = /\* \* \* \* \* (.*)/.exec(added.stdout);
  const env = { HOME: world.environment().HOME, PATH: '/usr/bin:/bin', OXBOW_SERVERS: 'none', OXBOW_KEY_STORE: 'file' };
  const { stdout } = await promisify(execFile)('/bin/sh', ['-c', line], { cwd: '/', env });
  expect(stdout).toBe('job: completed. It waits in /inbox.\n');
  expect(world.model.results()[0]).toContain('found-my-tool');
  expect(world.model.requests[0]).toMatchObject({
    headers: { authorization: `Bearer ${KEY}` },
    body: { model: 'test-model' },
  });
  expect(world.model.requests[0].raw).toContain('line one\\nline two');
});

test('of several processes one runs it, and none does while that run lasts', async () => {
  const held = gate();
  const { add, run, start, at, asked, model } = await scheduleWorld({ steps: [{ text: [held.closed, 'Done.'] }] });
  await add(['job', '* * * * *', 'go'], MONDAY);
  const racers = [1, 2, 3].map(() => start(['schedule', 'run'], at('2027-03-01T06:01:00Z')));
  await asked(1);
  await until(() => racers.filter(({ child }) => child.exitCode === 0).length === 2);
  expect(await run(['schedule', 'run'], at('2027-03-01T06:05:00Z'))).toMatchObject({ code: 0, stdout: '' });
  expect(await run(['schedule', 'run', 'job'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('running already'),
  });
  held.open();
  await Promise.all(racers.map(({ done }) => done));
  expect(model.requests).toHaveLength(1);
});

test('a run stops at its time limit, at Ctrl+C, and when its automation is removed', async () => {
  const steps = [write('a.txt', 'a'), { text: [never] }, { text: [never] }, { text: [never] }];
  const { add, run, start, at, asked, jump, results } = await scheduleWorld({ steps });
  await add(['job', '@daily', 'go', '--timeout', '45s']);
  const slow = start(['schedule', 'run', 'job'], at(undefined));
  await asked(2);
  await jump(slow, 45_000);
  expect(await slow.done).toMatchObject({ code: 1, stderr: expect.stringContaining('time limit of 45s') });

  const cancelled = start(['schedule', 'run', 'job']);
  await asked(3);
  cancelled.child.kill('SIGINT');
  expect((await cancelled.done).code).toBe(130);

  const removed = start(['schedule', 'run', 'job']);
  await asked(4);
  expect((await run(['schedule', 'rm', 'JOB'])).stdout).toContain('being stopped');
  await removed.done;
  expect(results()).toMatchObject([
    { outcome: 'timed-out', changes: { count: 1 } },
    { outcome: 'interrupted' },
    { outcome: 'interrupted', error: 'The automation was removed.' },
  ]);
  expect((await run(['schedule'])).stdout).toContain('No automations');
});

test('a damaged automation and a folder that is gone keep no other from running', async () => {
  const { add, run, at, base, home, results } = await scheduleWorld({ steps: [{ text: 'Fine.' }] });
  const gone = path.join(base, 'gone');
  fs.mkdirSync(gone);
  await add(['lost', '@hourly', 'go', '-C', gone], MONDAY);
  await add(['fine', '@daily', 'go'], MONDAY);
  fs.rmdirSync(gone);
  writeFiles(home, { 'automations/broken.json': '{"vers', 'automations/future.json': '{"version": 2}' });
  const { code, stderr } = await run(['schedule', 'run'], at('2027-03-03T00:00:00Z'));
  expect(code).toBe(1);
  expect(stderr).toMatch(/oxbow schedule rm broken\n.*newer Oxbow.*\n.*lost: There is no folder/);
  expect(results()).toMatchObject([{ outcome: 'failed' }, { outcome: 'completed' }]);
  expect((await run(['schedule', 'rm', 'broken'])).code).toBe(0);
});

test('mistakes are refused with their cause, and store nothing', async () => {
  const { add, run, home } = await scheduleWorld();
  await add(['job', '@daily', 'first']);
  const before = readTree(path.join(home, 'automations'));
  const mistakes = [
    [['add', 'job', '@daily', 'second'], 'already'],
    [['add', '../x', '@daily', 'go'], 'cannot name'],
    [['add', 'x', '0', '9', '*', '*', '*', 'go'], 'in quotes'],
    [['add', 'x', '@daily'], 'no prompt'],
    [['add', 'x', '@daily', 'go', '--trust'], 'config trust'],
    [['rm', 'job', 'other'], 'no automation "other"'],
    [['run', 'job', '--permission-mode', 'read-only'], 'takes no others'],
  ];
  for (const [args, cause] of mistakes) {
    expect(await run(['schedule', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect(readTree(path.join(home, 'automations'))).toEqual(before);
});
