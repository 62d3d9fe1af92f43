import { expect, test } from 'vitest';
import { select } from '../../src/features/services/select.ts';

test('cells and lines stay apart, words stay whole, and scripts are text only when selected', () => {
  const html = '<table><tr><td>12</td><td>3<br><b>T</b>ea<script>{"a": "b  c"}</script></td></tr></table>';
  expect(select([html, 'tr', { row: '', data: 'script', link: 'a@href' }])).toEqual([
    { row: '12 3 Tea', data: '{"a": "b  c"}', link: null },
  ]);
});

test('a feed is read as XML, and an XHTML page as HTML', () => {
  const item = '<item><title><![CDATA[A & b]]></title><link>https://a.example/1</link><pubDate>Mon</pubDate></item>';
  expect(select([`<?xml version="1.0"?><rss>${item}</rss>`, 'item', { a: 'title', b: 'link', c: 'pubDate' }])).toEqual([
    { a: 'A & b', b: 'https://a.example/1', c: 'Mon' },
  ]);
  expect(select(['<?xml version="1.0"?><html><p>&eacute;</p></html>', 'p'])).toEqual([{ text: 'é', attributes: {} }]);
});
