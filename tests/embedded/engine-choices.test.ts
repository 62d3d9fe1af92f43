import fs from 'node:fs';
import { expect, test } from 'vitest';
import { chatFormat } from '../../src/providers/embedded/chat-format.ts';
import { chooseGpuBuild } from '../../src/providers/embedded/gpu-build.ts';
import { guessNext } from '../../src/providers/embedded/prompt-lookup.ts';
import { createEmbeddedProvider } from '../../src/providers/embedded/provider.ts';
import { describeDevice } from '../../src/system/device.ts';
import { userPaths } from '../../src/system/paths.ts';
import { tempFolder } from '../support/folders.ts';
import { setEnv, startHub } from './hub.ts';

const NVIDIA = { 'dev/nvidiactl': '' };
const provider = (settings, home = tempFolder()) =>
  createEmbeddedProvider({ wire: 'embedded', name: 'm', source: 'hf:acme/model', ...settings }, userPaths(home));

test.each([
  [{}, 'auto', 'x64', false],
  [NVIDIA, 'auto', 'x64', 'vulkan'],
  [{ ...NVIDIA, 'usr/local/cuda/lib64/libcublas.so.12': '' }, 'auto', 'x64', 'cuda'],
  [NVIDIA, 'auto', 'arm64', false],
  [NVIDIA, 'off', 'x64', false],
  [NVIDIA, 'cuda', 'x64', 'cuda'],
])('with the files %j and gpu = %s on %s the build is %s', (files, wanted, arch, build) => {
  setEnv({ LD_LIBRARY_PATH: undefined });
  expect(chooseGpuBuild(wanted, { platform: 'linux', arch, root: tempFolder(files) })).toBe(build);
});

test("the window is the user's, else the smaller of the device's and the model's own", async () => {
  const source = `${tempFolder({ 'm.gguf': 'GGUF....llama.context_length\x04\0\0\0\0\x08\0\0' })}/m.gguf`;
  const windowOf = async (settings) => (await provider(settings).traits()).contextWindow;
  expect([await windowOf({ source, contextWindow: 5000 }), await windowOf({ source }), await windowOf({})]).toEqual([
    5000,
    2048,
    describeDevice().contextWindow,
  ]);
  expect(await provider({ request: { gpu: 'off' } }).traits()).toMatchObject({ isOnCpu: true });
  await expect(provider({ source: 'hf:nonsense', request: { wrong: 1 } }).traits()).resolves.toEqual({});
});

test('a warm-up and a count download and install nothing', async () => {
  await startHub({ 'm-Q4_K_M.gguf': Buffer.from('GGUF') });
  const home = tempFolder({ 'm.gguf': 'GGUF' });
  for (const source of ['hf:acme/model', `${home}/m.gguf`]) {
    const request = { system: '', tools: [], messages: [] };
    expect(await new Promise((resolve) => provider({ source }, home).warmUp(request, resolve))).toBeUndefined();
    expect(await provider({ source }, home).countTokens(request, new AbortController().signal)).toBeUndefined();
  }
  expect(fs.readdirSync(home)).toEqual(['m.gguf']);
});

test.each([
  [undefined, '<|im_end|>', '<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n'],
  ['{% nonsense %}', '<end_of_turn>', '<start_of_turn>user\nHi<end_of_turn>\n<start_of_turn>model\n'],
  ["{{ raise_exception('No') }}", '</s>', '### user:\nHi</s>\n### assistant:\n'],
])('in place of the template %s, a model that ends with %s gets a fitting one', (template, end, prompt) => {
  const { render, standIn } = chatFormat(template, { eos_token: '</s>' }, [end]);
  expect([render([{ role: 'user', content: 'Hi' }], { generate: true }), standIn?.reason]).toEqual([
    prompt,
    expect.any(String),
  ]);
});

test('a guess goes on from the longest repeat, and a short repeat earns none', () => {
  const run = (from, length) => Array.from({ length }, (_, index) => from + index);
  const earlier = [...run(0, 40), ...run(8, 12), ...run(100, 20)];
  expect(guessNext([...earlier, ...run(0, 20)], 99)).toEqual(run(20, 15));
  expect(guessNext([...earlier, ...run(0, 5)], 99)).toEqual([]);
  expect(guessNext([...earlier, ...run(0, 20)], 3)).toEqual([]);
});
