import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mentionBefore, mentionOf } from '../../src/core/mention.ts';
import { Finder } from '../../src/features/search/finder.ts';
import { PathIndex } from '../../src/features/search/path-index.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { ctrl, KEYS, repl } from '../support/terminal.ts';
import { OK, onRow, press, sent } from './support.ts';

const FILES = {
  'src/math.js': 'one\ntwo\nthree\n',
  'src/main.js': '',
  'my notes/to do.md': 'first\n',
  '.gitignore': '/built/\n',
  'built/math.js': '',
  '.git/math-hook': '',
};

test.each([
  ['see @src/a', 'src/a', ''],
  ['(@a.ts:10-20', 'a.ts', ':10-20'],
  ['@"two words', 'two words', ''],
  ['@"two words":3', 'two words', ':3'],
  ['@types/@x', 'types/@x', ''],
  ['me@example.com', undefined, undefined],
  ['@a.ts ', undefined, undefined],
  ['@"two words"', undefined, undefined],
])('%j ends in the mention %j', (text, typed, range) => {
  const mention = mentionBefore(text, text.length);
  expect([mention?.path, mention?.range]).toEqual([typed, range]);
});

test('a name that would be misread is quoted', () => {
  expect(['a.ts', 'a b', 'a:1', 'a)'].map((name) => mentionOf(name))).toEqual(['@a.ts', '@"a b"', '@"a:1"', '@"a)"']);
});

test('@ completes files, ranges and folders, finds new files, and sends the text as it stands', async () => {
  const { tty, model, cwd } = await repl({ files: FILES, steps: [OK] });
  await press(tty, 'fix @mth', /❯ src\/math\.js\n {2}tab completes/);
  await press(tty, KEYS.tab, '❯ fix @src/math.js');
  await press(tty, ':2-9', /2 │ two\n +It has only 3 lines/);
  await press(tty, ' @mynot', '❯ my notes/\n');
  await press(tty, KEYS.tab, /@"my notes\/"\n─+\n❯ my notes\/\n {2}my notes\/to do\.md/);
  await press(tty, KEYS.down + KEYS.enter, '@"my notes/to do.md"\n');
  fs.writeFileSync(path.join(cwd, 'fresh.txt'), '');
  await press(tty, '@frsh', '❯ fresh.txt');
  await press(tty, KEYS.enter, '@fresh.txt\n');
  await press(tty, KEYS.enter, 'Answered.');
  expect(sent(model)).toContain('fix @src/math.js:2-9 @"my notes/to do.md" @fresh.txt');
});

test('Tab waits for the search, Esc shuts the menu, and Enter sends a path that is whole', async () => {
  const { tty, model, cwd } = await repl({ files: FILES, steps: [OK] });
  // kitty's Tab, which can share a read with the text before it.
  tty.type('@mth\x1b[9uthen');
  await onRow(tty, '❯ @src/math.js then');
  await press(tty, ' @ma', 'esc closes');
  await press(tty, KEYS.esc, /then @ma\n─+\n.*test-model/);
  fs.mkdirSync(path.join(cwd, 'built', 'x'));
  writeFiles(cwd, { 'src/built/x.js': '' });
  await press(tty, `${ctrl('u')}@built/x`, 'enter sends');
  await press(tty, KEYS.enter, 'Answered.');
  expect(sent(model)).toMatch(/^@built\/x$/m);
});

test('added folders are searched, ignored ones are not, and others are browsed', async () => {
  const base = tempFolder();
  writeFiles(base, { 'work/a.js': '', 'work/skip/a.js': '', 'lib/deep/a.js': '', 'lib/.git/a.js': '', 'far/b.js': '' });
  const settings = { root: path.join(base, 'work'), ignore: ['skip/'], addedFolders: [path.join(base, 'lib')] };
  const finder = new Finder(() => settings);
  onTestFinished(() => finder.dispose());
  await expect.poll(async () => (await finder.find('', 9)).isPartial).toBe(false);
  expect((await finder.find('a.js', 9)).paths).toEqual(['a.js', `${base}/lib/deep/a.js`]);
  expect((await finder.find('', 9)).paths).toEqual([`${base}/lib/`, 'a.js']);
  expect((await finder.find('../far/b', 9)).paths).toEqual(['../far/b.js']);
});

test('the best path is found among thousands that also fit', async () => {
  const index = new PathIndex();
  for (let at = 0; at < 20_000; at++) index.add(`m/t/h${at}`);
  index.add('packages/numbers/src/math.js');
  index.add('packages/numbers/src/mth.js');
  await index.search('m', 2);
  expect((await index.search('mth', 2))[0]).toBe('packages/numbers/src/mth.js');
  expect(await index.search('numbers math', 2)).toEqual(['packages/numbers/src/math.js']);
});
