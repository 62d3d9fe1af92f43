import { expect, test } from 'vitest';
import { startStdio } from '../support/rpc.ts';
import { until } from '../support/until.ts';
import { never, scheduleWorld, write } from './support.ts';

const START = '2027-03-01T06:00:00Z';
const MINUTE = 60_000;

async function serveAt(world, time, args = []) {
  const start = (words, options) => world.start(words, { ...options, ...world.at(time) });
  const host = startStdio({ start }, args);
  await host.client.initialize();
  return host;
}

test('serve runs what falls due, in its own mode and not the host’s, and stores a run that its end interrupts', async () => {
  const world = await scheduleWorld({ steps: [write('~/outside.txt', 'x'), { text: 'Denied.' }, { text: [never] }] });
  const host = await serveAt(world, START, ['--permission-mode', 'full', '-m', 'of-the-host']);
  await world.add(['job', '5 * * * *', 'go'], START);
  await world.jump(host, 5 * MINUTE);
  await until(() => world.results()[0]?.endedAt);
  expect(world.results()).toMatchObject([{ outcome: 'completed', denied: [{ name: 'write' }] }]);
  expect(world.model.requests[0].body.model).toBe('test-model');
  expect(await host.client.call('session/list')).toEqual([]);

  // The machine has slept for ten hours.
  await world.jump(host, 600 * MINUTE);
  await world.asked(3);
  await world.jump(host, 2 * MINUTE);
  expect(await host.client.call('session/list')).toMatchObject([{ state: 'working', isUnattended: true }]);
  host.child.stdin.end();
  expect(await host.done).toMatchObject({ code: 0, stderr: '' });
  expect(world.results()).toMatchObject([
    { outcome: 'completed' },
    { outcome: 'interrupted', endedAt: expect.any(String) },
  ]);
});

test('--no-scheduler leaves a due run for another host, whose death shows it as interrupted', async () => {
  const world = await scheduleWorld({ steps: [{ text: [never] }] });
  await world.add(['job', '@daily', 'go'], START);
  const later = '2027-03-05T06:00:00Z';
  const idle = await serveAt(world, later, ['--no-scheduler']);
  await world.jump(idle, MINUTE);
  await idle.client.open();
  idle.child.stdin.end();
  await idle.done;
  expect(world.results()).toEqual([]);

  const host = await serveAt(world, later);
  await world.jump(host, MINUTE);
  await world.asked(1);
  await until(() => world.results()[0].sessionId);
  host.child.kill('SIGKILL');
  await host.done;
  const [{ isRunning, lastResult }] = await world.json(['list']);
  expect([isRunning, lastResult.outcome]).toEqual([false, 'interrupted']);
  expect((await world.run(['sessions', 'show', lastResult.sessionId])).stdout).toContain('job: go');
});
