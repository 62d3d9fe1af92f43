import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Typing } from '../../src/frontends/tui/screens/terminal/typing.ts';
import { KEY } from '../support/cli.ts';
import { KEYS, pasted, repl } from '../support/terminal.ts';
import { until } from '../support/until.ts';

const PAUSE = '\x1d';
const env = { SHELL: '/bin/sh', PS1: 'sh> ', FORCE_COLOR: '1', NO_COLOR: undefined };

/** A process that nobody has waited for is gone all the same. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

async function openShell(options = {}) {
  const world = await repl({ env, ...options });
  world.tty.send('/terminal');
  await world.tty.waitFor('sh>');
  return world;
}

test('the shell runs in the workspace without keys, and can be hidden, resumed, attached and restarted', async () => {
  const { tty, cwd, model } = await openShell({ steps: [{ text: 'Seen.' }], files: { 'key.txt': KEY } });
  tty.type(`kept=yes; echo "[$API_KEY]$(basename $PWD)"; printf '\\033[31m%s\\033[0m\\033]0;%s\\a\\n' RE''D ti''tle\r`);
  await tty.waitFor(/\[\]project\nRED/);
  expect(tty.cellOf('RED').getFgColor()).toBe(1);
  expect(tty.raw()).not.toContain(']0;title');
  await tty.waitUntil(() => tty.cursor().row === 'sh>' && tty.cursor().x === 4);

  tty.resize(60, 20);
  await tty.waitUntil(() => tty.screen().split('\n')[19]?.includes('ctrl+]'));
  tty.type('stty size\r');
  await tty.waitFor('18 60');
  tty.type(PAUSE + PAUSE);
  await tty.idle();
  expect(tty.all()).not.toContain('sh>');

  tty.type(PAUSE);
  await tty.waitFor('18 60');
  tty.type('seq 1001 1100; cat key.txt; echo " kept=$kept"\r');
  await tty.waitFor(' kept=yes\nsh>');
  tty.type(PAUSE);
  await tty.waitFor(/paused.*\n1100\n/s);
  tty.type('g');
  await tty.waitFor('[]project');
  tty.type('a');
  await tty.waitUntil(() => tty.terminal.buffer.active.type === 'normal' && !tty.screen().includes('Ask for'));
  tty.send('What is this?');
  await tty.waitFor('Seen.');
  const sent = JSON.stringify(model.requests[0].body.messages.at(-1));
  expect(sent).toMatch(/sh> seq 1001 1100.*\\n1001\\n.*1100\\n\[redacted\] kept=yes/);
  expect(sent).not.toContain('18 60');

  tty.send('/terminal restart');
  await tty.waitFor(/^ Terminal.*\nsh>\n/);
  tty.type('echo "new[$kept]" > out; exit\r');
  await tty.idle();
  expect(fs.readFileSync(path.join(cwd, 'out'), 'utf8')).toBe('new[]\n');
});

test('a program gets cursor keys and pastes in the forms that it asked for, and a flood can be interrupted', async () => {
  const echo = `process.stdin.setRawMode(true); console.log('ready');
    process.stdin.on('data', (bytes) => { const text = String(bytes); console.log(JSON.stringify(text));
      if (text === 'm') console.log('\\x1b[?1h\\x1b[?2004hswitched'); if (text === '\\x03') process.exit(); });`;
  const { tty } = await openShell({ files: { 'echo.js': echo } });
  tty.type('node echo.js\r');
  await tty.waitFor('ready');
  for (const [typed, got] of [
    [KEYS.up, '"\\u001b[A"'],
    [pasted('a\nb'), '"a\\rb"'],
    ['m', 'switched'],
    [KEYS.up, '"\\u001bOA"'],
    [pasted('c\nd'), '"\\u001b[200~c\\rd\\u001b[201~"'],
    ['\x1b[99;5u', /"\\u0003"\nsh>/],
  ]) {
    tty.type(typed);
    await tty.waitFor(got);
  }
  tty.type('yes flo""od\r');
  await tty.waitFor(/(flood\n){20}/);
  tty.type('\x03');
  await tty.waitFor('sh>');
});

test('what runs in the terminal ends with Oxbow, even when that is killed', async () => {
  const { tty } = await openShell();
  tty.type('nohup sleep 600 >/dev/null 2>&1 & echo "ids $$ $! $PPID."\r');
  await tty.waitFor(/ids \d+ \d+ \d+\./);
  const ids = /ids (\d+) (\d+) (\d+)/.exec(tty.screen()).slice(1).map(Number);
  expect(ids.every(isRunning)).toBe(true);
  process.kill(tty.pid, 'SIGKILL');
  await until(() => !ids.some(isRunning));
});

test.runIf(process.platform === 'linux')("the model's commands do not inherit the terminal", async () => {
  const steps = [{ calls: [['bash', { command: 'ls -l /proc/$$/fd/' }]] }, { text: 'Listed.' }];
  const { tty, model } = await openShell({ steps, args: ['--permission-mode', 'full'] });
  tty.type(PAUSE + PAUSE);
  await tty.idle();
  tty.send('go');
  await tty.waitFor('Listed.');
  const { content } = model.requests[1].body.messages.at(-1);
  expect(content).toContain('0 -> /dev/null');
  expect(content).not.toContain('ptmx');
});

test('extended keys become plain ones, and a paste is whole however it is cut', () => {
  const bytes = `\x1b[27;5;97~\x1b[27u\x1b[98;3u\x1b[9;2u\x1b[1;129A\x1b[1;5C\x1b[57414u${pasted('x\x1b[27u\x1d')}z`;
  for (let cut = 0; cut < bytes.length; cut++) {
    // Outside a paste, a lone ESC is the key.
    if (bytes[cut - 1] === '\x1b' && cut < bytes.indexOf('x')) continue;
    const typing = new Typing();
    const typed = [bytes.slice(0, cut), bytes.slice(cut)].flatMap((piece) => typing.read(piece));
    expect(typed.map(({ keys, paste }) => keys ?? `<${paste}>`).join('')).toBe(
      '\x01\x1b\x1bb\x1b[Z\x1b[A\x1b[1;5C\r<x\x1b[27u\x1d>z',
    );
  }
});
