import { describe, expect, test } from 'vitest';
import { anthropicBody } from '../../src/providers/anthropic/request.ts';
import { connectTo, llamaServer, never, ollama } from '../servers/scripted.ts';
import { collect, connect, modelAt, requestOf, WIRES } from './harness.ts';

const askWithRoom = (provider, replyRoom) => collect(provider.stream({ ...requestOf(), replyRoom }, never));
const refusal = (message) => ({ status: 400, body: { error: { message } } });
const limitsSent = (server) => server.requests.map(({ body }) => body.max_tokens ?? body.max_output_tokens);
const OK = { text: 'ok' };
const MAXIMUM = "This model's maximum context length is 16000 tokens";

describe.each(WIRES)('%s', (wire) => {
  test.each([
    { maxOutputTokens: 8000 },
    { request: { [wire === 'responses' ? 'max_output_tokens' : 'max_tokens']: 8000 } },
  ])('the limit of %j holds until the room is smaller', async (settings) => {
    const { provider, server } = await connect(wire, [OK, OK, OK], settings);
    for (const room of [90_000, 9000, 1000]) await askWithRoom(provider, room);
    expect(limitsSent(server)).toEqual([8000, 8000, 950]);
  });

  test.each([
    'max_tokens is too large: 8000. This model supports at most 4000 completion tokens, whereas you provided 8000.',
    'max_tokens: 8000 > 4000, which is the maximum allowed number of output tokens for x',
    'Invalid max_tokens value, the valid range of max_tokens is [1, 4000]',
    '`max_tokens` must be less than or equal to `4000`',
    'max_completion_tokens is too large',
  ])('"%s" lowers the limit for good', async (message) => {
    const { ask, server } = await connect(wire, [refusal(message), OK, OK], { maxOutputTokens: 8000 });
    await ask();
    await ask();
    expect(limitsSent(server)).toEqual([8000, 3800, 3800]);
  });

  test.each([
    `'max_tokens' or 'max_completion_tokens' is too large: 8000. ${MAXIMUM} and your request has 14000 input tokens`,
    `${MAXIMUM}. However, you requested 8000 output tokens and your prompt contains at least 8001 input tokens`,
    'input length and `max_tokens` exceed context limit: 14000 + 8000 > 16000',
  ])('"%s" lowers it for that request, and tells the window', async (message) => {
    const { ask, server } = await connect(wire, [refusal(message), OK, OK], { maxOutputTokens: 8000 });
    expect((await ask()).at(-1)).toMatchObject({ reason: 'stop', contextWindow: 16_000 });
    await ask();
    expect(limitsSent(server)).toEqual([8000, 1900, 8000]);
  });

  test.each([
    ['input length and `max_tokens` exceed context limit: 15900 + 8000 > 16000', [8000]],
    [
      `${MAXIMUM}. However, you requested 9 output tokens and your prompt contains at least 9 input tokens`,
      [8000, 1900],
    ],
  ])('"%s" is an overflow when no useful limit fits', async (message, limits) => {
    const { fail, server } = await connect(wire, Array(3).fill(refusal(message)), { maxOutputTokens: 8000 });
    expect(await fail()).toMatchObject({ failure: 'overflow', sizes: { window: 16_000 } });
    expect(limitsSent(server)).toEqual(limits);
  });
});

test('no limit is sent where none is set', async () => {
  const { provider, server } = await connect('chat', [OK]);
  await askWithRoom(provider, 500);
  expect(limitsSent(server)).toEqual([undefined]);
});

test.each([{ effort: 'high' }, { request: { thinking: { type: 'enabled', budget_tokens: 16_384 } } }])(
  "Anthropic's thinking budget of %j stays put as the room shrinks, and always fits",
  (settings) => {
    const model = modelAt('http://llm.test', 'anthropic', settings);
    const budgets = new Set();
    for (let replyRoom = 200_000; replyRoom >= 25_000; replyRoom -= 500) {
      const { max_tokens, thinking } = anthropicBody(model, { ...requestOf(), replyRoom });
      expect(thinking.budget_tokens).toBeLessThanOrEqual(Math.min(replyRoom / 2, max_tokens - 1));
      budgets.add(thinking.budget_tokens);
    }
    expect([...budgets]).toEqual([16_384, 8192]);
  },
);

test("llama-server's thinking budget and Ollama's limit keep within the room", async () => {
  const llama = await connectTo(llamaServer(), 'any', [OK], { thinkingBudget: 2048 });
  await askWithRoom(llama.provider, 1500);
  expect(llama.sent().thinking_budget_tokens).toBe(512);
  const { provider, sent } = await connectTo(ollama(), 'qwen3:8b', [OK], { request: { max_tokens: 4000 } });
  await askWithRoom(provider, 1000);
  expect(sent()).toMatchObject({ truncate: false, shift: false, options: { num_predict: 950 } });
});
