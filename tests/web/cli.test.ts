import { expect, test } from 'vitest';
import { FULL, on, usersHooks } from '../hooks/support.ts';
import { setUp } from '../support/cli.ts';
import { repl } from '../support/terminal.ts';
import { contentOf, html, redirect, site } from './support.ts';

const DONE = { text: 'All done.' };
const fetch = (url, offset) => ['web_fetch', { url, offset }];

test('headless: a search runs, what would ask is denied, and pages are read on after a resume', async () => {
  const [docs, other] = [await site(), await site()];
  const results = [{ title: 'Guide', url: `${other.url}/guide`, content: 'All about it.' }];
  Object.assign(docs.pages, {
    '/search': { type: 'application/json', body: JSON.stringify({ results }) },
    '/long': html(`<p>${'word '.repeat(20_000)}<p>The end.`),
    '/out': redirect(`${other.url}/guide`),
  });
  const config = `[web]\nsearxng_url = "${docs.url}"\n[permissions]\nallow = ["host: 127.0.0.1:${docs.port}"]\n`;
  const search = ['tool', { name: 'web_search', args: { query: 'guide' } }];
  const calls = [fetch(`${other.url}/guide`), fetch(`${docs.url}/out`), fetch(`${docs.url}/long`)];
  const steps = [{ calls: [search] }, { calls }, DONE, { calls: [fetch(`${docs.url}/long`, 99_000)] }, DONE];
  const { run, model } = await setUp({ steps, homeFiles: { 'config.toml': config } });

  await run(['exec', '--plan', 'Look it up']);
  const [found, direct, redirected, long] = model.results();
  expect(contentOf(found)).toBe(`1. Guide\n${other.url}/guide\nAll about it.`);
  for (const text of [direct, redirected]) expect(text).toMatch(/a loopback address\.\nDenied/);
  expect(long).toContain('More: web_fetch');
  await run(['exec', '-c', 'Go on']);
  expect(contentOf(model.results().at(-1))).toMatch(/The end\.$/);
  expect([docs.seen.length, other.seen]).toEqual([3, []]);
});

test('the REPL asks in mid-run at a redirect, and a title cannot steer the terminal', async () => {
  const other = await site({ '/': html('<title>\x1b[2JGuide</title><p>Hello') });
  const first = await site({ '/': redirect(other.url) });
  const { tty, model } = await repl({ steps: [{ calls: [fetch(first.url)] }, DONE], cols: 120 });
  tty.send('task');
  await tty.asked(`127.0.0.1:${first.port}, a loopback address`);
  tty.type('y');
  await tty.asked(`127.0.0.1:${other.port}, a loopback address`);
  expect(other.seen).toEqual([]);
  tty.type('y');
  await tty.waitFor('All done.');
  expect(tty.all()).toContain('␛[2JGuide');
  expect(model.results()[0]).toContain('Hello');
});

test('a hook that guards fetches also sees where a redirect leads', async () => {
  const other = await site({ '/wiki': html('<p>Secret'), '/open': html('<p>Hello') });
  const first = await site({ '/a': redirect(`${other.url}/wiki`), '/b': redirect(`${other.url}/open`) });
  const guard = on('WebFetch', `if grep -q '/wiki"'; then echo Not the wiki. >&2; exit 2; fi`);
  const steps = [{ calls: [fetch(`${first.url}/a`), fetch(`${first.url}/b`)] }, DONE];
  const { run, model } = await setUp({ steps, homeFiles: usersHooks({ PreToolUse: [guard] }) });
  await run(['exec', ...FULL, 'task']);
  expect(model.results()).toEqual([expect.stringMatching(/a redirect.*Not the wiki/s), expect.stringMatching(/Hello/)]);
  expect(other.seen).toEqual(['127.0.0.1 /open']);
});
