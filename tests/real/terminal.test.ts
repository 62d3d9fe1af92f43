// Real programs in the user's terminal, and in the model's, which is in a real sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { KEYS, pasted, repl } from '../support/terminal.ts';
import { needProgram } from './support/programs.ts';
import { needBubblewrap, visibleFolder } from './support/sandbox.ts';

await needBubblewrap();
for (const name of ['vim', 'less']) await needProgram(name, name);

const NUMBERS = Array.from({ length: 200 }, (_, at) => `line ${at + 1}.\n`).join('');
const script = (inputs) => [...inputs.map((input) => ({ calls: [['interact', input]] })), { text: 'Done.' }];
const resultsOf = (model) => model.requests.slice(1).map(({ body }) => body.messages.at(-1).content);

test('vim and less work in /terminal', async () => {
  const { tty, cwd } = await repl({ files: { 'n.txt': NUMBERS }, env: { SHELL: '/bin/sh', PS1: 'sh> ' } });
  tty.send('/terminal');
  await tty.waitFor('sh>');
  tty.type('less n.txt\r');
  await tty.waitFor('line 21.');
  tty.type(KEYS.down);
  await tty.waitFor('line 22.');
  tty.resize(80, 40);
  await tty.waitFor('line 38.');
  tty.type('q');
  await tty.waitFor(/less n.txt\nsh>/);
  tty.type(`vim -u NONE -N -c 'set autoindent' n.txt\r`);
  await tty.waitFor('"n.txt"');
  tty.type(`${KEYS.down}O${pasted('  漢字 🎉\nnext')}`);
  await tty.waitFor('\nnext');
  tty.type('\x1b[27u:wq\r');
  await tty.waitFor(/n.txt\nsh>\n/);
  expect(fs.readFileSync(path.join(cwd, 'n.txt'), 'utf8')).toContain('line 1.\n  漢字 🎉\nnext\nline 2.');
});

test('in the default mode the model drives programs unasked, and the sandbox holds them', async () => {
  const outside = visibleFolder();
  const steps = script([
    { command: 'PS1="sh> " bash --norc', wait_for: 'sh>' },
    { keys: `touch ${outside}/x; cat .env; ls -l /proc/$$/fd/ | grep -c ptmx; stty size\n`, wait_for: 'sh>' },
    { keys: 'echo sleeping; sleep 600\n', wait_for: 'sleeping' },
    { keys: '<ctrl+c>', wait_for: 'sh>' },
    { keys: 'exit 4\n', wait_for: 'never' },
    { command: 'vim -u NONE -N n.txt', wait_for: 'line 20.' },
    { keys: '<down>cwrow<esc>:wq<enter>', wait_for: 'never' },
    { command: 'node', wait_for: '>' },
    { keys: '[6, 7].reduce((a, b) => a * b)\n', wait_for: '42' },
    { stop: true },
  ]);
  const { run, model, cwd } = await setUp({ steps, files: { 'n.txt': NUMBERS, '.env': 'PAYMENT=made-up\n' } });
  expect((await run(['exec', 'go'])).stdout).toBe('Done.\n');
  const results = resultsOf(model);
  expect(results[0]).toBe('sh>\n[id 1: running]');
  expect(results[1]).toMatch(/Read-only file system.*\n0\n24 100\n/s);
  expect(results[1]).not.toContain('made-up');
  expect(results[3]).toContain('^C\nsh>');
  expect(results[4]).toContain('exit 4');
  expect(results[6]).toContain('id 2: exit 0');
  expect(results[8]).toContain('\n42\n');
  expect(results[9]).toContain('id 3: stopped');
  expect(fs.readdirSync(outside)).toEqual([]);
  expect(fs.readFileSync(path.join(cwd, 'n.txt'), 'utf8')).toContain('line 1.\nrow 2.');
});

test('a sandboxed shell still asks before it deletes what undo cannot restore', async () => {
  const files = { '.gitignore': 'data\n', 'data/big.db': 'x'.repeat(60e6) };
  const steps = script([{ command: 'PS1="sh> " sh', wait_for: 'sh>' }, { keys: 'rm -r data\n' }]);
  const { run, model, cwd } = await setUp({ steps, files });
  await run(['exec', 'go']);
  expect(resultsOf(model)[1]).toContain('needs approval');
  expect(fs.existsSync(path.join(cwd, 'data/big.db'))).toBe(true);
});

test('/add-dir reaches a sandbox that is open already, and so does removing the folder', async () => {
  const folder = visibleFolder();
  const turn = (name) => [{ calls: [['bash', { command: `sh write.sh ${name}` }]] }, { text: `Tried ${name}.` }];
  const files = { 'write.sh': `touch ${folder}/$1` };
  const { tty } = await repl({ steps: ['before', 'during', 'after'].flatMap(turn), files });
  for (const [line, shown] of [
    ['go', 'Tried before.'],
    [`/add-dir ${folder}`, 'Added'],
    ['go', 'Tried during.'],
    [`/add-dir remove ${folder}`, 'Removed'],
    ['go', 'Tried after.'],
  ]) {
    tty.send(line);
    await tty.waitFor(shown);
    await tty.idle();
  }
  expect(fs.readdirSync(folder)).toEqual(['during']);
});
