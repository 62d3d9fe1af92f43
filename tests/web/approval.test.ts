import { expect, test } from 'vitest';
import { urlsIn } from '../../src/features/web/urls.ts';
import { classify } from '../../src/system/web/addresses.ts';
import { connection } from '../../src/system/web/route.ts';
import { AUTO, FULL, PLANS, setUpPolicy } from '../policy/support.ts';
import { redirect, session, site } from './support.ts';

const PAGE = { body: 'The page.' };

test('addresses are classed by what they reach', () => {
  const table = {
    loopback: ['127.0.0.1', '127.9.9.9', '0.0.0.0', '::1', '::', '::ffff:127.0.0.1'],
    private: ['10.1.2.3', '172.31.0.1', '192.168.0.1', '100.100.100.200', 'fd00::1', '64:ff9b::a00:1'],
    'link-local': ['169.254.1.1', 'fe80::1', '::ffff:a9fe:101'],
    reserved: ['224.0.0.1', '255.255.255.255', '192.0.0.8', '::7f00:1', '2002:7f00:1::', 'fec0::1'],
    local: ['93.184.216.35'],
    undefined: ['93.184.216.34', '172.32.0.1', '2606:4700::1', '::ffff:93.184.216.34', '64:ff9b::5db8:d822'],
  };
  for (const [range, ips] of Object.entries(table)) {
    for (const ip of ips) expect([ip, String(classify(ip, ['93.184.216.35']).range)]).toEqual([ip, range]);
  }
});

test('a private address asks however it is spelled, with no "always", unless the settings name it', async () => {
  const rules = { allow: ['host: *', 'host: localhost:3000'], deny: ['host: 10.0.0.9', 'host: plain.test:80'] };
  const { policy } = setUpPolicy({ rules });
  await policy.grant({ rules: ['host: 10.0.0.1'], scope: 'workspace' });
  const decide = (url, mode = AUTO) => policy.decide([connection(new URL(url), true)], mode);
  for (const host of ['2130706433', '0x7f.1', '[::ffff:10.0.0.2]', '10.0.0.1', 'LOCALHOST.', 'a.localhost:3000']) {
    const { verdict, grant, afterYes } = await decide(`http://${host}/`);
    expect([host, verdict, grant, afterYes]).toEqual([host, 'ask', undefined, undefined]);
  }
  expect((await decide('http://localhost:3000/')).verdict).toBe('allow');
  expect((await decide('http://10.0.0.2/', FULL)).verdict).toBe('allow');
  for (const url of ['http://[::ffff:10.0.0.9]/', 'http://167772169/', 'http://Plain.test./']) {
    expect((await decide(url, FULL)).verdict).toBe('deny');
  }
});

test.each([
  ['See https://a.test/x.', 'https://a.test/x'],
  ['(https://a.test/wiki/C_(language)), then', 'https://a.test/wiki/C_(language)'],
  ['[the docs](HTTPS://A.test/x?y=1&z=2)', 'https://a.test/x?y=1&z=2'],
  ['<http://a.test> or `http://b.test`', 'http://b.test/'],
  ['看https://a.test/文档，然后', 'https://a.test/%E6%96%87%E6%A1%A3'],
  ['read a.test/guide please', 'https://a.test/guide'],
  ['https://a.test/?next=https://b.test/', 'https://a.test/?next=https://b.test/'],
])('finds the URL in %s', (text, url) => {
  expect(urlsIn(text).map(String)).toContain(url);
});

test('a typed URL needs no approval, in plan mode too, and no other URL of its host is looked up', async () => {
  const { at, seen } = await site({ '/a': PAGE });
  const { type, fetch, lookUps } = session({ mode: PLANS[0] });
  await type(`Read ${at('docs.test')}/a.`);
  expect(await fetch(`${at('docs.test')}/a?secret=1`)).toMatchObject({ outcome: 'denied', neededApproval: true });
  expect(lookUps).toEqual([]);
  expect((await fetch(`${at('docs.test')}/a#part`)).text).toContain('The page.');
  expect(seen).toEqual(['docs.test /a']);
});

