import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { capOutput } from '../../src/core/long-output.ts';
import { KEY } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { bash, recall, session } from './support.ts';

const numbers = (count) => Array.from({ length: count }, (_, at) => `${at + 1}\n`).join('');
const outputDir = (file) => file.replace(/\.jsonl$/, '.output');
const FOOTER = /\[\d+ characters more: read_output (\{.*\}).*\]$/;

test.each([2048, 32_000])('in a window of %i a long command keeps both ends and its errors', async (window) => {
  const { turn } = await session({ window });
  const [{ id, text }] = await turn('Build.', {
    calls: [bash("seq 200000; echo 'main.c:2: error: no x'; seq 200000; exit 2")],
  });
  expect(text).toMatch(/^1\n2\n.*with these errors:\]\nmain.c:2: error: no x\n\[…\]\n.*\n200000\n\[exit 2\]\n/s);
  expect(text.split('\n').at(-1)).toBe(`[All of it: read_output {"id":"${id}"}]`);
});

test('the pages of a command add up to its whole output', async () => {
  const { turn } = await session({ window: 4096 });
  let last = '';
  const next = (body) => {
    last = body.messages.findLast(({ role }) => role === 'tool').content;
    const args = /read_output (\{.*\})/.exec(last)?.[1];
    return args ? { calls: [['read_output', args]] } : { text: 'Done.' };
  };
  const [, ...pages] = await turn('Count.', { calls: [bash('seq 1500')] }, ...Array(12).fill(next));
  expect(pages.length).toBeGreaterThan(2);
  expect(pages.map(({ text }) => text.replace(FOOTER, '')).join('')).toBe(numbers(1500));
});

test('any other long result is stored too, without keys', async () => {
  const { turn, results, file } = await session({ window: 2048 });
  const name = `${'a '.repeat(900)}heron ${KEY} ${'z '.repeat(900)}`;
  const [{ id, text }] = await turn('Go.', { calls: [['think', { thought: '', [name]: 1 }]] });
  expect(text).toMatch(/^Noted.*left out.*\[All of it: read_output/s);
  expect(Object.values(readTree(outputDir(file())))).toEqual([expect.stringContaining('heron [redacted] z')]);
  expect(await results(['read_output', { id, offset: 1800 }])).toEqual([expect.stringContaining('heron [redacted] z')]);
});

test('past 16 MB, or once the file is gone, the result stands in for what is missing', async () => {
  const { turn, results, file } = await session({ window: 4096 });
  const [{ id }] = await turn('Go.', { calls: [bash('seq 2500000')] });
  const [end, past] = await results(['read_output', { id, offset: -100 }], ['read_output', { id, offset: 2e7 }]);
  expect([end, past]).toEqual([expect.stringContaining('\n2500000\n'), expect.stringContaining('It has only 1600')]);
  fs.rmSync(outputDir(file()), { recursive: true });
  expect((await results(['read_output', { id }]))[0]).toMatch(/^\[The whole is no longer stored.*\n1\n2\n/);
});

test('a session file cannot lead either tool out of its output folder', async () => {
  const { turn, results, file } = await session();
  const [{ id }] = await turn('Go.', { calls: [bash('seq 50000')] });
  fs.writeFileSync(path.join(path.dirname(file()), 'output-a.log'), 'private heron');
  fs.writeFileSync(file(), fs.readFileSync(file(), 'utf8').replace(/output-[\w-]+\.log/, '../output-a.log'));
  expect((await results(['read_output', { id }], recall('private'))).join()).not.toContain('heron');
});

test('an output folder that cannot be made is named, and read_output is not', async () => {
  const { turn, results, file } = await session();
  await turn('Hello.');
  fs.writeFileSync(outputDir(file()), '');
  expect((await results(bash('seq 50000')))[0]).toMatch(/\n50000\n\[The whole could not be saved: .*\]$/);
});

test('the ids in capped results do not hide that the model repeats itself', async () => {
  const { turn } = await session({ window: 200_000 });
  await expect(turn('Go.', ...Array(8).fill({ calls: [bash('seq 50000')] }))).rejects.toThrow('the same calls');
});

test.each([100, 400, 1200, 20_000])(
  'the most telling errors come first, each once, within %i characters',
  (maxChars) => {
    const filler = 'it failed, so we try again\n✓ reports an Error: x\n'.repeat(1000);
    const text = capOutput(`${filler}KeyError: a\n${filler}KeyError: a\n${filler}`, maxChars, true);
    expect(text.length).toBeLessThanOrEqual(maxChars);
    expect(text.match(/KeyE/g)).toHaveLength(1);
  },
);
