import { describe, expect, test } from 'vitest';
import { serverFailure } from '../../src/providers/failures.ts';
import { connectTo, llamaServer, lmStudio, never, ollama } from '../servers/scripted.ts';
import { sse } from '../support/model-server.ts';
import { collect, connect, delta, modelAt, raw, requestOf, WIRES } from './harness.ts';

const failureOf = (error, status = 400) =>
  serverFailure(modelAt('http://llm.test', 'chat'), { status, body: JSON.stringify({ error }) });
const MAXIMUM = "This model's maximum context length is 8192 tokens";

test.each([
  ['Anthropic', 'prompt is too long: 9000 tokens > 8192 maximum', 9000],
  ['Anthropic', 'input length and `max_tokens` exceed context limit: 9000 + 512 > 8192, decrease input length', 9000],
  ['OpenAI', `${MAXIMUM}. However, your messages resulted in 9000 tokens.`, 9000],
  ['OpenAI', 'Input tokens exceed the configured limit of 8192 tokens. Your messages resulted in 9000 tokens.', 9000],
  ['DeepSeek', `${MAXIMUM}. However, you requested 9512 tokens (9000 in the messages, 512 in the completion).`, 9000],
  [
    'OpenRouter',
    `${MAXIMUM}. However, you requested about 9512 tokens (8000 of text input, 1000 of tool input, 512 in the output).`,
    9000,
  ],
  [
    'OpenRouter',
    `${MAXIMUM}. However, you requested about 9000 tokens (8000 of text input, 1000 of tool input).`,
    9000,
  ],
  ['OpenRouter', 'Input length 9000 exceeds the maximum allowed input length of 8192 tokens.', 9000],
  ['vLLM', `${MAXIMUM}. However, your request has 9000 input tokens.`, 9000],
  ['vLLM', `${MAXIMUM}. However, you requested 512 output tokens and your prompt contains 9000 input tokens`, 9000],
  [
    'vLLM',
    `${MAXIMUM}. However, you requested 512 output tokens and your prompt contains at least 7681 input tokens, for a total of at least 8193 tokens.`,
    undefined,
  ],
  ['vLLM', `${MAXIMUM}. However, you requested 512 output tokens and your prompt contains 99000 characters`, undefined],
  ['vLLM', 'The decoder prompt (length 9000) is longer than the maximum model length of 8192.', 9000],
  [
    'SGLang',
    "Requested token count exceeds the model's maximum context length of 8192 tokens. You requested a total of 9512 tokens: 9000 tokens from the input messages and 512 tokens for the completion.",
    9000,
  ],
  ['Gemini', 'The input token count (9000) exceeds the maximum number of tokens allowed (8192).', 9000],
  ['Gemini', 'The input token count exceeds the maximum number of tokens allowed 8192.', undefined],
  ['xAI', "This model's maximum prompt length is 8192 but the request contains 9000 tokens.", 9000],
  [
    'Mistral',
    'Prompt contains 9000 tokens and 0 draft tokens, too large for model with 8192 maximum context length',
    9000,
  ],
  ['Together', "The input (9000 tokens) is longer than the model's context length (8192 tokens).", 9000],
  ['Kimi', 'Your request exceeded model token limit: 8192 (requested: 9512)', undefined],
  ['DashScope', 'Range of input length should be [1, 8192]', undefined],
  ['a gateway', "Input length (9,000) exceeds model's maximum context length (8,192).", 9000],
  ['llama-server', 'request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it', 9000],
  [
    'LM Studio',
    'Trying to keep the first 9000 tokens when context the overflows. However, the model is loaded with context length of only 8192 tokens',
    9000,
  ],
  ['LM Studio', 'Cannot truncate prompt with n_keep (9000) >= n_ctx (8192)', 9000],
  ['LM Studio', 'The number of tokens to keep is greater than the context length (n_keep: 9000>= n_ctx: 8192)', 9000],
])('%s: "%s" gives its sizes, also through a gateway', (_server, message, prompt) => {
  const upstream = JSON.stringify({ error: { message } }).replaceAll('>', '\\u003e');
  for (const error of [{ message }, { message: 'Provider returned error', metadata: { raw: upstream } }]) {
    expect(failureOf(error)).toMatchObject({ failure: 'overflow', sizes: { window: 8192, prompt } });
  }
});

test("llama-server's own fields are read", () => {
  const error = { type: 'exceed_context_size_error', n_prompt_tokens: 900, n_ctx: 512, code: 400 };
  expect(failureOf(error).sizes).toEqual({ window: 512, prompt: 900 });
});

test.each([
  ['OpenAI', { code: 'context_length_exceeded' }],
  ['OpenAI', 'Your input exceeds the context window of this model. Please adjust your input and try again.'],
  ['Zhipu', { code: '1261' }],
  ['Zhipu', 'Prompt too long'],
  ['Zhipu', 'Prompt exceeds max length'],
  ['MiniMax', 'invalid params, context window exceeds limit (2013)'],
  ['Groq', 'Please reduce the length of the messages or completion.'],
  ['Ollama', 'the prompt is longer than the context length'],
])('%s: %j is an overflow, and no number in it is a size', (_server, error) => {
  const { failure, sizes } = failureOf(error);
  expect({ failure, sizes }).toEqual({ failure: 'overflow', sizes: {} });
});

test('a limit on bytes has no sizes at all', () => {
  for (const error of [{ message: 'decoded body exceeds 50331648 bytes' }, { type: 'request_too_large' }]) {
    expect(failureOf(error)).toMatchObject({ failure: 'overflow', sizes: undefined });
  }
});

test.each(WIRES)('%s: an error inside a stream has its sizes too', async (wire) => {
  const body = { error: { message: 'prompt is too long: 9000 tokens > 8192 maximum' } };
  const { fail } = await connect(wire, [raw(sse(body, wire === 'anthropic' ? 'error' : ''))]);
  expect((await fail()).sizes).toEqual({ window: 8192, prompt: 9000 });
});

test('a self-hosted server that names no window has the one that it is loaded with', async () => {
  const steps = [{ status: 400, body: { error: 'the input length exceeds the context length' } }, { status: 413 }];
  const { ask } = await connectTo(ollama(), 'qwen3:8b', steps);
  await expect(ask()).rejects.toMatchObject({ failure: 'overflow', sizes: { window: 8000 } });
  await expect(ask()).rejects.toMatchObject({ failure: 'overflow', sizes: undefined });
});

describe('an empty reply', () => {
  const empty = (prompt_tokens) => raw([delta({}, 'stop'), sse({ usage: { prompt_tokens } })]);
  const outcome = async (step, replyRoom, routes = lmStudio()) => {
    const { provider } = await connectTo(routes, 'qwen/qwen3.5-9b', [step]);
    return collect(provider.stream({ ...requestOf(), replyRoom }, never)).then(
      (events) => events.at(-1).reason,
      (error) => error.sizes ?? error.failure,
    );
  };

  test('of LM Studio is an overflow when the prompt was, or may have been, too long', async () => {
    expect(await outcome(empty(5000), 3000)).toEqual({ window: 4096, prompt: 5000 });
    expect(await outcome(empty(), 900)).toEqual({ window: 4096 });
    expect(await outcome(raw(sse('[DONE]')), 900)).toEqual({ window: 4096 });
  });

  test('is no overflow otherwise', async () => {
    expect(await outcome(empty(3000), 900)).toBe('stop');
    expect(await outcome(empty(), 3000)).toBe('stop');
    expect(await outcome(raw(sse('[DONE]')), 3000)).toBe('transient');
    expect(await outcome(empty(), 900, llamaServer())).toBe('stop');
  });
});
