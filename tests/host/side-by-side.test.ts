import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { count, ctrl, KEYS, repl } from '../support/terminal.ts';

const SWITCHER = 'New session in a scratch folder';
const shows = (tty, text) => tty.waitUntil(() => tty.screen().includes(text));

async function start(tty, command) {
  const before = count(tty.all(), '━━ ');
  tty.send(command);
  await tty.waitUntil(() => count(tty.all(), '━━ ') > before);
  await tty.idle();
}

test('a turn goes on out of view, and each session keeps its own draft and history', async () => {
  const [middle, end] = [gate(), gate()];
  const steps = [{ text: ['First half. ', middle.closed, 'Second half. ', end.closed, 'The end.'] }, { text: 'Two.' }];
  const { tty, model } = await repl({ steps });
  tty.send('first task');
  await tty.waitFor('First half.');
  tty.type('unsent words');
  await shows(tty, '❯ unsent words');
  tty.type(ctrl('s'));
  await shows(tty, SWITCHER);
  tty.type('n');
  await shows(tty, '● 1 working');
  middle.open();
  tty.send('second task');
  await tty.waitFor('Two.');
  await tty.idle();
  expect(model.requests[1].raw).not.toContain('first task');
  expect(tty.all()).not.toContain('Second half.');

  tty.send('/switch first');
  await shows(tty, 'First half. Second half.');
  await shows(tty, '❯ unsent words');
  expect(tty.screen()).toContain('esc to interrupt');
  tty.type(KEYS.up);
  await tty.waitUntil(() => tty.cursor().row === '❯ first task');

  tty.type(ctrl('s'));
  await shows(tty, SWITCHER);
  tty.type('2');
  await shows(tty, '● 1 working');
  const bells = () => count(tty.raw().replace(/\x1b\][^\x07]*\x07/g, ''), '\x07');
  const before = bells();
  end.open();
  await shows(tty, '✓ 1 finished');
  expect(bells()).toBe(before + 1);
  tty.type(ctrl('s'));
  await tty.waitFor(/❯ 1 ✓ finished first task \(draft\)/);
  tty.type(KEYS.enter);
  await shows(tty, 'The end.');
  await shows(tty, '  2 sessions');
});

test('keys in flight do not answer the question of the session that comes into view, and quitting asks', async () => {
  const asks = gate();
  const steps = [{ text: [asks.closed], calls: [['write', { path: 'a.txt', content: 'a' }]] }, { text: 'Written.' }];
  const { tty, cwd, model } = await repl({ steps, args: ['--permission-mode', 'ask'] });
  tty.send('write it');
  await tty.waitUntil(() => model.requests.length === 1);
  await start(tty, '/open');
  asks.open();
  await shows(tty, '? 1 waiting');
  tty.send('/quit');
  await tty.asked('Another session is still at work');
  tty.type(KEYS.enter);
  await tty.idle();

  tty.type(ctrl('s'));
  await shows(tty, SWITCHER);
  tty.type(KEYS.enter);
  await shows(tty, 'a.txt');
  tty.type(`${KEYS.enter}`);
  tty.type(KEYS.esc);
  await tty.asked('a.txt');
  expect(fs.existsSync(path.join(cwd, 'a.txt'))).toBe(false);

  // An open question does not keep the user in its session.
  tty.type(ctrl('s'));
  await shows(tty, SWITCHER);
  tty.type('2');
  await shows(tty, '? 1 waiting');
  tty.send('/switch 1');
  await tty.asked('a.txt');
  tty.type('y');
  await tty.waitFor('Written.');
  expect(fs.readFileSync(path.join(cwd, 'a.txt'), 'utf8')).toBe('a');
});

