import path from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  defaultModel,
  listModels,
  modelFromProviderKey,
  rememberModel,
  resolveModel,
} from '../../src/config/models.ts';
import { UsageError } from '../../src/core/errors.ts';
import { dotenv, place, QUICK, settingsOf } from './support.ts';

const CONFIG = `
effort = "low"
[providers.office]
base_url = "http://10.0.0.5:8000"
api_key_env = "OFFICE_KEY"
headers = { X-Team = "tools" }
[providers.gateway]
base_url = "https://gateway.example/claude/v1"
wire = "anthropic"
auth = "bearer"
[models.coder]
model = "office:Qwen/Qwen3:8b"
context_window = 65536
max_output_tokens = 4096
effort = "high"
request = { temperature = 0.6, chat_template_kwargs = { enable_thinking = false } }
[models.local]
context_window = 8192
request = { top_k = 20 }
`;
const KEYS = { OFFICE_KEY: 'office-key', ANTHROPIC_API_KEY: 'anthropic-key', OPENROUTER_API_KEY: 'router-key' };

describe('base URLs', () => {
  test.each([
    ['https://llm.example/v1/', 'chat', 'https://llm.example/v1', 'bearer'],
    ['https://llm.example', 'chat', 'https://llm.example/v1', 'bearer'],
    ['llm.example:8443', 'chat', 'https://llm.example:8443/v1', 'bearer'],
    ['10.evil.example', 'chat', 'https://10.evil.example/v1', 'bearer'],
    ['localhost:11434', 'chat', 'http://localhost:11434/v1', 'bearer'],
    ['192.168.1.4:8000/v1/models', 'chat', 'http://192.168.1.4:8000/v1', 'bearer'],
    ['HTTPS://LLM.example/v1/chat/completions', 'chat', 'https://llm.example/v1', 'bearer'],
    ['https://llm.example/chat/completions', 'chat', 'https://llm.example', 'bearer'],
    ['https://open.bigmodel.cn/api/paas/v4', 'chat', 'https://open.bigmodel.cn/api/paas/v4', 'bearer'],
    ['openrouter.ai', 'chat', 'https://openrouter.ai/api/v1', 'bearer'],
    ['https://api.minimax.io/v1', 'chat', 'https://api.minimax.io/v1', 'bearer'],
    ['https://api.anthropic.com/v1', 'anthropic', 'https://api.anthropic.com', 'x-api-key'],
    ['https://llm.example/v1/messages', 'anthropic', 'https://llm.example', 'x-api-key'],
    ['https://api.minimaxi.com/anthropic/', 'anthropic', 'https://api.minimaxi.com/anthropic', 'bearer'],
    ['https://api.minimax.io/anthropic/v1/messages', 'anthropic', 'https://api.minimax.io/anthropic', 'bearer'],
  ])('%s is understood as pasted', async (url, wire, baseUrl, auth) => {
    const quick = defaultModel(await settingsOf({ env: { ...QUICK, BASE_URL: url } }));
    expect(quick).toMatchObject({ wire, baseUrl, auth, apiKey: QUICK.API_KEY, name: QUICK.MODEL });
    const flagged = defaultModel(await settingsOf({ flags: { baseUrl: url, model: 'qwen3:8b' } }));
    expect(flagged).toMatchObject({ wire, baseUrl, auth, id: 'qwen3:8b' });
    expect(resolveModel(await settingsOf(), flagged.name)).toEqual(flagged);
  });

  test.each(['/', 'ftp://llm.example', 'https://me:hunter2@llm.example', 'https://llm.example?key=hunter2', 'a b'])(
    '%s is refused without being repeated',
    async (url) => {
      const settings = await settingsOf({ env: { ...QUICK, BASE_URL: url } });
      expect(() => defaultModel(settings)).toThrow(/^BASE_URL in the environment must be an http(?!.*hunter2)/);
      expect(resolveModel(settings, 'local').wire).toBe('embedded');
      expect(listModels(settings)[0].name).toBe('local');
    },
  );
});

