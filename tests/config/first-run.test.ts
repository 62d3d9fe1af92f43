import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { chooseFirstModel } from '../../src/config/first-run.ts';
import { defaultModel } from '../../src/config/models.ts';
import { ExpectedError } from '../../src/core/errors.ts';
import { readTree } from '../support/folders.ts';
import { answering, place } from './support.ts';

const paste = (text) => ({ choice: 'paste-key', text });

async function firstRun(answers, { failure = undefined, served = [], modelsOf = undefined, ...options } = {}) {
  const { home, load } = place(options);
  const { ask, questions } = answering(...answers);
  const [notices, prepared] = [[], []];
  const name = await chooseFirstModel({
    settings: await load(),
    ask,
    served,
    modelsOf: modelsOf ?? (async () => ({ models: [], wantsKey: false })),
    notify: (level, text) => notices.push(`${level}: ${text}`),
    async prepareLocal(model) {
      prepared.push(model.name);
      if (failure) throw failure;
    },
  });
  return { name, home, questions, notices, prepared, next: defaultModel(await load()) };
}

test('Enter takes a key that is in the environment, and the choice is remembered', async () => {
  const { name, next, questions, prepared, home } = await firstRun(['enter'], { env: { DEEPSEEK_API_KEY: 'hunter2' } });
  expect(name).toBe('deepseek:deepseek-v4-pro');
  expect(next).toMatchObject({ name, apiKey: 'hunter2' });
  expect(questions[0].choices.map(({ id }) => id)).toEqual([
    name,
    'local',
    'local-tiny',
    'sign-in chatgpt',
    'paste-key',
    'own-server',
  ]);
  expect(prepared).toEqual([]);
  expect(JSON.stringify([questions, readTree(home)])).not.toContain('hunter2');
});

test('with no key, Enter takes the local model, whose size is shown', async () => {
  const { next, questions, prepared } = await firstRun(['enter']);
  expect(questions[0].choices[0].detail).toMatch(/\d GB/);
  expect(prepared).toEqual(['local']);
  expect(next.name).toBe('local');
});

test('a failed download is reported, remembers nothing and offers the list again', async () => {
  const { name, next, questions, notices } = await firstRun(['enter'], { failure: new ExpectedError('No network.') });
  expect(notices).toEqual(['error: No network.']);
  expect(questions[1]).toEqual(questions[0]);
  expect([name, next]).toEqual([undefined, undefined]);
});

test.each(['sk-ant-pasted', ' sk-ant-pasted\n', 'export ANTHROPIC_API_KEY="sk-ant-pasted"'])(
  'the pasted %j is stored as oxbow login does, and never to config.toml',
  async (text) => {
    const { next, home, questions, notices } = await firstRun([paste(text)]);
    expect(questions).toHaveLength(1);
    expect(next).toMatchObject({ name: 'anthropic:claude-sonnet-5-6', apiKey: 'sk-ant-pasted' });
    expect(fs.statSync(path.join(home, 'credentials.json')).mode & 0o777).toBe(0o600);
    expect(readTree(home)['config.toml'] + notices).not.toContain('pasted');
  },
);

test("a key of unknown make is asked about, and the user's .env stays as it is", async () => {
  const homeFiles = { '.env': '# mine\r\nZAI_API_KEY=\r\nOTHER=1' };
  const { next, home } = await firstRun([paste(''), paste('two words'), paste('a#$&b'), { choice: 'zai' }], {
    homeFiles,
  });
  expect(next).toMatchObject({ name: 'zai:glm-5.4', apiKey: 'a#$&b' });
  expect(readTree(home)['.env']).toBe(homeFiles['.env']);
});

test.each([
  [{ choice: 'no' }, undefined],
  [{ choice: 'yes', text: 'server-key' }, 'server-key'],
])("a server of one's own is remembered: %j", async (keyAnswer, apiKey) => {
  const url = (text) => ({ choice: 'own-server', text });
  const answers = [url('not a url'), url('localhost:11434'), keyAnswer, { choice: '', text: 'qwen3:8b' }];
  const { name, next, notices, home } = await firstRun(answers);
  expect(notices[0]).toMatch(/^error: The server's URL must be/);
  expect(next).toMatchObject({ name, id: 'qwen3:8b', baseUrl: 'http://localhost:11434/v1' });
  expect(next.apiKey).toBe(apiKey);
  expect(readTree(home)['config.toml']).not.toContain('server-key');
});

test('a server that wants a key lists its models once it has one', async () => {
  const modelsOf = async ({ apiKey }) => ({
    models: apiKey ? ['a', 'b'].map((name) => ({ name, detail: '' })) : [],
    wantsKey: !apiKey,
  });
  const answers = [{ choice: 'own-server', text: 'box:8000' }, { choice: 'yes', text: 'server-key' }, 'enter'];
  const { next, questions } = await firstRun(answers, { modelsOf });
  expect(questions[1].choices[0].id).toBe('yes');
  expect(next).toMatchObject({ id: 'a', apiKey: 'server-key' });
});

test('a choice that cannot be remembered still starts', async () => {
  const { name, notices } = await firstRun(['enter'], { homeFiles: { 'config.toml/in-the-way': '' } });
  expect(name).toBe('local');
  expect(notices).toEqual([expect.stringMatching(/^warning: .*cannot be remembered/)]);
});

test('an Azure key is asked its address and its deployment, and one in the environment only the deployment', async () => {
  const url = 'https://a.openai.azure.com/';
  const deployment = { choice: 'typed', text: ' prod ' };
  const expected = { name: 'azure:prod', wire: 'responses', baseUrl: `${url}openai/v1`, apiKey: 'made-up' };
  const pasted = await firstRun([paste('made-up'), { choice: 'azure' }, { choice: 'url', text: url }, deployment]);
  expect(pasted.next).toMatchObject(expected);
  const env = { AZURE_OPENAI_API_KEY: 'made-up', AZURE_OPENAI_ENDPOINT: url };
  expect((await firstRun(['enter', deployment], { env })).next).toMatchObject(expected);
});
