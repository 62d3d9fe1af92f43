import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, setUp } from '../support/cli.ts';
import { gate } from '../support/model-server.ts';
import { startListening } from '../support/rpc.ts';
import { count, ctrl, KEYS, startRepl } from '../support/terminal.ts';
import { project } from '../worktrees/support.ts';

test('a REPL detaches from a turn, is killed at a question, and comes back to both', async () => {
  const rest = gate();
  const write = ['write', { path: 'a.txt', content: 'one\n' }];
  const steps = [{ text: ['First part.\n\n', rest.closed, 'Second part.'], calls: [write] }, { text: 'Written.' }];
  const world = await setUp({ steps });
  await startListening(world);
  const first = startRepl(world, ['Write it', '--connect', '--permission-mode', 'ask']);
  await first.waitFor('First part.');
  first.send('/quit');
  expect((await first.exited()).exitCode).toBe(0);
  expect(first.all()).toContain('Detached. Come back with oxbow --connect');

  const second = startRepl(world, ['--connect']);
  await second.waitFor('First part.');
  rest.open();
  await second.asked('a.txt');
  expect(count(second.all(), 'First part.')).toBe(1);
  process.kill(second.pid, 'SIGKILL');

  const third = startRepl(world, ['--connect']);
  await third.asked('a.txt');
  third.type(KEYS.enter);
  await third.waitFor(/Write it[\s\S]*Second part\.[\s\S]*Written\./);
  expect(fs.readFileSync(path.join(world.cwd, 'a.txt'), 'utf8')).toBe('one\n');
});

test('a session that is open in a worktree is attached to, however it is chosen', async () => {
  const world = await project({ steps: [{ text: ['First part.\n\n', gate().closed] }] });
  const client = await (await startListening(world)).connect();
  await startRepl(world, ['--connect', '-w', 'Write it']).waitFor('First part.');
  for (const flags of [[], ['-w', '-c']]) await startRepl(world, ['--connect', ...flags]).waitFor('First part.');
  const picking = startRepl(world, ['--connect', '-w', '-r']);
  await picking.asked('Resume a session');
  picking.type(KEYS.enter);
  await picking.waitFor('First part.');
  expect(await client.call('session/list')).toMatchObject([{ state: 'working' }]);
});

test('the screens work through a command, and a lost host is named', async () => {
  const steps = [{ calls: [['write', { path: 'a.txt', content: 'fresh words\n' }]] }, { text: 'Written.' }];
  const world = await setUp({ steps, files: { 'notes.txt': 'old words\n' }, env: { SHELL: '/bin/sh' } });
  const host = await startListening(world);
  const tty = startRepl(world, ['--via', `echo Welcome; node ${BIN} serve --relay`]);
  const shown = (text) => tty.waitUntil(() => tty.screen().includes(text));
  await tty.idle();
  tty.send('Write it');
  await tty.waitFor('Written.');
  await tty.idle();

  tty.send('/files notes.txt');
  await shown('old words');
  tty.type('e');
  await shown('on the host’s machine');
  tty.type('q');
  await tty.idle();
  for (const open of [() => tty.send('/diff turn'), () => tty.type(ctrl('o'))]) {
    open();
    await tty.waitUntil(() => tty.terminal.buffer.active.type === 'alternate' && /fresh words/.test(tty.screen()));
    tty.type('q');
    await tty.idle();
  }
  tty.send('/terminal');
  await tty.waitUntil(() => tty.terminal.buffer.active.type === 'alternate');
  tty.type('echo $((6 * 7))x\r');
  await shown('42x');

  host.child.kill('SIGKILL');
  expect((await tty.exited()).exitCode).toBe(1);
  expect(tty.terminal.buffer.active.type).toBe('normal');
  expect(tty.all()).toContain('oxbow: The link to the host was lost');
  expect(tty.all()).not.toContain('Detached');
});

test('a connection that cannot be made says why', async () => {
  const world = await setUp();
  const cases = [
    [['--connect'], 'Start one with: oxbow serve --listen'],
    [['--connect', 'fix the bug'], 'A prompt goes before --connect'],
    [['--connect', 'ssh://-V'], 'An SSH address is'],
    [['--via', 'exit 3'], 'ended with code 3'],
    [['exec', 'Hi', '--connect'], 'attach a REPL'],
  ];
  await Promise.all(cases.map(([args, words]) => startRepl(world, args, { cols: 300 }).waitFor(words)));
  expect(world.model.requests).toEqual([]);
});