describe('model names', () => {
  test.each([
    ['coder', { id: 'Qwen/Qwen3:8b', baseUrl: 'http://10.0.0.5:8000/v1', apiKey: 'office-key', contextWindow: 65536 }],
    ['coder', { maxOutputTokens: 4096, effort: 'high', headers: { 'X-Team': 'tools' }, request: { temperature: 0.6 } }],
    ['office:model.gguf', { wire: 'chat', id: 'model.gguf', effort: 'low' }],
    ['gateway:x', { wire: 'anthropic', auth: 'bearer', baseUrl: 'https://gateway.example/claude' }],
    ['openrouter:qwen/qwen3:free', { id: 'qwen/qwen3:free', apiKey: 'router-key' }],
    ['anthropic', { name: 'anthropic:claude-sonnet-5-6' }],
    ['qwen3:8b', { id: 'qwen3:8b', baseUrl: QUICK.BASE_URL }],
    ['constructor', { id: 'constructor', baseUrl: QUICK.BASE_URL }],
    ['@cf/meta/llama@http://localhost:1/v1', { id: '@cf/meta/llama', baseUrl: 'http://localhost:1/v1' }],
    ['local', { wire: 'embedded', source: expect.stringMatching(/^hf:/), contextWindow: 8192, request: { top_k: 20 } }],
    ['hf:owner/repo/file.gguf', { wire: 'embedded', source: 'hf:owner/repo/file.gguf' }],
    ['models/tiny.GGUF', { wire: 'embedded', source: expect.stringMatching(/^\/.*\/models\/tiny\.GGUF$/) }],
  ])('%s resolves, and so does the name of the result', async (name, expected) => {
    const settings = await settingsOf({
      config: CONFIG,
      env: { ...KEYS, ...QUICK },
      files: { 'models/tiny.GGUF': '' },
    });
    const spec = resolveModel(settings, name);
    expect(spec).toMatchObject(expected);
    expect(resolveModel(settings, spec.name)).toEqual(spec);
  });

  test.each(['local', 'coder', 'openai:gpt', 'Qwen3.gguf', 'hf:a/b', 'deepseek'])(
    "the quick start's MODEL=%s is the server's id, whatever it looks like",
    async (id) => {
      const settings = await settingsOf({ config: CONFIG, env: { ...QUICK, MODEL: id } });
      const spec = defaultModel(settings);
      expect(spec).toMatchObject({ id, baseUrl: QUICK.BASE_URL, apiKey: QUICK.API_KEY });
      expect(resolveModel(settings, spec.name)).toEqual(spec);
    },
  );

  test('a listed id finds the provider that has a key', async () => {
    const settings = await settingsOf({ env: { ZHIPU_API_KEY: 'k' } });
    expect(resolveModel(settings, 'glm-5.4').name).toBe('zhipu:glm-5.4');
  });

  test.each([
    ['deepseek:deepseek-flash', /set DEEPSEEK_API_KEY in the environment or in .*\.env/],
    ['codr', /Unknown model "codr"\. Did you mean coder\?/],
    ['antropic:some-model', /Did you mean anthropic\?/],
    ['gateway', /gateway:MODEL-ID/],
    ['missing.gguf', /no model file .*missing\.gguf/],
    ['openai', /OPENAI_API_KEY in the environment holds a space/],
  ])('the error for %s names the way out', async (name, message) => {
    const settings = await settingsOf({ config: CONFIG, env: { OPENAI_API_KEY: 'Bearer abc' } });
    expect(() => resolveModel(settings, name)).toThrow(UsageError);
    expect(() => resolveModel(settings, name)).toThrow(message);
  });

  test('a model file in config.toml is found from that file, wherever Oxbow starts', async () => {
    const { home, load } = place({ config: 'model = "tiny.gguf"', homeFiles: { 'tiny.gguf': '' } });
    expect(defaultModel(await load()).source).toBe(path.join(home, 'tiny.gguf'));
  });

  test('no sampling is sent unless it is configured, and --effort wins', async () => {
    expect(defaultModel(await settingsOf({ env: QUICK })).request).toBeUndefined();
    const settings = await settingsOf({ config: CONFIG, env: KEYS, flags: { effort: 'off' } });
    expect(resolveModel(settings, 'coder').effort).toBe('off');
  });
});

