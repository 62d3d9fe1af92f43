import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ctrl, KEYS, repl, startRepl } from '../support/terminal.ts';

const env = { COLORTERM: 'truecolor' };
const QUERY = '\x1b]11;?';
const RESET = '\x1b]111\x07';
const [WHITE, BLACK] = ['ffff', '0000'].map((part) => `\x1b]11;rgb:${part}/${part}/${part}\x1b\\`);
const ACCENTS = { dark: 0x4cc2d6, light: 0x08738a, midnight: 0x7aa8ff };
const FIX = {
  files: { 'a.js': 'const limit = 10;\n' },
  steps: [
    { calls: [['read', { path: 'a.js' }]] },
    { calls: [['edit', { path: 'a.js', old_text: '10', new_text: '20' }]] },
    { text: '# Done\n\nIt is `twenty`.\n\nNo more.\n\n- item\n\n```js\nreturn 20;\n```' },
  ],
};
const fix = () => structuredClone(FIX);
const hasAccent = (tty, name, mark = '❯') => tty.waitUntil(() => tty.cellOf(mark)?.getFgColor() === ACCENTS[name]);
const configOf = (home) => fs.readFileSync(path.join(home, 'config.toml'), 'utf8');

async function answer(tty, reply) {
  await tty.waitUntil(() => tty.raw().includes(QUERY));
  tty.type(reply);
}

test("sixteen colours last until the terminal's reply, which may be late and split, and then none is left", async () => {
  const { tty, ...world } = await repl({ env, rows: 40, ...fix() });
  expect(tty.cellOf('❯').getFgColor()).toBe(6);
  await answer(tty, `fix${WHITE.slice(0, 9)}`);
  await tty.waitFor('❯ fix');
  tty.type(`${WHITE.slice(9)} it`);
  await hasAccent(tty, 'light');
  await tty.waitFor(/❯ fix it\n/);
  const start = tty.raw().length;
  tty.type(KEYS.enter);
  await tty.waitFor('/undo');
  tty.send('/context');
  await tty.waitFor('System prompt');
  tty.type(ctrl('c'));
  await tty.waitFor('again to quit');
  expect(tty.raw().slice(start)).not.toMatch(/\x1b\[(2|3[0-6]|4[0-7])m/);
  expect(tty.raw()).not.toContain('\x1b]11;rgb');
  const [row, word] = ['limit = 10', '10;'].map((text) => tty.cellOf(text));
  expect([row.isBgRGB(), word.isBgRGB()]).toEqual([true, true]);
  expect(word.getBgColor()).not.toBe(row.getBgColor());
  tty.type(ctrl('d'));
  await tty.exited();

  const resumed = startRepl(world, ['-c'], { env: { COLORFGBG: '15;0' }, rows: 40 });
  await resumed.idle();
  await hasAccent(resumed, 'dark', '❯ fix it');
});

test('/theme previews, Esc restores, and Enter saves; the terminal gets its colours back', async () => {
  const { tty, home } = await repl({ env, homeFiles: { 'themes/bad.json': '{ "acent": "#fff" }' } });
  await answer(tty, BLACK);
  tty.send('/theme');
  await tty.waitFor('cart.prices');
  tty.type(KEYS.up);
  await tty.waitFor('is no key of a theme');
  tty.type(KEYS.enter + KEYS.down.repeat(3));
  await hasAccent(tty, 'light', '❯ light');
  expect(tty.raw()).toContain('\x1b]11;rgb:ff/ff/ff');
  const previewed = tty.raw().length;
  tty.type(KEYS.esc);
  await tty.idle();
  await hasAccent(tty, 'dark');
  expect(tty.raw().slice(previewed)).toContain(RESET);
  expect(configOf(home)).not.toMatch(/^theme/m);

  tty.send('/theme');
  await tty.waitFor('cart.prices');
  tty.type(KEYS.down.repeat(3) + KEYS.tab);
  await tty.waitFor('● compact');
  tty.type(KEYS.enter);
  await tty.waitFor('The theme is midnight, compact.');
  await hasAccent(tty, 'midnight');
  expect(configOf(home).match(/^\w.*/gm)).toEqual(['theme = "midnight"', 'density = "compact"']);
  const saved = tty.raw().length;
  tty.type(ctrl('d'));
  await tty.exited();
  expect(tty.raw().slice(saved)).toContain(RESET);
});

test('a theme that is missing warns, and compact leaves empty rows only between paragraphs and turns', async () => {
  const homeFiles = { 'config.toml': 'theme = "Monokia"\ndensity = "compact"\n' };
  const { tty } = await repl({ env: { NO_COLOR: '1' }, homeFiles, ...fix() });
  await tty.waitFor('There is no theme "monokia". Did you mean monokai?');
  tty.send('fix it');
  await tty.waitFor('/undo');
  expect(tty.all()).toMatch(/\n\n❯ fix it\n(.+\n)+It is `twenty`.\n\nNo more.\n(.+\n)+± a.js/);
  expect(tty.raw()).not.toMatch(/\x1b\[[\d;]*[1-9]\d*m|\x1b\]1[01]/);
});
