import { expect, test } from 'vitest';
import { KEYS, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { command, edit, isRunning, withAgent } from './support.ts';

async function opened(prompts, args, options) {
  const world = await withAgent(prompts, options);
  const tty = startRepl(world, args, { cols: 100, rows: 40 });
  await tty.idle();
  const turn = async (text, expected) => {
    tty.send(text);
    await tty.waitFor(expected);
    await tty.idle();
  };
  return { ...world, tty, turn };
}

test('chosen in /model, it asks through the card, hears why not, and is stopped by Esc', async () => {
  const prompts = [
    [edit('a.txt', 'old\n', 'new\n', { change: {}, fs: { path: 'a.txt', content: 'new\n' } }), command('make')],
    [{ say: 'Understood.\n\n' }, { wait: true }],
    [{ say: 'Still here.' }],
  ];
  const world = await opened(prompts, ['--permission-mode', 'ask'], {
    files: { 'a.txt': 'old\n' },
    steps: [{ text: 'Hello.' }],
  });
  const { tty, turn } = world;
  await turn('Hi', 'Hello.');
  tty.send('/model');
  await tty.asked('Choose a model');
  tty.type('other,');
  await tty.waitFor(/❯ other +other, another agent/);
  tty.type(KEYS.enter);
  await tty.waitFor('Now using other.');
  tty.send('Edit');
  await tty.asked('Allow edit a.txt?');
  expect(tty.screen()).toMatch(/- ?old\n.*\+ ?new/);
  tty.type('y');
  await tty.asked('Run this command?');
  expect(world.read('a.txt')).toBe('new\n');
  tty.type('t');
  await tty.waitFor('What should it do instead?');
  tty.send('Use ninja');
  await tty.waitFor('Understood.');
  tty.type(KEYS.esc);
  await tty.waitFor('Interrupted.');
  await turn('Again', 'Still here.');
  expect(world.prompts()).toEqual([
    expect.stringContaining('Assistant: Hello.'),
    expect.stringContaining('says: Use ninja'),
    'Again',
  ]);
  expect(world.heard('pid')).toHaveLength(1);
  await turn('/model test-model', 'Now using test-model.');
  await until(() => !world.heard('pid').some(isRunning));
});

test('an approved plan ends plan mode, and a fork gets a session of its own', async () => {
  const leave = { call: { toolCallId: 'p', kind: 'switch_mode', rawInput: { plan: 'The plan.' } }, ask: true, end: {} };
  const world = await opened(
    [[leave, edit('a.txt', null, 'a'), { say: 'Built.' }], [{ say: 'Forked.' }]],
    ['-m', 'other', '--plan'],
  );
  world.tty.send('Plan');
  await world.tty.asked('Go ahead with this plan?');
  world.tty.type(KEYS.enter);
  await world.tty.waitFor('Built.');
  await world.tty.idle();
  expect(world.read('a.txt')).toBe('a');
  world.tty.send('/fork');
  await world.turn('More', 'Forked.');
  expect(world.got('session/set_mode').map(({ modeId }) => modeId)).toEqual(['plan', 'default']);
  expect(world.got('session/new')).toHaveLength(2);
  expect(world.prompts()[1]).toContain('Assistant: Built.');
});

test('its death closes its question, and the next message starts it again', async () => {
  const world = await opened([[command('make')], [{ say: 'Back.' }]], ['-m', 'other']);
  world.tty.send('Go');
  await world.tty.asked('Run this command?');
  process.kill(world.heard('pid')[0], 'SIGKILL');
  await world.tty.waitFor('other was ended by SIGKILL.');
  await world.tty.idle();
  await world.turn('Again', 'Back.');
  expect(world.got('session/load')).toHaveLength(1);
  expect(world.tty.all()).not.toContain('Replayed.');
});
