import { describe, expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { until } from '../support/until.ts';
import {
  examine,
  ID,
  SERVER_KEY,
  startLmStudio,
  startService,
  startVllm,
  statusesOf,
  VLLM_FLAGS,
  worldWith,
} from './servers.ts';

const checked = async (server, settings = {}, args = []) => examine(await worldWith(server, settings), args);

/** Runs a fix's `oxbow …` command as a shell would split it. */
async function apply(world, { command }, stdin = '') {
  for (const part of command.split(' && ')) {
    const [, ...words] = part.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
    expect(await world.run(words, { stdin })).toMatchObject({ code: 0 });
  }
}

describe('vLLM', () => {
  test('a healthy server passes every check', async () => {
    const server = await startVllm({ key: SERVER_KEY });
    const { code, ok, sections, checks, stdout, stderr } = await checked(server, { key: SERVER_KEY });
    expect({ code, ok }).toEqual({ code: 0, ok: true });
    const ids = 'reachable key model window tokenize streaming reasoning tool_calls parallel_calls prefix_cache vision';
    expect(statusesOf(sections[1])).toEqual(
      Object.fromEntries([...ids.split(' '), 'structured_output'].map((id) => [id, 'pass'])),
    );
    expect(checks.reachable.detail).toContain('vLLM');
    expect(checks.window.detail).toBe('32,768 tokens');
    expect(checks.prefix_cache.detail).toMatch(/^\d+ of \d+ tokens reused/);
    expect(stdout + stderr).not.toContain(SERVER_KEY);
  });

  test('without parsers, it gives the command that mends both faults', async () => {
    const server = await startVllm({ flags: '' });
    const world = await worldWith(server);
    const { code, checks } = await examine(world);
    const command = `vllm serve ${ID} --port ${new URL(server.url).port} ${VLLM_FLAGS}`;
    const fault = { status: 'warn', cause: 'server', workaround: expect.any(String), fix: { command } };
    expect(checks).toMatchObject({ tool_calls: fault, reasoning: fault, parallel_calls: { status: 'skipped' } });
    expect(checks.tool_calls.detail).toContain('requires --enable-auto-tool-choice');
    expect(code).toBe(0);

    server.options.flags = checks.tool_calls.fix.command;
    const mended = { status: 'pass' };
    expect((await examine(world)).checks).toMatchObject({
      tool_calls: mended,
      reasoning: mended,
      parallel_calls: mended,
    });
  });

  test('the wrong parser leaves calls in the text, where Oxbow recovers them', async () => {
    const { checks } = await checked(
      await startVllm({ flags: '--enable-auto-tool-choice --tool-call-parser mistral' }),
    );
    expect(checks.tool_calls).toMatchObject({ status: 'warn', cause: 'server', workaround: 'Oxbow recovers them.' });
    expect(checks.tool_calls.fix.command).toContain('--tool-call-parser hermes');
    expect(checks.parallel_calls).toMatchObject({ status: 'note', workaround: 'Oxbow recovers them.' });
  });

  test('a template without tools is the server’s fault', async () => {
    const { checks } = await checked(await startVllm({ hasToolTemplate: false }));
    expect(checks.tool_calls).toMatchObject({ status: 'fail', cause: 'server' });
    expect(checks.tool_calls.fix.text).toContain('--chat-template');
  });

  test('what the model does not do is not blamed on the server', async () => {
    const { code, checks } = await checked(await startVllm({ callsAtOnce: 0, sees: false, thinks: false }));
    expect(checks).toMatchObject({
      tool_calls: { status: 'warn', cause: 'model' },
      parallel_calls: { status: 'skipped' },
      vision: { status: 'note', cause: 'model' },
      reasoning: { status: 'skipped', detail: 'the model showed none' },
    });
    expect(code).toBe(0);
  });

  test('what Oxbow does without is a note', async () => {
    const { checks } = await checked(await startVllm({ isTextOnly: true, hasSchemas: false, callsAtOnce: 1 }));
    expect(checks).toMatchObject({
      vision: { status: 'note', cause: 'server' },
      structured_output: { status: 'note', cause: 'server' },
      parallel_calls: { status: 'note', cause: 'model' },
    });
  });

  test('a missing model fails, and nothing after it passes', async () => {
    const server = await startVllm();
    const { code, ok, sections, checks } = await checked(server, { id: "Qwen/Qwen3-Coder'; rm x" });
    expect({ code, ok }).toEqual({ code: 1, ok: false });
    expect(checks.model).toMatchObject({ status: 'fail', detail: expect.stringContaining(`the server has ${ID}`) });
    expect(checks.model.fix.command).toContain(`vllm serve 'Qwen/Qwen3-Coder'\\''; rm x' --port`);
    expect(checks.model.fix.command).toContain('--tool-call-parser qwen3_coder');
    expect(new Set(sections[1].checks.slice(3).map(({ status }) => status))).toEqual(new Set(['skipped']));
    expect(server.chats()).toEqual([]);
  });

  test.each([
    ['sk-wrong-key-0123456789', 'the server refused it (from OWN_KEY in the environment)', 'OWN_KEY'],
    ['', 'the server wants one, and none is set', 'oxbow login own'],
  ])('the key "%s" fails, and the fix says where to set one', async (key, detail, place) => {
    const { code, checks } = await checked(await startVllm({ key: SERVER_KEY }), { key });
    expect(checks.key).toMatchObject({ status: 'fail', detail });
    expect(JSON.stringify(checks.key.fix)).toContain(place);
    expect(code).toBe(1);
  });

  test.each(['URL', 'short name'])('a server named by its %s gets its key by the steps given', async (form) => {
    const server = await startVllm({ key: SERVER_KEY });
    const world = await setUp({ env: { OXBOW_SERVERS: `vllm=${server.url}` } });
    const args = ['--quick', '-m', form === 'URL' ? `${ID}@${server.url}` : `vllm:${ID}`];
    const { fix } = (await examine(world, args)).checks.key;
    await apply(world, fix, SERVER_KEY);
    const detail = 'accepted (from ~/oxbow/credentials.json)';
    expect((await examine(world, args)).checks.key).toMatchObject({ status: 'pass', detail });
  });

  test('a small window is a warning', async () => {
    const { checks } = await checked(await startVllm({ window: 4096 }), {}, ['--quick']);
    expect(checks.window).toMatchObject({
      status: 'warn',
      fix: { text: expect.stringContaining('--max-model-len 32768') },
    });
  });

  test.each([131_072, 2048])('a setting of %i tokens is corrected by the command given', async (claim) => {
    const server = await startVllm();
    const name = `own:${ID}`;
    const world = await worldWith(server, { options: `[models."${name}"]\ncontext_window = ${claim}` });
    const { window } = (await examine(world, ['--quick', '-m', name])).checks;
    expect(window.status).toBe('warn');
    await apply(world, window.fix);
    expect((await examine(world, ['--quick', '-m', name])).checks.window).toMatchObject({
      status: 'pass',
      detail: '32,768 tokens',
    });
  });

  test('--quick generates nothing, and says what it skipped', async () => {
    const server = await startVllm();
    const { checks } = await checked(server, {}, ['--quick']);
    expect(checks).toMatchObject({ model: { status: 'pass' }, tokenize: { status: 'pass' } });
    expect(checks.tool_calls).toMatchObject({ status: 'skipped', detail: '--quick generates nothing' });
    expect(server.chats()).toEqual([]);
  });
});

describe('LM Studio', () => {
  test('a healthy server has no faults, and no /tokenize', async () => {
    const { code, sections, checks } = await checked(await startLmStudio());
    expect(statusesOf(sections[1])).toMatchObject({
      key: 'pass',
      model: 'pass',
      window: 'pass',
      tokenize: 'note',
      streaming: 'pass',
      reasoning: 'pass',
      tool_calls: 'pass',
      parallel_calls: 'pass',
      vision: 'pass',
      structured_output: 'pass',
    });
    expect(checks.reachable.detail).toContain('LM Studio');
    expect(code).toBe(0);
  });

  test('the window is the loaded one, known once the model is loaded', async () => {
    const world = await worldWith(await startLmStudio({ isLoaded: false, window: 4096, separatesReasoning: false }));
    expect((await examine(world, ['--quick'])).checks.window).toMatchObject({ status: 'skipped' });
    const { window, reasoning } = (await examine(world)).checks;
    expect(window).toMatchObject({ status: 'warn', detail: expect.stringContaining('4,096') });
    expect(window.fix.command).toContain('lms load qwen/qwen3-8b --context-length 32768');
    expect(reasoning).toMatchObject({ status: 'warn', fix: { text: expect.stringContaining('LM Studio') } });
  });

  test('a missing model comes with its download', async () => {
    const { code, checks } = await checked(await startLmStudio(), { id: 'openai/gpt-oss-20b' });
    expect(checks.model).toMatchObject({ status: 'fail', fix: { command: 'lms get openai/gpt-oss-20b' } });
    expect(code).toBe(1);
  });

  test('an empty reply fails', async () => {
    const { code, checks } = await checked(await startLmStudio({ thinks: false, count: [] }));
    expect(checks).toMatchObject({ streaming: { status: 'fail' }, tool_calls: { status: 'skipped' } });
    expect(code).toBe(1);
  });
});

describe('any service', () => {
  test('a full run says that it costs, and stays within what it says', async () => {
    const server = await startService();
    const options = 'request = { max_tokens = 64000 }';
    const { stderr, checks } = await checked(server, { key: SERVER_KEY, options });
    expect(stderr).toContain('about 8 requests, 6,000 tokens');
    expect(checks).toMatchObject({ key: { status: 'pass' }, window: { status: 'skipped' } });
    expect(server.chats().length).toBeLessThanOrEqual(8);
    expect(server.chats().reduce((sum, { raw }) => sum + raw.length, 0) / 4).toBeLessThan(7000);
    for (const { body } of server.chats()) expect(body.max_tokens).toBeLessThanOrEqual(400);
  });

  test('a list that anybody may read does not prove the key', async () => {
    const world = await worldWith(await startService(), { key: 'sk-wrong-key-0123456789' });
    expect((await examine(world, ['--quick'])).checks.key.status).toBe('skipped');
    expect(await examine(world)).toMatchObject({ code: 1, checks: { key: { status: 'fail' } } });
  });

  test('a server in Anthropic’s format is asked in that format', async () => {
    const read = (path) => ['read', { path }];
    const steps = [
      { thinking: 'Easy.', text: '1, 2, 3' },
      { calls: [read('todo.txt')] },
      { calls: [read('a.txt'), read('b.txt')] },
      { text: 'OK' },
      { text: 'OK' },
      { text: 'Green and yellow.' },
      { text: '{"verdict":"yes"}' },
    ];
    const counted = { status: 200, body: { input_tokens: 9 } };
    const world = await setUp({ steps: steps.toSpliced(1, 0, counted) });
    const { code, sections } = await examine(world, [], { env: { BASE_URL: `${world.model.url}/anthropic` } });
    const ids = [
      'key',
      'model',
      'tokenize',
      'reasoning',
      'tool_calls',
      'parallel_calls',
      'vision',
      'structured_output',
    ];
    expect(statusesOf(sections[1])).toMatchObject(Object.fromEntries(ids.map((id) => [id, 'pass'])));
    expect(world.model.requests[1].url).toBe('/anthropic/v1/messages/count_tokens');
    expect(world.model.requests.at(-1).body.output_config.format.type).toBe('json_schema');
    expect(code).toBe(0);
  });

  test('a reply in one piece is no stream', async () => {
    const { checks } = await checked(await startService({ ignoresStream: true }), { key: SERVER_KEY });
    expect(checks.streaming).toMatchObject({ status: 'warn', cause: 'server' });
  });

  test('a refusal of tools that Oxbow cannot work around fails', async () => {
    const intercept = ({ body }) => body?.tools && [400, { error: { message: 'Not on your plan.' } }];
    const { code, checks } = await checked(await startService({ intercept }), { key: SERVER_KEY });
    expect(checks.tool_calls).toMatchObject({ status: 'fail', detail: expect.stringContaining('Not on your plan') });
    expect({ code, workaround: checks.tool_calls.workaround }).toEqual({ code: 1, workaround: undefined });
  });

  test('a rate limit skips a check, and is no finding about it', async () => {
    const intercept = ({ body }) => body?.tools && [429, { error: { message: 'Slow down.' } }];
    const { code, checks } = await checked(await startService({ intercept }), { key: SERVER_KEY });
    expect(checks.tool_calls).toMatchObject({ status: 'skipped', detail: expect.stringContaining('Slow down') });
    expect(code).toBe(0);
  });

  test('a model that cannot stop thinking is asked as the user would ask it', async () => {
    const intercept = ({ body }) => body?.reasoning_effort && [400, { error: { message: 'Unsupported effort.' } }];
    const { checks } = await checked(await startService({ intercept }), { key: SERVER_KEY });
    expect(checks.tool_calls.status).toBe('pass');
  });

  test('what a server says is shown as text, without the key', async () => {
    const message = `\x1b]0;title\x07\x1b[2J no luck with ${SERVER_KEY}`;
    const server = await startService({
      id: '\x1b[31mred',
      intercept: ({ body }) => body && [400, { error: { message } }],
    });
    const { code, stdout } = await (await worldWith(server, { id: 'other', key: SERVER_KEY })).run(['doctor']);
    expect(stdout).toContain('no luck with [redacted]');
    expect(stdout).not.toContain('\x1b');
    expect(code).toBe(1);
  });

  test('results appear as they come, and Ctrl+C stops the run', async () => {
    const server = await startVllm({ intercept: ({ body }) => body?.tools && new Promise(() => {}) });
    const { child, output, done } = (await worldWith(server)).start(['doctor']);
    await until(() => /✓ reasoning/.test(output.stdout));
    child.kill('SIGINT');
    expect(await done).toMatchObject({ code: 130, stderr: '', stdout: expect.stringMatching(/Stopped\.\n$/) });
  });
});
