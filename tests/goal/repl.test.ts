import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate } from '../support/model-server.ts';
import { count, KEYS, repl, startRepl } from '../support/terminal.ts';

const shows = (tty, text) => tty.waitUntil(() => tty.screen().includes(text));

test('Esc stops a goal in its check, and /goal stop lets the turn end unchecked', async () => {
  const end = gate();
  const steps = [{ text: 'Done.' }, { text: 'Hello.' }, { text: ['Going ', end.closed, 'on.'] }];
  const { tty, cwd, model } = await repl({ steps });
  const checks = path.join(cwd, 'checks');
  tty.send('/goal wait --check "echo >> checks; sleep 600"');
  await tty.waitUntil(() => fs.existsSync(checks));
  await shows(tty, '0 of 10 turns');
  tty.type(KEYS.esc);
  await tty.waitFor('Goal not met: the turn was interrupted.');
  await tty.idle();
  tty.send('say hello');
  await tty.waitFor('Hello.');
  await tty.idle();
  tty.send('/goal resume --turns 4');
  await shows(tty, '0 of 4 turns');
  tty.send('/goal stop');
  await tty.waitFor('The goal is stopped.');
  end.open();
  await tty.waitFor('on.');
  await tty.idle();
  expect([fs.readFileSync(checks, 'utf8'), model.requests.length]).toEqual(['\n', 3]);
});

test('a goal survives a restart and a compaction, and is told once when it is met out of view', async () => {
  const fix = gate();
  const read = { calls: [['read', { path: 'long.txt' }]] };
  const steps = [read, { text: 'Done. '.repeat(900) }, { text: ['Trying ', gate().closed] }];
  const world = await repl({ steps, files: { 'long.txt': 'A line of some length.\n'.repeat(900) } });
  const { model } = world;
  world.tty.send('/goal !cat ok.txt');
  await world.tty.waitFor('Trying');
  process.kill(world.tty.pid, 'SIGKILL');
  await world.tty.exited();

  const tty = startRepl(world, ['-c'], { rows: 40 });
  await shows(tty, 'goal until `cat ok.txt` passes · goes on with your next message');
  steps.push({ text: 'The assistant read a long file, and has not written anything so far.' });
  tty.send('/compact');
  await tty.waitFor('Compacted');
  steps.push({ text: [fix.closed], calls: [['write', { path: 'ok.txt', content: 'ok' }]] }, { text: 'Written.' });
  tty.send('go on');
  await tty.waitUntil(() => steps.length === 1);
  expect(model.requests.at(-1).raw).toContain('has not written anything');
  expect(count(model.requests.at(-1).raw, 'The user has set a goal')).toBe(1);
  tty.send('/open');
  await shows(tty, '● 1 working');
  fix.open();
  await shows(tty, '✓ 1 finished');
  tty.send('/switch 1');
  await tty.waitFor('Goal met after 2 turns');
  await shows(tty, '  2 sessions');
  expect(count(tty.all(), 'Goal met')).toBe(1);
});
