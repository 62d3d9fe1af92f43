import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { gate } from '../support/model-server.ts';
import { count, ctrl, startRepl } from '../support/terminal.ts';

const DRAWING = /[\x1b\u2500-\u259f\u2800-\u28ff]|\r(?!\n)/;
const prompted = (tty, prompt = 'You:') => tty.waitUntil(() => tty.screen().endsWith(prompt));

test.each([
  ['a dumb terminal', { env: { TERM: 'dumb', FORCE_COLOR: '3' } }],
  ["Ink's variable", { env: { INK_SCREEN_READER: 'true' } }],
  ['the setting', { homeFiles: { 'config.toml': 'screen_reader = true' } }],
])('%s gets plain lines, with approvals', async (_, options) => {
  const steps = [{ calls: [['write', { path: 'a.txt', content: 'one\n' }]] }, { text: ['Wro', 'te \x1b[2Jit.'] }];
  const world = await setUp({ steps, ...options });
  const tty = startRepl(world, ['--permission-mode', 'ask']);
  await prompted(tty);
  tty.type('write\\\rit\r');
  await prompted(tty, 'cancels:');
  tty.type('yes but later\r');
  await tty.waitFor('none of the choices');
  expect(fs.existsSync(path.join(world.cwd, 'a.txt'))).toBe(false);
  tty.type('y\r');
  await tty.waitFor('Oxbow:\nWrote ␛[2Jit.\n1 file: a.txt added.');
  await prompted(tty);
  tty.type('/context\r');
  await tty.waitFor('System prompt');
  tty.type(ctrl('d'));
  expect((await tty.exited()).exitCode).toBe(0);
  expect(world.model.requests[0].raw).toContain('write\\nit');
  expect(count(tty.all(), 'added   1: one')).toBe(1);
  expect(tty.all()).toContain('Resume with');
  expect(tty.raw()).not.toMatch(DRAWING);
});

test('Ctrl+C interrupts a turn, and the REPL goes on', async () => {
  const world = await setUp({ steps: [{ text: ['Half\n', gate().closed] }], env: { TERM: 'dumb' } });
  const tty = startRepl(world, ['go']);
  await tty.waitFor('Half');
  tty.type(ctrl('c'));
  await tty.waitFor('Interrupted.');
  await prompted(tty);
  tty.type('/diff\r');
  await tty.waitFor('/diff needs the full-screen REPL');
});

test('a key is typed unseen, and Backspace works', async () => {
  const world = await setUp({ env: { TERM: 'dumb' } });
  const config = `[providers.office]\nbase_url = "${world.model.url}/v1"\n`;
  fs.mkdirSync(world.home, { recursive: true });
  fs.writeFileSync(path.join(world.home, 'config.toml'), config);
  const tty = startRepl(world, ['login', 'office']);
  await prompted(tty, '(not shown):');
  tty.type('sk-office-0123456789abcdeX\x7ff\r');
  await tty.exited();
  expect(fs.readFileSync(path.join(world.home, 'credentials.json'), 'utf8')).toContain('"sk-office-0123456789abcdef"');
  expect(tty.raw()).not.toMatch(/\x1b|sk-office/);
});
