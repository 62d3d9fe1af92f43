// A scripted parent hands jobs to a named agent on a real model.
import { expect, test } from 'vitest';
import { task } from '../subagents/script.ts';
import { jsonLines, setUp } from '../support/cli.ts';
import { MODEL, shareRuntime } from './support/model.ts';
import { startLlamaServer } from './support/servers.ts';

/** How many of three subagents were at work at once, and their reports. */
async function delegate(model, { env = {}, request = '' }) {
  const calls = ['France', 'Italy', 'Spain'].map((land) => task(`What is the capital of ${land}?`, { agent: 'small' }));
  const { run, home } = await setUp({
    env,
    steps: [{ calls }, { text: 'Done.' }],
    homeFiles: {
      'config.toml': `[models.smol]\nmodel = ${JSON.stringify(model)}\nrequest = { temperature = 0, max_tokens = 20${request} }`,
      'agents/small.md': '---\nmodel: smol\ntools: []\nmaxTurns: 1\n---\nAnswer in one word.',
    },
  });
  shareRuntime(home);
  const events = jsonLines((await run(['exec', '--json', 'Ask them.'])).stdout);
  const working = new Set();
  let most = 0;
  for (const { number, state } of events.filter(({ type }) => type === 'subagent')) {
    if (state === 'working') working.add(number);
    else working.delete(number);
    most = Math.max(most, working.size);
  }
  return { most, summaries: events.filter(({ type }) => type === 'call_end').map(({ summary }) => summary) };
}

const COUNTED = Array(3).fill(expect.stringMatching(/\d+k? tokens/));

test.each([1, 2])('llama-server with %i slots gets as many at once', async (slots) => {
  const { url } = await startLlamaServer({ model: MODEL, args: ['-np', slots, '-c', 4096 * slots] });
  const env = { OXBOW_SERVERS: `llama-server=${url}` };
  expect(await delegate('llama-server:smol', { env })).toEqual({ most: slots, summaries: COUNTED });
});

test('the embedded model gets one at a time', async () => {
  expect(await delegate(MODEL, { request: ', threads = 1' })).toEqual({ most: 1, summaries: COUNTED });
});
