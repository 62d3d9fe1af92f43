import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { gate } from '../support/model-server.ts';
import { rpcClient, startListening } from '../support/rpc.ts';
import { until } from '../support/until.ts';

test('the socket is the user’s alone, is never taken from a live host, and goes with it', async () => {
  const world = await setUp({ files: { 'notes.txt': 'mine' } });
  const host = await startListening(world);
  expect(fs.statSync(host.file).mode & 0o777).toBe(0o600);
  expect(fs.statSync(path.dirname(host.file)).mode & 0o777).toBe(0o700);
  expect((await world.run(['serve', '--listen'])).stderr).toContain('A host already listens');
  expect((await world.run(['serve', '--listen', 'notes.txt'])).stderr).toContain('is not a socket');
  expect(fs.readFileSync(path.join(world.cwd, 'notes.txt'), 'utf8')).toBe('mine');
  host.child.kill('SIGHUP');
  expect(await (await host.connect()).call('session/list')).toEqual([]);
  host.child.kill('SIGTERM');
  expect((await host.done).code).toBe(0);
  expect(fs.existsSync(host.file)).toBe(false);
});

test('a killed client’s turn goes on, and its question waits for the next client', async () => {
  const rest = gate();
  const write = ['write', { path: 'a.txt', content: 'one\n' }];
  const world = await setUp({
    steps: [{ text: ['Before ', rest.closed, 'after'], calls: [write] }, { text: 'Done.' }],
  });
  const host = await startListening(world);
  const { child, done } = world.start(['serve', '--relay'], { stdin: null });
  const first = await rpcClient(child.stdout, child.stdin).initialize();
  const handle = await first.open({ permissionMode: 'ask' });
  await first.call('session/prompt', { handle, text: 'Go' });
  await first.event('text');
  child.kill('SIGKILL');
  await done;
  rest.open();

  const second = await host.connect();
  await until(async () => (await second.call('session/list'))[0].state === 'waiting');
  await second.call('session/attach', { handle });
  expect((await second.event('opened')).history).toContainEqual({ type: 'text', text: 'Before after' });
  const { id, question } = await second.event('question');
  await second.call('session/answer', { handle, id, answer: { choice: question.choices[0].id } });
  expect((await second.event('turn_end')).answer).toBe('Done.');
  expect(fs.readFileSync(path.join(world.cwd, 'a.txt'), 'utf8')).toBe('one\n');
});

test('a killed host loses neither its finished steps nor the messages that waited', async () => {
  const write = ['write', { path: 'a.txt', content: 'one\n' }];
  const steps = [{ text: 'Writing.', calls: [write] }, { text: ['Half', gate().closed] }, { text: 'Back.' }];
  const world = await setUp({ steps });
  const host = await startListening(world);
  const first = await host.connect();
  const handle = await first.open();
  await first.call('session/prompt', { handle, text: 'Go' });
  await first.event('text', 1);
  await first.call('session/steer', { handle, text: 'And this' });
  await first.call('session/prompt', { handle, text: 'Then that' });
  host.child.kill('SIGKILL');
  await host.done;

  const second = await (await startListening(world)).connect();
  const [{ id }] = (await second.call('session/stored')).sessions;
  const resumed = await second.open({ resume: id });
  expect((await second.event('opened')).status.sessionId).toBe(id);
  expect((await second.event('returned')).texts).toEqual(['And this', 'Then that']);
  await second.call('session/prompt', { handle: resumed, text: 'Go on' });
  await second.event('turn_end');
  expect(world.model.requests.at(-1).raw).toMatch(/Go.*Writing\..*a\.txt.*Go on/);

  await second.call('session/close', { handle: resumed });
  await second.call('session/command', { handle: await second.open({ resume: id }), line: '/status' });
  expect(second.events('returned')).toHaveLength(1);
});

test('a client that reads nothing stalls nobody, and catches up afterwards', async () => {
  const world = await setUp({ files: { 'big.txt': 'A line of text.\n'.repeat(400_000) }, steps: [{ text: 'Done.' }] });
  const host = await startListening(world);
  const [slow, quick] = [await host.connect(), await host.connect()];
  const handle = await slow.open();
  await quick.call('session/attach', { handle });
  slow.socket.pause();
  const params = { handle, args: [path.join(world.cwd, 'big.txt')] };
  const read = (id) => ({ jsonrpc: '2.0', id, method: 'files/read', params });
  slow.write(`${JSON.stringify(['a', 'b', 'c'].map(read))}\n`);
  await until(() => slow.socket.readableLength > 10_000);

  await quick.call('session/prompt', { handle, text: 'Go' });
  expect((await quick.event('turn_end')).answer).toBe('Done.');
  slow.socket.resume();
  await until(() => slow.messages.some(({ params }) => params?.reason === 'lagged'));
  await slow.call('session/attach', { handle });
  expect((await slow.event('opened', 1)).history).toContainEqual({ type: 'text', text: 'Done.' });
});
