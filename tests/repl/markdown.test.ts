import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MarkdownStream, markdownRows } from '../../src/frontends/tui/markdown/stream.ts';
import { widthOf } from '../../src/frontends/tui/terminal/layout.ts';
import { Scrollback } from '../../src/frontends/tui/view/scrollback.ts';

const plain = (text, width = 40) =>
  markdownRows(text, width)
    .join('\n')
    .replace(/\x1b\[\d+m/g, '');

function streamed(chunks) {
  const scrollback = new Scrollback({ columns: 30 }, () => {});
  const stream = new MarkdownStream(scrollback);
  for (const chunk of chunks) {
    stream.push(chunk);
    expect(Math.max(0, ...stream.tail().map((row) => widthOf(row)))).toBeLessThanOrEqual(30);
  }
  stream.end();
  return scrollback.take();
}

test('streamed Markdown equals one-shot rendering, however it is split', () => {
  const pieces = [
    '\n',
    '\n',
    '\n\n',
    '\r\n',
    '# ',
    '- ',
    '  - ',
    '1. ',
    '> ',
    '```',
    '```ts\n',
    '| a | b |\n',
    '|---|--:|\n',
    '**',
    '`',
    '    ',
    'word ',
    '日本語',
    '[a](b)',
    '---',
  ];
  const chunks = fc.array(fc.constantFrom(...pieces), { size: 'medium' }).map((parts) => parts.join(''));
  const property = fc.property(chunks, fc.integer({ min: 1, max: 9 }), (text, size) => {
    expect(streamed(text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [])).toBe(streamed([text]));
  });
  fc.assert(property, { seed: 2, numRuns: 150 });
});

test('bold text needs no space beside its punctuation in Chinese, as it does in English', () => {
  expect(plain('**注意：**这里。请用**“严格 `a**b`”**运行', 60).replaceAll('`', '')).toBe(
    '注意：这里。请用“严格 a**b”运行',
  );
  expect(plain('a**(b)**c')).toBe('a**(b)**c');
});

test('lists hang and nest, and headings lose their hashes', () => {
  expect(plain('## Plan\n\n1. first **step** that is long enough to wrap around\n   - inner\n- [x] done', 30)).toBe(
    'Plan\n\n1. first step that is long\n   enough to wrap around\n   ◦ inner\n✓ done',
  );
});

test('a table aligns wide characters, and re-lays when narrow', () => {
  const table =
    '| Name | N | Meaning |\n|---|--:|---|\n| 日本 | 7 | a \\| b |\n| x | 100 | some words that need room |';
  expect(plain(table, 60).split('\n')).toEqual([
    'Name    N  Meaning',
    '────  ───  ─────────────────────────',
    '日本    7  a | b',
    'x     100  some words that need room',
  ]);
  expect(plain(table, 26)).toContain('x     100  some words that\n           need room');
  expect(plain(table, 16)).toContain('Name: 日本\nN: 7\nMeaning: a | b');
});

test('text that only looks like markup is kept', () => {
  expect(plain('a_b_c, Vec<T>, 2 * 3 * 4, ~5 to ~6 s, a && b', 80)).toBe(
    'a_b_c, Vec<T>, 2 * 3 * 4, ~5 to ~6 s, a && b',
  );
  expect(plain('````md\n```js\n**x**\n```\n````')).toContain('\n```js\n**x**\n```\n');
  expect(plain('[docs](https://example.com/a)')).toBe('docs (https://example.com/a)');
});

test('underlined headings, lists in quotations and pipes in code spans', () => {
  expect(plain('Title\n=====\n> - item')).toBe('Title\n│ • item');
  expect(plain('| a |\n|---|\n| `x || y` |')).toMatch(/\n`?x \|\| y`?$/);
});
