import fs from 'node:fs';
import { expect, test } from 'vitest';
import { isHostedService } from '../../src/providers/servers/hosts.ts';
import { inspectServer } from '../../src/providers/servers/inspect.ts';
import { packagePath } from '../../src/system/paths.ts';
import { KEY, modelAt, textOf } from '../providers/harness.ts';
import { startModel } from '../support/model-server.ts';
import { connectTo, llamaServer, lmStudio, never, ollama, vllm } from './scripted.ts';

const inspect = async (routes, id = '') =>
  inspectServer(modelAt((await startModel([], routes)).url, 'chat', { id }), never);

test.each([
  ['vllm', vllm('m'), 'm', 65_536],
  ['llama-server', llamaServer(), 'any id', 8192],
  ['lm-studio', lmStudio(), 'qwen/qwen3.5-9b', 4096],
  ['ollama', ollama(), 'QWEN3:8b', 8000],
])('%s is recognised, with the window in use and not the trained one', async (kind, routes, id, contextWindow) => {
  expect(await inspect(routes, id)).toMatchObject({ kind, contextWindow });
  const { provider, ask } = await connectTo(routes, id);
  expect(await provider.traits(never)).toMatchObject({ contextWindow });
  expect((await ask()).at(-1)).toMatchObject({ type: 'finish', contextWindow });
});

test('any other server gets one GET, on the connection that the requests reuse, and no field of ours', async () => {
  const routes = { '/v1/models': { data: [{ id: 'qwen3-8b', owned_by: 'someone' }] } };
  const { server, provider, ask, sent } = await connectTo(routes, 'qwen3-8b', [{ text: 'a' }, { text: 'b' }]);
  let connections = 0;
  server.server.on('connection', () => connections++);
  expect(await provider.traits(never)).toEqual({});
  await ask();
  expect(connections).toBe(1);
  await ask();
  expect(server.sideRequests).toMatchObject([{ url: '/v1/models', headers: { authorization: `Bearer ${KEY}` } }]);
  expect(Object.keys(sent())).toEqual(['model', 'stream', 'stream_options', 'tools', 'messages']);
});

test('no built-in provider is ever probed, and no look-alike of its address is taken for it', async () => {
  const providers = Object.values(JSON.parse(fs.readFileSync(packagePath('config/providers.json'), 'utf8')));
  for (const { base_url } of providers) {
    expect(isHostedService({ baseUrl: base_url || 'https://a.openai.azure.com' }), base_url).toBe(true);
  }
  expect(isHostedService({ baseUrl: 'http://myopenai.com/v1' })).toBe(false);
});

test.each([
  { data: 'text' },
  { data: [null, 7, { id: 3 }] },
  { data: [{ id: 'a:b', max_model_len: 'many' }] },
  { httpStatus: 500 },
])('the odd list %j is no failure', async (answer) => {
  const { ask, provider } = await connectTo({ '/v1/models': answer }, 'a:b');
  expect(await provider.traits(never)).toEqual({});
  expect(textOf(await ask())).toBe('ok');
});

test("a smaller window of the user's wins, and a larger one does not", async () => {
  const traitsWith = async (contextWindow) =>
    (await connectTo(vllm('m'), 'm', [], { contextWindow })).provider.traits(never);
  expect(await traitsWith(1000)).toMatchObject({ contextWindow: 1000 });
  expect(await traitsWith(1e6)).toMatchObject({ contextWindow: 65_536 });
});

test('a server that is loading is waited for, visibly', async () => {
  let refusals = 2;
  const ready = llamaServer();
  const loading = { httpStatus: 503, error: { message: 'Loading model' } };
  const { ask } = await connectTo(
    { ...ready, '/v1/models': () => (refusals-- > 0 ? loading : ready['/v1/models']) },
    'm',
  );
  const events = await ask();
  expect(events[0]).toMatchObject({ type: 'progress', label: expect.stringContaining('load its model') });
  expect(events.at(-1)).toMatchObject({ reason: 'stop', contextWindow: 8192 });
});

test('a server that restarts with another window is asked again', async () => {
  const routes = llamaServer();
  const { ask } = await connectTo(routes, 'm', [{ text: 'a' }, { status: 502 }, { text: 'b' }]);
  await ask();
  routes['/props'].default_generation_settings.n_ctx = 2048;
  await expect(ask()).rejects.toMatchObject({ failure: 'transient' });
  expect((await ask()).at(-1).contextWindow).toBe(2048);
});

test('LM Studio: a model that loads on demand counts as small until it shows its window, and can be unloaded', async () => {
  const loaded = {};
  const load = () => Object.assign(loaded, { 'big/other': 32_768 }) && { text: 'ok' };
  const { server, provider, ask } = await connectTo(lmStudio(loaded), 'big/other', [load]);
  expect(await provider.traits(never)).toMatchObject({ contextWindow: 4096 });
  expect((await ask()).at(-1).contextWindow).toBe(32_768);
  await provider.unload();
  expect(server.sideRequests.at(-1)).toMatchObject({
    url: '/api/v1/models/unload',
    body: { instance_id: 'big/other' },
  });
});

test('vLLM says why it cannot unload', async () => {
  await expect((await connectTo(vllm('m'), 'm')).provider.unload()).rejects.toThrow('stop it to free the memory');
});

test.each([
  [0, true],
  [900, false],
])("Ollama's own report of %i bytes in the GPU decides whether it runs on a CPU", async (size_vram, isOnCpu) => {
  const routes = ollama(undefined, [{ name: 'qwen3:8b', size: 1000, size_vram }]);
  expect(await inspect(routes, 'qwen3:8b')).toMatchObject({ isOnCpu });
});
