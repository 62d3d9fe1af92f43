import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { KEYS, repl } from '../support/terminal.ts';
import { script } from './support.ts';

test('a script asks, its write is approved, and Esc stops one that never ends', async () => {
  const { tty, cwd } = await repl({
    args: ['--permission-mode', 'ask'],
    steps: [
      script("await ox.fs.write('pick.txt', await ox.user.ask('Which colour?', ['teal', 'red']))"),
      script("await ox.fs.read('pick.txt'); console.log('spin' + 'ning'); for (;;);"),
    ],
  });
  tty.send('go');
  await tty.asked('Which colour?');
  tty.type(KEYS.enter);
  await tty.asked('Allow write pick.txt?');
  tty.type(KEYS.enter);
  await tty.waitFor('spinning');
  expect(tty.all()).toContain('ask_user, write');
  expect(tty.all()).toContain('run_code › ask_user Which colour?');
  tty.type(KEYS.esc);
  await tty.waitFor('Interrupted.');
  await tty.idle();
  expect(fs.readFileSync(path.join(cwd, 'pick.txt'), 'utf8')).toBe('teal');
});
