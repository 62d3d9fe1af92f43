import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { startModel } from '../support/model-server.ts';
import { KEYS, startRepl } from '../support/terminal.ts';
import { drive, textOf, writeScript } from './support.ts';

const CONFIG = '# My own notes\nmax_steps = 50 # enough\n';

/** Its editor saves the text that `willSave` was last given. */
async function withSettings(steps = []) {
  const world = await setUp({ steps, homeFiles: { 'config.toml': CONFIG }, files: { 'plans.txt': 'private\n' } });
  const next = path.join(world.base, 'next');
  const editor = writeScript(path.join(world.base, 'editor'), `#!/bin/sh\ncat '${next}' > "$1"\n`);
  const driver = await drive(world, { EDITOR: editor });
  return {
    ...world,
    ...driver,
    willSave: (text) => fs.writeFileSync(next, text),
    stored: (name = 'config.toml') => fs.readFileSync(path.join(world.home, name), 'utf8'),
    back: (title) => driver.answer(title, KEYS.esc),
  };
}

test('a prompt, a tool, a rule and the effort change in the running session, and the comments stay', async () => {
  const peek = { calls: [['read', { path: 'plans.txt' }]] };
  const steps = [{ text: 'Hello.' }, peek, { text: 'Arr.' }, { text: 'Plain again.' }];
  const { run, answer, choose, back, shown, willSave, stored, model } = await withSettings(steps);
  const tools = (at) => model.requests[at].body.tools.map((tool) => tool.function.name);
  await run('Hi', 'Hello.');

  await run('/settings', 'Everything else');
  await answer('Everything else', '6');
  await answer('starts every request', '1');
  willSave('\ufeffTalk like a pirate.\r\n');
  await answer('The system prompt', 'e');
  await back('(your own)');
  await answer('your own: system', '8');
  await choose('Tools:', '] bash');
  await back('[ ] bash');
  await answer('1 tool off', '2');
  await answer('How hard', '5');
  await answer('Everything else', '3');
  await answer('Add a rule…', 'a');
  await answer('for every folder', '3', 'read: plans.txt');
  await answer('Everything else', '7');
  await answer('DuckDuckGo', '3', 'not a url');
  await shown('Nothing was changed: web.searxng_url must be an http');
  await answer('Everything else', '7');
  await answer('DuckDuckGo', '3', 'localhost:8888');
  await shown('Web searches go to SearXNG.');
  await back('Everything else');

  await run('Again', 'Arr.');
  expect(model.requests[1].body.messages[0].content).toBe('Talk like a pirate.');
  expect([tools(0).includes('bash'), tools(1).includes('bash')]).toEqual([true, false]);
  expect(model.requests[1].body.reasoning_effort).toBe('high');
  expect(model.results()[0]).toContain('read: plans.txt');
  expect(stored()).toContain(CONFIG);
  expect(stored()).toMatch(/searxng_url = "localhost:8888"\nsearch_engine = "searxng"/);

  await run('/settings prompts', 'your own');
  await answer('starts every request', '1');
  await answer('The system prompt', 'r');
  await back('starts every request');
  await run('And now', 'Plain again.');
  expect(textOf(model.requests[3])).toMatch(/^You are Oxbow/);
  expect(stored('system-prompt.md.old')).toBe('Talk like a pirate.\n');
});

test('a new provider’s key stays out of the settings, and its model serves a role at once', async () => {
  const { run, answer, choose, back, shown, stored, tty } = await withSettings();
  const office = await startModel([{ text: 'From the office.' }]);
  const key = 'office-key-0123456789abcdefghij';
  const type = async (text) => {
    await tty.waitFor('enter to confirm');
    tty.send(text);
  };

  await run('/settings keys', 'Providers and keys');
  await choose('Providers and keys', 'Add a');
  await type(key);
  await shown('A name has 2 to 24 letters');
  await choose('Providers and keys', 'Add a');
  await type('office');
  await answer('Where is office?', 'u', office.url);
  await answer('The key of office', 'k', key);
  await back('with a key from');
  await run('/settings roles', 'committer');
  await answer('committer', '3');
  await choose('Choose the committer’s model', 'Type a');
  await type('office:scribe');
  await back('office:scribe (/commit');
  await run('/model committer', 'Now using office:scribe');
  await run('Hi', 'From the office.');

  expect(office.requests[0].headers.authorization).toBe(`Bearer ${key}`);
  expect(stored()).toMatch(/\[providers\.office\][\s\S]*committer = "office:scribe"/);
  expect(stored() + tty.all()).not.toContain(key);
});

test('config.toml is replaced only by a valid text', async () => {
  const { run, answer, shown, willSave, stored } = await withSettings();
  await run('/settings file', 'Open it in your editor');
  willSave('max_stpes = 5\n');
  await answer('Open it in your editor', 'e');
  await shown(/config\.toml:1.*max_stpes/);
  expect(stored()).toBe(CONFIG);
  willSave('max_steps = 5\n');
  await answer('Nothing was saved', 'e');
  await shown('Saved ');
  expect(stored()).toBe('max_steps = 5\n');
});

test('in plain lines, one typed line cannot take the place of a whole file', async () => {
  const tty = startRepl(await setUp(), [], { env: { TERM: 'dumb' } });
  await tty.waitFor('You:');
  tty.type('/settings file\r');
  await tty.waitFor('Type a number or letter');
  tty.type('e\r');
  await tty.waitFor('That opens an editor');
});
