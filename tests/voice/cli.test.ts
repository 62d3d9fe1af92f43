import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { KEYS, repl } from '../support/terminal.ts';
import { toneWav } from './support.ts';

test.each([
  [['gone.wav'], 'There is no file gone.wav.'],
  [['a.wav', '-m', 'huge'], 'Choose one of tiny, tiny.en, base'],
  [['a.wav', '-m', './'], 'config.json is missing'],
  [['a.wav', '--language', 'Elvish'], 'knows no language "Elvish"'],
  [['a.wav', '-m', 'Base.EN', '--language', 'de-AT'], 'base.en knows no German'],
])('transcribe %j is refused before any download', async (args, message) => {
  const world = await setUp();
  fs.writeFileSync(path.join(world.cwd, 'a.wav'), toneWav());
  const result = await world.run(['transcribe', ...args]);
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  for (const folder of ['voice', 'runtimes']) expect(fs.existsSync(path.join(world.home, folder))).toBe(false);
});

test('/voice stores its settings, and downloads nothing unasked', async () => {
  const { tty, home } = await repl();
  tty.send('/voice language German');
  await tty.waitFor('voice.language is now de.');
  tty.send('/voice model');
  await tty.waitFor(/base\.en +English only, about 140 MB/);
  tty.type(KEYS.down + KEYS.down + KEYS.enter);
  await tty.waitFor('voice.model is now base.');
  expect(fs.readFileSync(path.join(home, 'config.toml'), 'utf8')).toMatch(/language = "de"[\s\S]*model = "base"/);
  tty.type('\x1bv');
  await tty.waitFor(/Whisper base.*about 409 MB/s);
  tty.type(KEYS.esc);
  await tty.idle();
  expect(fs.existsSync(path.join(home, 'runtimes'))).toBe(false);
});
