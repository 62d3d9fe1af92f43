import { expect, test } from 'vitest';
import { costOf } from '../../src/core/price.ts';
import { llamaServer, ollama } from '../servers/scripted.ts';
import { jsonLines, setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { startModel } from '../support/model-server.ts';
import { KEYS, repl, startRepl } from '../support/terminal.ts';
import { metered, quit, say, words } from './metered.ts';

const priced = (input) => ({
  'config.toml': `[models.test-model]\nprice = { input = ${input}, output = 100, cache_read = 1 }\n`,
});
/** At `priced(10)`: $0.04 + $0.006 + $0.10. */
const USAGE = { prompt_tokens: 10_000, completion_tokens: 1000, prompt_tokens_details: { cached_tokens: 6000 } };
const reply = (text) => metered({ text }, USAGE);

test('cache reads and writes have their own prices', () => {
  const usage = { inputTokens: 6e6, cachedTokens: 3e6, cacheWriteTokens: 2e6, outputTokens: 1e6 };
  expect(costOf(usage, { input: 1, output: 1000, cacheRead: 10, cacheWrite: 100 })).toBe(1231);
  expect(costOf(usage, { input: 1, output: 1000 })).toBe(1006);
});

test('/status adds up replies, summaries and rewound turns, at their day’s prices, across a resume', async () => {
  const steps = [
    metered({ thinking: 'Only a thought.' }, USAGE),
    reply(`${words(500)}\n\nOne.`),
    reply('A summary of all that was said.'),
    reply('Two.'),
    reply('Three.'),
    reply('Four.'),
  ];
  const world = await repl({ homeFiles: priced(10), steps });
  await say(world.tty, '/status', /Tokens used +none yet/);
  await say(world.tty, 'one', 'One.');
  await say(world.tty, '/compact', 'Compacted to');
  await say(world.tty, 'two', 'Two.');
  world.tty.send('/rewind');
  await world.tty.asked('Go back to before which');
  world.tty.type(KEYS.enter);
  await world.tty.asked('Conversation only');
  world.tty.type(KEYS.enter);
  await world.tty.waitFor(/Rewound.*❯ two/s);
  world.tty.type('\x15');
  await quit(world.tty);

  writeFiles(world.home, priced(20));
  const tty = startRepl(world, ['-c'], { cols: 140 });
  await tty.idle();
  await say(tty, 'three', 'Three.');
  await say(tty, '/status', 'By model');
  expect(tty.all()).toMatch(/50k in, 5k out \(5 requests\)\n +Cache hits +60% \(30k tokens\)\n +Cost +\$0\.77\n/);
  expect(tty.all()).toContain('test-model, summaries: 10k in, 1k out, cost $0.15');
  await say(tty, '/model other', 'Now using other');
  await say(tty, 'four', 'Four.');
  await say(tty, '/status', /Cost +at least \$0\.77: no price was known for other/);
  expect(tty.all()).toContain('other: 10k in, 1k out, cost unknown');
});

test('a reply with no reported usage is not taken for free', async () => {
  const { tty } = await repl({ homeFiles: priced(10), steps: [metered({ text: 'One.' }, null), reply('Two.')] });
  await say(tty, 'one', 'One.');
  await say(tty, '/status', /Cost +unknown: no usage was reported for 1 request/);
  await say(tty, 'two', 'Two.');
  await say(tty, '/status', /\(2 requests, 1 not reported\)\n.*\n +Cost +at least \$0\.15/);
});

test.each([
  ['llama-server on this computer', llamaServer('test-model'), /Cost +nothing: the model is local/],
  ['Ollama’s cloud', ollama({ 'test-model': { remote_host: 'https://cloud.example' } }), /Cost +unknown/],
  ['an unknown server, which may be a proxy', {}, /Cost +unknown/],
])('the cost of %s', async (_, routes, cost) => {
  const server = await startModel([{ text: 'One.' }], routes);
  const { tty } = await repl({ env: { BASE_URL: `${server.url}/v1` } });
  await say(tty, 'one', 'One.');
  await say(tty, '/status', 'Cost');
  expect(tty.all()).toMatch(cost);
});

test('--json has a step’s cost, and half a price is refused', async () => {
  const { run, home } = await setUp({ homeFiles: priced(10), steps: [reply('One.')] });
  const events = jsonLines((await run(['exec', '--json', 'one'])).stdout);
  expect(events.find(({ type }) => type === 'step_end').costUsd).toBeCloseTo(0.146);
  writeFiles(home, { 'config.toml': '[models.test-model]\nprice = { input = 3 }\n' });
  expect((await run(['exec', 'two'])).stderr).toContain('price.output must be a number of US dollars');
});
