import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { download } from '../../src/system/web/download.ts';
import { FULL } from '../policy/support.ts';
import { until } from '../support/until.ts';
import { contentOf, html, redirect, session, site } from './support.ts';

const packed = (coding, body) => ({ headers: { 'content-encoding': coding }, body });

async function fetched(page) {
  const { url } = await site({ '/': page });
  return session({ mode: FULL }).fetch(url);
}

test.each([
  ['gzip', zlib.gzipSync],
  ['deflate', zlib.deflateSync],
  ['br', zlib.brotliCompressSync],
])('reads %s', async (coding, pack) => {
  expect(contentOf((await fetched(packed(coding, pack('Grüße')))).text)).toBe('Grüße');
});

test.each([
  ['a PDF', { type: 'application/pdf', body: '%PDF' }, 'application/pdf, not text'],
  ['binary under the name of text', { body: Buffer.from([1, 0, 2]) }, 'binary data, not text'],
  ['a stated size over the limit', { headers: { 'content-length': 2e7 }, body: 'a' }, 'over the limit of 10 MB'],
  ['a small file that unpacks past it', packed('gzip', zlib.gzipSync(Buffer.alloc(11e6))), 'over the limit of 10 MB'],
  ['damaged compression', packed('gzip', 'plain'), 'damaged compressed data'],
  ['endless redirects', redirect('/'), 'more than 10 times'],
  ['a redirect to a file', redirect('file:///a.txt'), 'no http or https URL'],
  ['endless nesting', html('<div>'.repeat(500_000)), 'nest more than 2000 deep'],
  ['a missing page', { status: 404, ...html('<p>Gone') }, /HTTP 404 Not Found\.\n<untrusted.*\nGone\n/],
  ['a challenge', { status: 403, headers: { 'cf-mitigated': 'challenge' } }, 'a challenge for humans'],
  ['a body that breaks off', (_, response) => response.write('Half', () => response.destroy()), 'broke'],
])('reports %s', async (_name, page, expected) => {
  const { text, outcome } = await fetched(page);
  expect(text).toMatch(expected);
  expect(outcome).toBe('error');
});

test('takes http and https only', async () => {
  const { fetch } = session({ mode: FULL });
  for (const url of ['file:///a.txt', 'ftp://a.test/', 'data:text/plain,a', 'javascript:1', 'README.md', '']) {
    expect((await fetch(url)).text).toContain('starts with http:// or https://');
  }
});

test('a body that never ends meets the time limit, or an interrupt', async () => {
  const { url, seen } = await site({ '/': (_, response) => response.write('a') });
  const controller = new AbortController();
  const call = session({ mode: FULL }).fetch(url, { signal: controller.signal });
  await until(() => seen.length > 0);
  controller.abort();
  expect((await call).outcome).toBe('cancelled');
  const options = { accept: '*/*', gate: async () => {}, signal: new AbortController().signal, timeoutMs: 50 };
  await expect(download(new URL(url), options)).rejects.toThrow('did not finish within');
});

test.each([2000, 30_000])('pages of %i characters add up to the whole, from one request', async (maxChars) => {
  const body = Array.from({ length: 2500 }, (_, at) => `Line ${at} of the guide 🙂`).join('\n');
  const { url, seen } = await site({ '/': { body } });
  const { call } = session({ mode: FULL });
  const pages = [];
  for (let args = { url }; args; ) {
    const { text } = await call('web_fetch', args, { maxChars });
    expect(text.length).toBeLessThanOrEqual(maxChars);
    pages.push(contentOf(text));
    args = JSON.parse(/More: web_fetch (.*)\]$/.exec(text)?.[1] ?? 'null');
  }
  expect(pages.join('\n')).toBe(body);
  expect(pages[0].length).toBeGreaterThan(maxChars / 2);
  expect(seen).toHaveLength(1);
});

test('a long page opens at its fragment, and a new fetch is fresh', async () => {
  const sections = Array.from({ length: 100 }, (_, at) => `<h2 id="é${at}">Part ${at}</h2><p>${'word '.repeat(50)}`);
  const { url, pages } = await site({ '/': html(`<title>Guide</title>${sections.join('')}`) });
  const { fetch } = session({ mode: FULL });
  expect(contentOf((await fetch(`${url}/#é70`, { maxChars: 3000 })).text)).toMatch(/^## Part 70\n/);
  pages['/'] = html('<div id="app"></div><script>render()</script>');
  expect((await fetch(url)).text).toContain('may need JavaScript');
});
