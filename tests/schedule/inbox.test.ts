import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readTree, writeFiles } from '../support/folders.ts';
import { KEYS, startRepl } from '../support/terminal.ts';
import { never, scheduleWorld, write } from './support.ts';

async function press(tty, question, key) {
  await tty.waitUntil(() => tty.screen().includes(question) && /enter|esc/.test(tty.screen().split(question).at(-1)));
  tty.type(key);
}

test('/inbox shows the answer, changes and denials of another folder’s run, undoes it, and opens its session', async () => {
  const world = await scheduleWorld();
  const other = path.join(world.base, 'other');
  writeFiles(other, { 'a.txt': 'old line\n' });
  world.model.steps.push(
    { calls: [['read', { path: 'a.txt' }]] },
    write('a.txt', 'new line\n'),
    write('~/outside.txt', 'x'),
    { text: 'Mended it.\x1b]0;title\x07' },
    { text: 'You are welcome.' },
  );
  await world.add(['mend', '@daily', 'mend the file', '-C', other]);
  await world.json(['run', 'mend']);
  const tty = startRepl(world, [], { cols: 100, rows: 40 });
  await tty.waitFor('1 result of an automation waits in /inbox.');
  tty.send('/inbox');
  await press(tty, 'completed, 1 file changed, 1 denied', KEYS.enter);
  await press(tty, 'Undo its changes', 'u');
  expect(tty.all()).toMatch(/Mended it\.[\s\S]*old line[\s\S]*new line[\s\S]*Denied: write ~\/outside.txt/);
  expect(tty.raw()).not.toContain('\x1b]0;title');
  await tty.asked('Undo “mend the file”?');
  tty.type('y');
  await press(tty, 'Redo its changes', 'o');
  expect(readTree(other)).toEqual({ 'a.txt': 'old line\n' });
  await tty.idle();
  tty.send('thanks');
  await tty.waitFor('You are welcome.');
  expect(world.model.requests.at(-1).raw).toMatch(/Mended it.*(undid|undone)/);
});

test('a killed run blocks no other, and waits as interrupted, with its changes, until it is dismissed', async () => {
  const world = await scheduleWorld({ steps: [write('half.txt', 'half\n'), { text: [never] }, { text: 'Second.' }] });
  await world.add(['job', '@daily', 'go']);
  const killed = world.start(['schedule', 'run', 'job']);
  await world.asked(2);
  expect(await world.json(['list'])).toMatchObject([{ isRunning: true, lastResult: { outcome: 'running' } }]);
  killed.child.kill('SIGKILL');
  await killed.done;
  expect(await world.json(['run', 'job'])).toMatchObject([{ outcome: 'completed' }]);
  expect(world.model.requests[2].raw).not.toContain('half.txt');

  const tty = startRepl(world, [], { cols: 100, rows: 40 });
  await tty.waitFor('2 results of automations wait');
  tty.send('/inbox');
  await press(tty, 'Inbox: 2 results', 'ended');
  await tty.waitUntil(() => !tty.screen().includes('Second.'));
  tty.type(KEYS.enter);
  await press(tty, 'Undo its changes', 'u');
  expect(tty.all()).toContain('interrupted, 1 file changed');
  await tty.asked('Undo “go”?');
  tty.type('y');
  await press(tty, 'Redo its changes', 'd');
  await tty.waitFor('Inbox: 1 result');
  expect(readTree(world.cwd)).toEqual({});
  expect(fs.readdirSync(path.join(world.home, 'inbox'))).toHaveLength(1);
});

test('a result lists what a subagent was denied, and /resume offers only the newest run', async () => {
  const steps = [{ calls: [['task', { prompt: 'job' }]] }, write('~/outside.txt', 'x')];
  const world = await scheduleWorld({ steps: [...steps, ...Array(3).fill({ text: 'Done.' })] });
  await world.add(['job', '@daily', 'go']);
  const [first] = await world.json(['run', 'job']);
  const [second] = await world.json(['run', 'job']);
  expect(first.denied).toMatchObject([{ name: 'write', subject: '~/outside.txt' }]);
  const tty = startRepl(world, ['-r']);
  await tty.asked(second.sessionId);
  expect(tty.screen()).not.toContain(first.sessionId);
});