describe('the default model', () => {
  const config = 'model = "hf:a/file"\n[profiles.p]\nmodel = "hf:a/profile"';

  test.each([
    [{ config }, 'hf:a/file'],
    [{ config: `profile = "p"\n${config}` }, 'hf:a/profile'],
    [{ config: `profile = "p"\n${config}`, env: QUICK }, QUICK.MODEL],
    [{ config, env: QUICK, flags: { profile: 'p' } }, 'hf:a/profile'],
    [{ config, env: QUICK, flags: { profile: 'p', model: 'local' } }, 'local'],
    [{ env: KEYS }, undefined],
  ])('comes from the strongest source: %j', async (options, name) => {
    expect(defaultModel(await settingsOf(options))?.name).toBe(name);
  });

  test("with nothing configured, a provider's own key is enough", async () => {
    const spec = modelFromProviderKey(await settingsOf({ env: { MINIMAX_API_KEY: 'k', OPENAI_API_KEY: ' ' } }));
    expect(spec).toMatchObject({ name: 'minimax:MiniMax-M4', wire: 'anthropic', auth: 'bearer', apiKey: 'k' });
    expect(modelFromProviderKey(await settingsOf())).toBeUndefined();
  });

  test('a remembered model is the next default', async () => {
    const { load } = place();
    await rememberModel(await load(), 'local-tiny');
    expect(defaultModel(await load()).name).toBe('local-tiny');
  });

  test.each(['coder', 'gateway:x', QUICK.MODEL])(
    '%s is not remembered, as it means nothing elsewhere',
    async (name) => {
      const { load } = place({ files: { '.oxbow/config.toml': CONFIG, '.env': dotenv(QUICK) } });
      await rememberModel(await load({ trust: true }), name);
      expect(defaultModel(await load())).toBeUndefined();
    },
  );

  test('an error says where the model was set', async () => {
    const settings = await settingsOf({ config: 'model = "zai:glm-5.4"' });
    expect(() => defaultModel(settings)).toThrow(/ZAI_API_KEY.*\n.* is set in .*config\.toml; -m picks another/);
  });

  test('--base-url needs a model', async () => {
    const settings = await settingsOf({ flags: { baseUrl: 'localhost:1' } });
    expect(() => defaultModel(settings)).toThrow('--base-url needs -m');
  });
});

describe('a key goes only to its own URL', () => {
  const keyAt = async (baseUrl, options) =>
    defaultModel(await settingsOf({ ...options, flags: { baseUrl, model: 'm' } })).apiKey;

  test.each([
    ['https://other.example/v1', undefined],
    ['http://llm.example/v1', undefined],
    ['https://llm.example/tenant/v1', undefined],
    ['https://api.anthropic.com.example', undefined],
    ['llm.example', QUICK.API_KEY],
    ['https://api.anthropic.com/v1/messages', 'anthropic-key'],
  ])('--base-url %s gets %s', async (url, key) => {
    expect(await keyAt(url, { env: { ...QUICK, ...KEYS } })).toBe(key);
  });

  test('OXBOW_API_KEY with no URL beside it serves --base-url, and no other', async () => {
    const env = { OXBOW_API_KEY: 'own' };
    expect(await keyAt('other.example', { env })).toBe('own');
    expect(await keyAt('other.example', { env: { ...env, BASE_URL: QUICK.BASE_URL } })).toBeUndefined();
    expect(await keyAt('other.example', { env: { API_KEY: 'the-applications' } })).toBeUndefined();
    expect(resolveModel(await settingsOf({ env }), 'm@https://other.example').apiKey).toBeUndefined();
  });

  test('OPENAI_BASE_URL moves the key beside it, and no other', async () => {
    const env = { OPENAI_BASE_URL: 'https://proxy.example/v1' };
    const beside = await settingsOf({ env: { ...env, OPENAI_API_KEY: 'k' } });
    expect(modelFromProviderKey(beside).baseUrl).toBe(env.OPENAI_BASE_URL);
    expect(resolveModel(beside, 'm@https://api.openai.com/v1').apiKey).toBeUndefined();
    const apart = await settingsOf({ env, homeFiles: { '.env': dotenv({ OPENAI_API_KEY: 'k' }) } });
    expect(modelFromProviderKey(apart).baseUrl).toBe('https://api.openai.com/v1');
  });
});

test('the list has named models, the quick start, providers with keys and local models with sizes', async () => {
  const settings = await settingsOf({ config: CONFIG, env: { ...QUICK, OFFICE_KEY: 'k', DEEPSEEK_API_KEY: 'k' } });
  const list = listModels(settings);
  const hosted = ['deepseek:deepseek-v4-pro', 'deepseek:deepseek-flash'];
  expect(list.map(({ name }) => name)).toEqual(['coder', QUICK.MODEL, ...hosted, 'local', 'local-tiny']);
  expect(list.at(-1).detail).toMatch(/\d [MG]B/);
  for (const { name } of list) expect(resolveModel(settings, name).name).toBe(name);
});