test('sessions run in other folders and in none, and closing one interrupts it and keeps it', async () => {
  const write = (content) => [{ calls: [['write', { path: 'note.txt', content }]] }, { text: `Wrote ${content}.` }];
  const steps = [...write('there'), ...write('scratch'), { text: ['Going ', gate().closed] }];
  const { tty, base, cwd, home, model } = await repl({ steps, cols: 120 });
  writeFiles(base, { 'other/AGENTS.md': 'Rule of the other folder.' });
  tty.send('/open nowhere');
  await tty.waitFor('There is no folder');
  await start(tty, '/open ../other');
  tty.send('note it');
  await tty.waitFor('Wrote there.');
  await start(tty, '/scratch');
  tty.send('note that');
  await tty.waitFor('Wrote scratch.');
  expect(model.requests.map(({ raw }) => raw.includes('Rule of the other'))).toEqual([true, true, false, false]);
  const scratches = () => fs.readdirSync(path.join(home, 'scratch'));
  const scratch = path.join(home, 'scratch', scratches()[0]);
  expect(fs.statSync(scratch).mode & 0o077).toBe(0);
  const notes = [path.join(base, 'other'), scratch].map((folder) => fs.readFileSync(`${folder}/note.txt`, 'utf8'));
  expect([notes, fs.readdirSync(cwd)]).toEqual([['there', 'scratch'], []]);

  await tty.idle();
  tty.send('go on');
  await tty.waitFor('Going');
  tty.send('/close');
  await tty.asked('is in the middle of its work');
  tty.type('y');
  await tty.waitFor(/Closed “note that”. Resume with/);
  await shows(tty, '  2 sessions');
  await start(tty, '/scratch');
  tty.send('/quit');
  expect((await tty.exited()).exitCode).toBe(0);
  expect(tty.screen()).toMatch(/Resume with oxbow -C \S+other -r/);
  expect(scratches()).toHaveLength(1);
});

test('at 50 columns a failure, a command that runs and a draft are all told, and quitting asks about the draft', async () => {
  const end = gate();
  const { tty, model, cwd } = await repl({ steps: [{ text: ['No', end.closed], finish: 'content_filter' }], cols: 50 });
  tty.send('a task with a title that is far too long for the list');
  await tty.waitUntil(() => model.requests.length === 1);
  tty.type('unsent');
  await shows(tty, '❯ unsent');
  tty.type(ctrl('s'));
  await shows(tty, SWITCHER);
  tty.type('n');
  await shows(tty, '● 1 working');
  end.open();
  await shows(tty, '✗ 1 failed');
  tty.type('!');
  tty.send('until test -f stop; do sleep 0.1; done');
  await shows(tty, 'esc to stop');
  await start(tty, '/open');
  await shows(tty, '● 1 working');
  writeFiles(cwd, { stop: '' });
  await shows(tty, '✓ 1 finished');
  tty.type(ctrl('s'));
  await tty.waitFor(/❯ 1 ✗ failed +a task.*… \(draft\) +project/);
  tty.type('q');
  await tty.idle();
  tty.type(ctrl('d'));
  await tty.asked('A draft in another session is not sent');
  tty.type('y');
  expect((await tty.exited()).exitCode).toBe(0);
});

test('of two sessions in one folder, each undoes only its own work', async () => {
  const write = (...names) => ({ calls: names.map((name) => ['write', { path: name, content: name }]) });
  const append = { calls: [['bash', { command: 'echo more >> both.txt' }]] };
  const steps = [
    write('one.txt', 'both.txt'),
    { text: 'First done.' },
    write('two.txt'),
    append,
    { text: 'Second done.' },
  ];
  const { tty, cwd } = await repl({ steps, cols: 160, rows: 40, args: ['--permission-mode', 'full'] });
  tty.send('first');
  await tty.waitFor('First done.');
  await start(tty, '/open');
  tty.send('second');
  await tty.waitFor('Second done.');
  await tty.idle();
  tty.send('/resume');
  await tty.asked('Resume a session');
  tty.type('first');
  await shows(tty, '/ first');
  tty.type(KEYS.enter);
  await tty.waitFor(/Second done\.[\s\S]*First done\./);
  await tty.idle();
  tty.send('/undo');
  await tty.asked('changed since');
  tty.type(KEYS.enter);
  await tty.asked('verwrite');
  tty.type(KEYS.enter);
  await tty.waitUntil(() => !fs.existsSync(path.join(cwd, 'one.txt')));
  await tty.idle();
  expect(fs.readdirSync(cwd)).toEqual(['both.txt', 'two.txt']);
  expect(fs.readFileSync(path.join(cwd, 'both.txt'), 'utf8')).toBe('both.txtmore\n');
});

test('a scratch folder stays while any session is in it', async () => {
  const { tty, home } = await repl();
  await start(tty, '/scratch');
  await start(tty, '/open');
  tty.send('/close 2');
  await tty.waitFor('Closed');
  expect(fs.readdirSync(path.join(home, 'scratch'))).toHaveLength(1);
  await start(tty, '/close');
  await tty.waitUntil(() => fs.readdirSync(path.join(home, 'scratch')).length === 0);
});
