import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseKeys } from '../../src/features/shell/keys.ts';
import { KEY, setUp } from '../support/cli.ts';
import { repl } from '../support/terminal.ts';

const FULL = ['--permission-mode', 'full'];
const SHELL = { command: 'PS1="sh> " sh', wait_for: 'sh>' };
const stepsOf = (inputs) => [...inputs.map((input) => ({ calls: [['interact', input]] })), { text: 'Finished.' }];
const resultsOf = (model) => model.requests.slice(1).map(({ body }) => body.messages.at(-1).content);

const MENU = `let at = 0; process.stdin.setRawMode(true);
const draw = () => process.stdout.write('\\x1b[H\\x1b[2J' + ['red', 'green'].map((name, row) => row === at ? '\\x1b[7m' + name + '\\x1b[0m' : name).join('\\r\\n') + '\\r\\nrow ' + at);
process.stdout.write('\\x1b[?1049h\\x1b[?1h'); draw();
process.stdin.on('data', (key) => { if (String(key) === '\\x1bOB') at++; draw();
  if (String(key) === '\\r') { console.log('\\x1b[?1049lchose ' + at); process.exit(3); } });`;

test('the model drives a full-screen program and a shell, and a checkpoint covers what keys change', async () => {
  const steps = stepsOf([
    { command: 'node menu.js', wait_for: 'row 0' },
    { keys: '<Down>', wait_for: 'row 1' },
    { id: 1, keys: '<enter>', wait_for: 'never' },
    SHELL,
    { id: 2, keys: 'echo "[$API_KEY]"; cat key.txt; echo changed > kept.txt\n', wait_for: 'sh>' },
    { id: 2, stop: true },
    { id: 2, keys: 'x' },
  ]);
  const { run, model, cwd } = await setUp({ steps, files: { 'menu.js': MENU, 'key.txt': KEY, 'kept.txt': 'mine' } });
  expect((await run(['exec', ...FULL, 'go'])).stdout).toBe('Finished.\n');
  expect(model.requests[0].body.tools.map((tool) => tool.function.name)).not.toContain('interact');
  expect(resultsOf(model)).toEqual([
    'red\ngreen\nrow 0\n[Highlighted: red]\n[Cursor: row 3, column 6]\n[id 1: running]',
    expect.stringContaining('[Highlighted: green]'),
    'chose 1\n[id 1: exit 3]',
    'sh>\n[id 2: running]',
    expect.stringContaining('\n[]\n[redacted]sh>\n[id 2: running]'),
    expect.stringContaining('[id 2: stopped]'),
    expect.stringContaining('%2 has ended'),
  ]);
  expect(fs.readFileSync(path.join(cwd, 'kept.txt'), 'utf8')).toBe('changed\n');
  await run(['undo', '--yes']);
  expect(fs.readFileSync(path.join(cwd, 'kept.txt'), 'utf8')).toBe('mine');
});

test('a deny rule holds for keys, however they are split or edited', async () => {
  const steps = stepsOf([
    SHELL,
    { keys: 'touch no<enter>' },
    { keys: 'tou' },
    { keys: 'cx<backspace>h no<enter>' },
    { keys: '<ctrl+c>' },
    { keys: 'tou<tab> no<enter>' },
  ]);
  const homeFiles = { 'config.toml': '[permissions]\ndeny = ["run: touch *"]\n' };
  const { run, model, cwd } = await setUp({ steps, homeFiles });
  await run(['exec', ...FULL, 'go']);
  const [, whole, , split, , completed] = resultsOf(model);
  for (const result of [whole, split]) expect(result).toContain('rule "run: touch *" forbids this');
  expect(completed).toContain('cannot be told');
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('an approved shell is no way around the policy, and /jobs shows and stops what runs', async () => {
  const server = { command: 'echo "listening on $((40 + 2))"; sleep 600', background: true };
  const steps = [
    { calls: [['bash', server]] },
    ...stepsOf([SHELL, { keys: 'touch declined<enter>' }]),
    ...[{ calls: [['interact', { keys: 'touch planned<enter>' }]] }, { text: 'Planned.' }],
  ];
  const { tty, model, cwd } = await repl({ steps, args: ['--permission-mode', 'ask'], cols: 120 });
  tty.send('go');
  for (const [question, key] of [
    ['sleep 600', 'y'],
    ['PS1=', 'y'],
    ['runs outside the sandbox', 'n'],
  ]) {
    await tty.waitUntil(() => tty.screen().split('Run this command?').at(-1).includes(question));
    await tty.asked(question);
    if (key === 'n') expect(tty.screen()).not.toContain('Always');
    tty.type(key);
  }
  await tty.waitFor('Finished.');
  await tty.idle();

  tty.send('/jobs');
  await tty.asked('interactive');
  tty.type('1');
  await tty.asked('Stop it');
  expect(tty.screen().split('running for').at(-1)).toContain('listening on 42');
  tty.type('s');
  await tty.waitFor('Stopped %1');
  tty.send('/plan go on');
  await tty.waitFor('Planned.');
  expect(model.requests[4].body.messages.at(-1).content).toContain('The user stopped job %1');
  expect(resultsOf(model).at(-1)).toContain('Plan mode is on.');
  await tty.idle();
  tty.send('/jobs stop all');
  await tty.waitFor('Stopped %2');
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('only the names of keys are keys', () => {
  expect(parseKeys('<div>a<b<C-d><F5><lt>up>\r\n').join('|')).toBe('<div>|a<b|\x04|\x1b[15~|<|up>|\r');
});
