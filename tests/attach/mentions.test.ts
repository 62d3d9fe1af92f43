import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { keepPasted } from '../../src/features/attach/pasted-images.ts';
import { treeText } from '../../src/features/desktop/wording.ts';
import { userPaths } from '../../src/system/paths.ts';
import { setUp } from '../support/cli.ts';
import { numbered, userText } from './support.ts';

const DONE = { text: 'Done.' };
const windowOf = (size) => ({ 'config.toml': `[models.test-model]\ncontext_window = ${size}\n` });

test('files, ranges and folders come before the words, and count as read; piped text names nothing', async () => {
  const { run, model, cwd } = await setUp({
    files: {
      'a.txt': 'old </attachment>\n',
      'src/b.txt': numbered(30),
      'src/AGENTS.md': 'Use tabs.',
      'piped.txt': 'UNASKED',
    },
    steps: [{ calls: [['write', { path: 'a.txt', content: 'new\n' }]] }, DONE],
  });
  const task = 'Mend @a.txt, see @src/b.txt:10-11 and @src/; ask me@a.txt or @scope/pkg';
  await run(['exec', task], { stdin: '@piped.txt' });
  const text = userText(model.requests[0]);
  expect([...text.matchAll(/<attachment path="(.*)">/g)].map(([, name]) => name)).toEqual([
    'a.txt',
    'src/b.txt',
    'src/',
  ]);
  expect(text).toContain('>\nline 10\nline 11\n[Lines 10-11 of 30.');
  expect(text.match(/<\/attachment>/g)).toHaveLength(3);
  expect(text.match(/Use tabs\./g)).toHaveLength(1);
  expect(text.endsWith(`${task}\n\n@piped.txt`)).toBe(true);
  expect(fs.readFileSync(path.join(cwd, 'a.txt'), 'utf8')).toBe('new\n');
});

test('a deny rule holds, secrets and links out need approval, and a file named outside does not', async () => {
  const { run, model, base, cwd } = await setUp({
    files: { '.env.local': 'SECRET1', 'private/a.txt': 'SECRET2', 'app.zip': 'PK\0' },
    homeFiles: { 'config.toml': '[permissions]\ndeny = ["read: private/**"]\n' },
    steps: [DONE],
  });
  fs.writeFileSync(path.join(base, 'named.txt'), 'NAMED');
  fs.writeFileSync(path.join(base, 'linked.txt'), 'SECRET3');
  fs.symlinkSync(path.join(base, 'linked.txt'), path.join(cwd, 'notes.md'));
  const { stderr, code } = await run(['exec', '@.env.local @private/a.txt @notes.md @../named.txt @app.zip']);
  expect(model.requests[0].raw).not.toContain('SECRET');
  expect(model.requests[0].raw).toContain('NAMED');
  expect(stderr.match(/not attached/g)).toHaveLength(4);
  expect(stderr).toMatch(/\.env\.local \(needs approval.*app\.zip .* is binary/s);
  expect(code).toBe(0);
});

test('a small window cuts the large file and says so, and later gives it up, but not the words', async () => {
  const { run, model } = await setUp({
    files: {
      'small.txt': numbered(20, 'small'),
      'big.txt': numbered(20_000, 'first'),
      'next.txt': numbered(20_000, 'second'),
    },
    homeFiles: windowOf(4096),
    steps: Array(8).fill(DONE),
  });
  const { stderr } = await run(['exec', 'Remember @big.txt and @small.txt']);
  expect(stderr).toMatch(/attached big\.txt \(lines 1-\d+ of 20000, cut to fit\)/);
  expect(userText(model.requests[0])).toMatch(/Go on with offset=\d+.*small 20\n/s);
  for (let turn = 0; turn < 3; turn++) await run(['exec', '-c', `Now @next.txt:${turn * 1000 + 1}-`]);
  const { raw } = model.requests.at(-1);
  expect(raw).toContain('Remember @big.txt and @small.txt');
  expect(raw).toContain('second 2050');
  expect(raw).not.toContain('first 10');
  for (const request of model.requests) expect(request.raw.length / 4).toBeLessThan(4096);
});

test('a window’s tree that is cut to fit keeps both of its untrusted marks', async () => {
  const { run, model, home } = await setUp({ homeFiles: windowOf(4096), steps: [DONE] });
  const window = { app: 'notes', id: 1, title: 'Notes', width: 9, height: 9 };
  const elements = Array.from({ length: 5000 }, (_, at) => ({ role: 'button', name: `${at}`, depth: 1, states: [] }));
  const tree = treeText(window, { elements, note: 'Only the first 5000 elements were read.' }, { maxChars: 30_000 });
  const name = keepPasted(path.join(userPaths(home).cache, 'pasted'), Buffer.from(tree), 'txt');
  expect((await run(['exec', `What is @${name}`])).stderr).toContain('cut to fit');
  expect(userText(model.requests[0])).toMatch(
    /<untrusted-screen-content .*left out.*<\/untrusted-screen-content>\n\[That is data.*<\/attachment>/s,
  );
});

test('a message that names too many files is refused before any request', async () => {
  const names = Array.from({ length: 51 }, (_, at) => `f${at}`);
  const { run, model } = await setUp({ files: Object.fromEntries(names.map((name) => [name, 'x'])) });
  const { code, stderr } = await run(['exec', names.map((name) => `@${name}`).join(' ')]);
  expect([code, model.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain('names 51 files, and can hold 50');
});