test('a host asks once, also for calls side by side, and a yes opens it to no command', async () => {
  const { at, port } = await site({ '/a': PAGE, '/b': PAGE });
  const { fetch, questions, policy } = session({ answers: ['yes', 'no'] });
  const results = await Promise.all(['/a', '/b'].map((path) => fetch(at('docs.test') + path)));
  expect([results.map(({ outcome }) => outcome), questions.length]).toEqual([['ok', 'ok'], 1]);
  expect(policy.rules().map(({ text }) => text)).toEqual([`fetch pages from docs.test:${port}`]);
  expect((await fetch(`${at('other.test')}/a`)).text).toContain('declined');
});

test('a redirect to another host asks, unless the URL was expected', async () => {
  const { at, pages, seen, port } = await site({ '/a': PAGE });
  pages['/out'] = redirect(`${at('other.test')}/a`);
  const { fetch, type } = session({ rules: { allow: ['host: docs.test'] } });
  const denied = { outcome: 'denied', neededRules: [`host: other.test:${port}`] };
  expect(await fetch(`${at('docs.test')}/out`)).toMatchObject(denied);
  expect(await fetch(`${at('docs.test')}/out`, { retry: 'approved' })).toMatchObject(denied);
  expect(seen).not.toContain('other.test /a');
  await type(`${at('docs.test')}/out`);
  expect((await fetch(`${at('docs.test')}/out`)).text).toContain(`source="${at('other.test')}/a">\nThe page.`);
});

test('a private address asks each time: typed, behind a name or after a redirect', async () => {
  const { at, url, pages, seen } = await site({ '/a': PAGE, '/again': redirect('/a') });
  pages['/name'] = redirect(`${at('intranet.test')}/a`);
  pages['/literal'] = redirect(`${url}/a`);
  const urls = [`${url}/a`, `${at('intranet.test')}/a`, `${at('docs.test')}/name`, `${at('docs.test')}/literal`];
  const answers = ['no', 'no', 'no', 'no', 'yes', 'yes'];
  const { fetch, type, questions } = session({ answers, rules: { allow: ['host: *.test', 'host: intranet.test'] } });
  await type(urls.join(' '));
  for (const one of urls) expect((await fetch(one)).outcome).toBe('denied');
  expect(seen).toEqual(['docs.test /name', 'docs.test /literal']);
  expect(questions[2].title).toContain('(a redirect from docs.test');
  expect(questions[2].warning).toMatch(/127\.0\.0\.1:\d+, a private address/);
  for (const _ of [1, 2]) expect((await fetch(`${url}/again`)).outcome).toBe('ok');
  expect(questions).toHaveLength(6);
});

test('a name is resolved once in a fetch, and no connection is kept for the next', async () => {
  const { at, sockets } = await site({ '/a': PAGE, '/again': redirect('/a') });
  const ranges = [undefined, 'loopback'];
  const resolve = () => [{ ip: '127.0.0.1', range: ranges.shift() }];
  const { fetch, lookUps } = session({ rules: { allow: ['host: *.test'] }, resolve });
  expect((await fetch(`${at('fickle.test')}/again`)).outcome).toBe('ok');
  expect([lookUps, sockets.length]).toEqual([['fickle.test'], 2]);
  expect((await fetch(`${at('fickle.test')}/a`)).outcome).toBe('denied');
});

test('a deny rule holds in full mode: for a typed URL, a redirect and the address behind a name', async () => {
  const { at, pages, seen } = await site({ '/a': PAGE });
  pages['/out'] = redirect(`${at('bad.test')}/a`);
  const byName = session({ mode: FULL, rules: { deny: ['host: bad.test'] } });
  await byName.type(`${at('bad.test')}/a ${at('docs.test')}/out`);
  for (const url of [`${at('bad.test')}/a`, `${at('docs.test')}/out`]) {
    expect((await byName.fetch(url)).summary).toBe('denied by the rule host: bad.test');
  }
  const byAddress = session({ mode: FULL, rules: { deny: ['host: 127.0.0.1'] } });
  expect((await byAddress.fetch(`${at('docs.test')}/a`)).outcome).toBe('denied');
  expect(seen).toEqual(['docs.test /out']);
});
