import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, jsonLines, setUp } from '../support/cli.ts';
import { gate } from '../support/model-server.ts';
import { count, ctrl, KEYS, openTerminal, repl } from '../support/terminal.ts';

const FULL = ['--permission-mode', 'full'];
const range = (length) => Array.from({ length }, (_, at) => at);
const marks = (text) => text.match(/mark\d+/g);
const isRule = (row) => /^─{12,}$/.test(row);

test('a long answer lands in scrollback once, line for line, and the screen is never cleared', async () => {
  const section = (at) =>
    `## mark${4 * at}\n\nSome *text* mark${4 * at + 1}.\n\n\`\`\`js\nlet mark${4 * at + 2};\n\`\`\`\n\n| a |\n|---|\n| mark${4 * at + 3} |\n\n`;
  const [first, second] = [gate(), gate()];
  const tall = `| a |\n|---|\n${range(40)
    .map((at) => `| mark${240 + at} |\n`)
    .join('')}`;
  const text = [
    ...range(60)
      .map(section)
      .join('')
      .match(/.{1,7}/gs),
    tall,
    first.closed,
    '\nThe end.',
    second.closed,
  ];
  const { tty } = await repl({ steps: [{ text }], rows: 14 });
  tty.send('task');
  await tty.waitFor('mark279');
  first.open();
  await tty.waitFor('The end.');
  second.open();
  await tty.waitFor('mark100');
  await tty.waitFor(/mark239[^$]*mark279/);
  await tty.idle();
  expect(marks(tty.all())).toEqual(range(280).map((at) => `mark${at}`));
  expect(tty.raw()).not.toMatch(/\x1b\[[23]J|\x1b\[(1;1)?H/);
});

test('waiting messages and a draft that outgrow the window never clear the screen', async () => {
  const { closed, open } = gate();
  const { tty, model } = await repl({ steps: [{ text: ['Busy.', closed] }, { text: 'Answered.' }], rows: 12 });
  tty.send('task');
  await tty.waitFor('Busy.');
  for (const at of range(20)) tty.send(`mark${at} ${'and more '.repeat(30)}`);
  tty.type(`\x1b[13;2u${'line\x1b[13;2u'.repeat(30)}last`);
  await tty.waitUntil(() => tty.cursor().row.endsWith('last'));
  open();
  await tty.waitFor('Answered.');
  const all = range(20).map((at) => `mark${at}`);
  expect([marks(tty.copied()), marks(model.requests[1].raw)]).toEqual([all, all]);
  expect(tty.raw()).not.toMatch(/\x1b\[[23]J|\x1b\[(1;1)?H/);
});

test('a resize in mid-stream leaves one input box and no line twice', async () => {
  const [first, second] = [gate(), gate()];
  const words = (from) =>
    `${range(25)
      .map((at) => `mark${from + at}`)
      .join(' ')} `;
  const { tty } = await repl({
    steps: [{ text: [words(0), '\n\n', words(25), first.closed, words(50), second.closed] }],
    cols: 100,
  });
  tty.send('task');
  await tty.waitFor(/mark24[\s\S]*mark49[\s\S]*test-model/);
  await tty.caughtUp();
  for (const cols of [45, 120, 60]) {
    tty.resize(cols, 24);
    await tty.waitUntil(() => tty.raw().includes(`m${'─'.repeat(cols)}\x1b`));
    await tty.caughtUp();
  }
  first.open();
  second.open();
  await tty.idle();
  expect(marks(tty.copied())).toEqual(range(75).map((at) => `mark${at}`));
  expect(tty.all().split('\n').filter(isRule)).toHaveLength(2);
});

test('a copied answer has no gutters and no added line breaks', async () => {
  const sentence = 'This sentence is much longer than the narrow terminal that has to show it.';
  const code = '    const value = "a string that is also longer than the terminal";';
  const { tty } = await repl({ steps: [{ text: `${sentence}\n\n\`\`\`js\n${code}\n\`\`\`` }], cols: 40 });
  tty.send('task');
  await tty.waitUntil(() => tty.copied().includes(`\n${code}\n`));
  expect(tty.all()).toContain('This sentence is much longer than the\nnarrow terminal');
  expect(tty.copied().replace(/ +/g, ' ')).toContain(`\n${sentence}\n`);
});

test('code and diffs are coloured', async () => {
  const calls = [['edit', { path: 'a.txt', old_text: 'before', new_text: 'after' }]];
  const steps = [{ calls }, { text: '```py\nreturn """one\ntwo""" + plain\n```' }];
  const { tty } = await repl({ files: { 'a.txt': 'top\nbefore\n' }, steps, args: FULL });
  tty.send('task');
  await tty.waitUntil(() => tty.cellOf('return')?.getFgColor() === 5);
  await tty.waitUntil(() => tty.cellOf('two"""')?.getFgColor() === 2);
  expect(tty.cellOf('plain').isFgDefault()).toBe(true);
  expect(tty.all()).toMatch(/✓ edit a\.txt {2}\+1 −1\n {2}1 {3}top\n {2}2 - before\n {2}2 \+ after/);
  expect([tty.cellOf('- before').getFgColor(), tty.cellOf('+ after').getFgColor()]).toEqual([1, 2]);
});

test('thinking, live command output and the footer', async () => {
  const command = 'echo "live $((6*7))"; until [ -e stop ]; do sleep 0.05; done';
  const steps = [
    {
      thinking: 'Let me ponder.',
      calls: [
        ['read', { path: 'a.txt' }],
        ['bash', { command }],
      ],
    },
  ];
  const { tty } = await repl({ files: { 'a.txt': 'A\n' }, steps, args: FULL, cols: 100 });
  tty.send('task');
  await tty.waitFor('│ live 42');
  expect(tty.screen()).toMatch(/∴ Thought.*: Let me ponder\.\n✓ read a\.txt.*\n. bash echo/);
  expect(tty.screen()).toMatch(/full · test-model · .*project +[\d.]+k? tokens/);
  tty.type(KEYS.esc);
  await tty.waitFor('Interrupted.');
  expect(count(tty.all(), 'bash echo')).toBe(1);
});

test('the footer shows the speed of a reply that took long enough to time', async () => {
  const { closed, open } = gate();
  const { tty } = await repl({ steps: [{ text: ['Slow', closed, 'ly.'] }] });
  tty.send('task');
  await tty.waitFor('Slow');
  const seconds = () => Number(/\b(\d+)s\b/.exec(tty.screen())?.[1] ?? 0);
  const start = seconds();
  await tty.waitUntil(() => seconds() > start + 1);
  open();
  await tty.waitFor(/[\d.]+ tok\/s/);
});

test('a rate limit shows a countdown, and Esc ends the wait', async () => {
  const { tty } = await repl({ steps: [{ status: 429, headers: { 'retry-after': '50' } }] });
  tty.send('task');
  await tty.waitFor(/Trying again in \d+s \(\d of \d+\)/);
  tty.type(KEYS.esc);
  await tty.waitFor('Interrupted.');
});

test('escape sequences from the model, a file name or a command stay text', async () => {
  const attack = '\x1b]0;owned\x07\x1b[2J';
  const calls = [
    ['write', { path: `${attack}.txt`, content: attack }],
    ['bash', { command: `printf '${attack}'; exit 1` }],
    ['todo', { items: [{ text: attack, status: 'done' }] }],
  ];
  const steps = [{ thinking: attack, calls }, { text: `${attack} &#27;[2J\n\`\`\`js\n${attack}\n\`\`\`\nEnd.` }];
  const { tty } = await repl({ steps, args: FULL });
  tty.send('task');
  await tty.waitFor('End.');
  await tty.idle();
  expect(tty.all()).toContain('␛]0;owned');
  expect(tty.raw()).not.toMatch(/\x1b\]0|\x1b\[2J/);
});

test('Ctrl+L clears the screen and keeps the draft', async () => {
  const { tty } = await repl();
  tty.type(`draft${ctrl('l')}`);
  await tty.waitUntil(() => !tty.screen().includes('Oxbow') && tty.cursor().row === '❯ draft');
  expect(tty.raw()).not.toContain('\x1b[3J');
});

test('an idle REPL has no timer, so it never redraws', async () => {
  const probe =
    "data:text/javascript,process.on('SIGUSR2',()=>console.log(JSON.stringify(process.getActiveResourcesInfo())))";
  const { tty } = await repl({ steps: [{ text: 'Answered.' }], env: { NODE_OPTIONS: `--import="${probe}"` } });
  tty.send('task');
  await tty.waitFor('Answered.');
  await tty.idle();
  await tty.waitUntil(() => {
    process.kill(tty.pid, 'SIGUSR2');
    const [resources] = jsonLines(
      tty
        .raw()
        .match(/\[".*"\]/g)
        ?.at(-1) ?? '',
    );
    return resources?.includes('TTYWrap') && !resources.includes('Timeout');
  });
});

test('the build has no development React, which leaks on every render', () => {
  const dist = path.join(BIN, '../../dist');
  const scripts = fs.readdirSync(dist, { recursive: true }).filter((name) => /\.c?js$/.test(name));
  // The bundler's line limit may break a string anywhere, with a backslash.
  const codeOf = (name) => fs.readFileSync(path.join(dist, name), 'utf8').replaceAll('\\\n', '');
  const holding = (text) => scripts.filter((name) => codeOf(name).includes(text));
  expect(holding('Minified React error')).not.toEqual([]);
  expect(holding('Invalid hook call')).toEqual([]);
});

const BOMB = "--import=\"data:text/javascript,process.on('SIGUSR2',()=>{throw(TypeError('boom'))})\"";

test.each([
  ['/quit', (tty) => tty.send('/quit'), 0],
  ['Ctrl+D', (tty) => tty.type(ctrl('d')), 0],
  ['Ctrl+C twice', (tty) => tty.type(ctrl('c') + ctrl('c')), 0],
  ['SIGTERM', (_, pid) => process.kill(pid, 'SIGTERM'), 143],
  ['SIGINT', (_, pid) => process.kill(pid, 'SIGINT'), 130],
  ['SIGHUP', (_, pid) => process.kill(pid, 'SIGHUP'), 129],
  ['SIGQUIT', (_, pid) => process.kill(pid, 'SIGQUIT'), 131],
  ['a crash', (_, pid) => process.kill(pid, 'SIGUSR2'), 1],
])('the terminal is restored after %s in mid-stream', async (name, end, code) => {
  const world = await setUp({ steps: [{ text: ['Half said', gate().closed] }], env: { NODE_OPTIONS: BOMB } });
  const script = `stty -g; sh -c 'echo "pid $$"; exec "$0" "$1" task' "$0" "$1"; echo "code $?"; stty -g`;
  const tty = openTerminal('/bin/sh', ['-c', script, process.execPath, BIN], {
    cwd: world.cwd,
    env: world.environment(),
    cols: 200,
  });
  await tty.waitFor('Half said');
  end({ type: tty.type, send: (text) => tty.type(`${text}\r`) }, Number(/pid (\d+)/.exec(tty.all())[1]));
  await tty.waitFor(/code \d+\n\w+:/);

  const rows = tty.all().split('\n');
  expect(rows.slice(-2)).toEqual([`code ${code}`, rows[0]]);
  expect(tty.terminal.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
  const last = (pattern) => tty.raw().match(pattern).at(-1);
  expect([last(/\x1b\[\?25[hl]/g), last(/\x1b\[[<>]\d*u/g), last(/\x1b\[>4[;\d]*m/g)]).toEqual([
    '\x1b[?25h',
    '\x1b[<u',
    '\x1b[>4m',
  ]);
  expect([count(tty.all(), 'Half said'), rows.filter(isRule)]).toEqual([1, []]);
  expect(tty.all()).toMatch(/Resume with oxbow -r \w{10}/);
  expect(tty.all().includes('hit a bug: boom\nLog: ')).toBe(name === 'a crash');
});

test('NO_COLOR gives no colour, and keeps code spans marked', async () => {
  const { tty } = await repl({ steps: [{ text: 'Call `run`.\n```js\nreturn 1\n```\nEnd.' }], env: { NO_COLOR: '1' } });
  tty.send('task');
  await tty.waitFor(/Call `run`\.[\s\S]*End\./);
  expect(tty.raw()).not.toMatch(/\x1b\[[\d;]+m/);
});

test('reasoning and a call that arrive as text show as a thought and a call, without their markup', async () => {
  const text =
    'I should look.</think>Reading.\n<tool_call>\n{"name": "read", "arguments": {"path": "a.txt"}}\n</tool_call>';
  const { tty } = await repl({
    files: { 'a.txt': 'A\n' },
    steps: [{ text: text.match(/.{1,5}/gs) }, { text: 'Hm.</think>End.' }],
  });
  tty.send('task');
  await tty.waitFor('End.');
  await tty.idle();
  expect(tty.all()).toMatch(/❯ task\n\n∴ Thought.*: I should look\.\n\nReading\.\n\n✓ read a\.txt/);
  expect(tty.raw()).not.toMatch(/tool_call|think>|"name"/);
});
