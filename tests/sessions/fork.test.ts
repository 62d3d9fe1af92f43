import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bash, workspace, write } from '../undo/support.ts';

const list = async ({ run }) => JSON.parse((await run(['sessions', '--json'])).stdout);

function fork(tty, title = '') {
  return tty.expecting('You are now in session', () => tty.send(`/fork ${title}`));
}

test('a fork extends the last request, leaves the original as it is, and outlives it with its outputs', async () => {
  const world = await workspace();
  const tty = await world.open();
  await tty.expecting('nothing to fork', () => tty.send('/fork'));
  await tty.turn('count far', bash('seq 1 100000'));
  const [original] = await list(world);
  const bytes = fs.readFileSync(original.file);
  await fork(tty);
  await tty.turn('in the fork');
  const [before, after] = world.model.requests.slice(-2).map(({ body }) => body);
  expect(JSON.stringify([after.tools, after.messages.slice(0, before.messages.length)])).toBe(
    JSON.stringify([before.tools, before.messages]),
  );
  const [copy, unchanged] = await list(world);
  expect([copy.forkOf, unchanged]).toEqual([original.id, original]);
  expect(fs.readFileSync(original.file)).toEqual(bytes);

  expect((await world.exec(['-r', original.id, 'in the original'])).stderr).toBe('');
  expect(world.model.requests.at(-1).raw).not.toContain('in the fork');
  expect((await world.run(['sessions', 'rm', original.id])).code).toBe(0);
  const outputs = copy.file.replace(/jsonl$/, 'output');
  expect(after.messages.at(-1).content).toContain(`are now in ${outputs}`);
  const { tool_call_id: id } = after.messages.find(({ role }) => role === 'tool');
  const file = path.join(outputs, fs.readdirSync(outputs)[0]);
  await tty.turn('look', ['read', { path: file, offset: 50_000, limit: 1 }], ['read_output', { id, offset: 300_000 }]);
  expect(world.model.results().slice(-2)).toEqual([
    expect.stringContaining('50000'),
    expect.stringContaining('\n52000\n'),
  ]);
});

test('the picker tells forks from their original', async () => {
  const world = await workspace();
  const tty = await world.open();
  await tty.turn('the task');
  await fork(tty);
  await fork(tty, 'another way');
  await tty.expecting('New session', () => tty.send('/new'));
  tty.send('/resume');
  await tty.asked('Resume a session');
  const [, second, first] = await list(world);
  expect(tty.screen()).toMatch(
    new RegExp(
      `\\(fork\\) another way .*fork of ${second.id}\n +\\(fork\\) the task .*fork of ${first.id}\n +the task `,
    ),
  );
});

test('a fork undoes and rewinds the turns that it inherited, and the original is told of the files', async () => {
  const world = await workspace();
  const tty = await world.open();
  await tty.turn('make a', write('a.txt', 'a'));
  await tty.turn('make b', write('b.txt', 'b'));
  const [original] = await list(world);
  await fork(tty);
  await tty.expecting('Rewound', () => tty.rewind('make b', '1'));
  await tty.takeDraft('make b');
  expect(world.tree()).toEqual({ 'a.txt': 'a' });
  await world.exec(['-r', original.id, 'go on']);
  expect(world.model.requests.at(-1).raw).toMatch(/make b.*The user undid your changes.*b\.txt/);
});

test('a fork made after a rewind of the conversation alone knows that the files kept their changes', async () => {
  const world = await workspace();
  const tty = await world.open();
  await tty.turn('first');
  await tty.turn('make a', write('a.txt', 'a'));
  await tty.expecting('Rewound', () => tty.rewind('make a', '2'));
  await tty.takeDraft('make a');
  await fork(tty);
  await tty.turn('go on');
  expect(world.model.requests.at(-1).raw.match(/the files keep the changes/g)).toHaveLength(1);
});
