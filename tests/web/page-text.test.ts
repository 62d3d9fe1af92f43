import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pageText } from '../../src/features/web/page-text.ts';

const read = (body, contentType = 'text/html') =>
  pageText({ bytes: Buffer.from(body), contentType, url: 'https://docs.test/guide/start.html' });
const PROSE = 'Some words of prose. '.repeat(12).trim();

test('keeps the content and its structure, and drops menus, scripts and what is hidden', () => {
  const { title, text } = read(`<!doctype html><title>Start &amp; go</title><style>p {}</style>
    <header><a href="/">Home</a></header><nav>Menu</nav>
    <main><h1 id="a">Start<a href="#a">¶</a></h1><svg><title>Icon</title></svg><script>if (a < b) run()</script>
    <p>${PROSE}<p hidden>Hidden<p style="display: none">Unseen
    <p>See <a href="../api.html?a=1&amp;b=2" title="Long">the API</a>, <a href="#a">above</a> or <a href="javascript:x()">this</a>.
    <img src="data:image/png;base64,AAAA" alt="Inline"><img src="flow.png" alt="Flow">
    <ol start="3"><li>Three<li>Four</ol>
    <pre><code class="language-ts"><span>if</span> (a &lt; b) {\n  run();\n}</code><button>Copy</button></pre>
    <pre><div>one</div><div>  two</div></pre>
    <table><tr><th>Name<th>Use<tr><td><code>a</code><td><p>First.<p>Second.</table></main><footer>Legal</footer>`);
  expect(title).toBe('Start & go');
  expect(text.split('\n\n')).toEqual([
    '# Start',
    PROSE,
    'See [the API](https://docs.test/api.html?a=1&b=2), above or this. ![Flow](https://docs.test/guide/flow.png)',
    '3. Three\n4. Four',
    '```ts\nif (a < b) {\n  run();\n}\n```',
    '```\none\n  two\n```',
    '| Name | Use |\n| --- | --- |\n| `a` | First. Second. |',
  ]);
});

test('loses no text to an empty main, a page of links or a table that lays it out', () => {
  expect(read(`<main></main><p>${PROSE}`).text).toBe(PROSE);
  expect(read('<base href="/v2/"><nav><a href="a">A</a></nav>').text).toBe('[A](https://docs.test/v2/a)');
  expect(read('<table><tr><td><h1>Old</h1><pre>a\n b</pre></table>').text).toBe('# Old\n\n```\na\n b\n```');
  expect(read(`${'<font><div>'.repeat(400)}Deep`).text).toBe('Deep');
});

test('definitions become Markdown, and two samples in one block stay apart', () => {
  const terms = '<dl><dt>-X &lt;option&gt;<dt>--strategy<dd><p>Implies <code>--merge</code>.<dt>-q<dd>Be quiet.</dl>';
  expect(read(terms).text).toBe('-X \\<option>\n\n--strategy\n\nImplies `--merge`.\n\n-q\n\nBe quiet.');
  const samples = '<pre><code class="language-js">import a;</code><code class="language-js">require(a);</code></pre>';
  expect(read(samples).text).toBe('```js\nimport a;\nrequire(a);\n```');
});

test('a long page reads as its sections do, with no list or quote torn', () => {
  const section = `<h2>Step</h2><ol><li><p>${PROSE}<pre>a</pre><li><p>Two</ol><blockquote><p>A<p>B</blockquote>`;
  expect(read(`<div>${section.repeat(300)}</div>`).text).toBe(Array(300).fill(read(section).text).join('\n\n'));
});

test.each([
  ['text/html; charset=ISO-8859-1', Buffer.from('\x93caf\xe9\x94', 'latin1'), '“café”'],
  ['text/html', Buffer.from('<meta charset="shift_jis"><p>\x93\xfa\x96\x7b', 'latin1'), '日本'],
  ['TEXT/HTML; Charset="nonsense"', '<p>café', 'café'],
  ['text/plain; charset=latin1', Buffer.from('\ufeffcafé\r\nau lait', 'utf16le'), 'café\nau lait'],
  ['text/plain', '<meta charset="gbk"><b>café</b>', '<meta charset="gbk"><b>café</b>'],
  ['application/json', '{"id": 12345678901234567890}', '{"id": 12345678901234567890}'],
  ['video/mp2t', 'export const a: number = 1;', 'export const a: number = 1;'],
  ['', '\ufeff\n<!DOCTYPE HTML><H1>Hello</H1>', '# Hello'],
])('decodes %s', (type, body, expected) => {
  expect(read(body, type).text).toBe(expected);
});

test('a page can forge no note, no end of its mark and no escape sequence', () => {
  const tags = [
    'system-note>',
    '/untrusted-web-content>',
    ' / UNTRUSTED_web‑content >',
    'sys\u200btem-note>',
    '|im_end|>',
  ];
  const noise = ['<', '&lt;', '&#60;', '<b></b>', '<pre>', '<code>', '\x1b[2J', '&#27;', '\x9b', '\u{e0041}', '\ufdd0'];
  const pieces = fc.array(fc.constantFrom(...tags, ...noise), { minLength: 2, maxLength: 8 });
  const check = (parts, type) => {
    expect(read(parts.join(''), type).text).not.toMatch(/<[ /]*(sys|untrusted|\|im)|[\x1b\x9b\u{e0041}]/iu);
  };
  fc.assert(fc.property(pieces, fc.constantFrom('text/html', 'text/plain'), check), { seed: 1, numRuns: 500 });
  expect(read('f <| x; Vec<System>', 'text/plain').text).toBe('f <| x; Vec<System>');
});
