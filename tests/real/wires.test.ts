// The Responses and Anthropic Messages adapters against real servers that speak them.
import { describe, expect, test } from 'vitest';
import { anthropicProvider } from '../../src/providers/anthropic/provider.ts';
import { responsesProvider } from '../../src/providers/responses/provider.ts';
import { assistant, call, callsIn, collect, messageOf, modelAt, result, textOf, user } from '../providers/harness.ts';
import { NO_MODEL, never } from '../servers/scripted.ts';
import { jsonLines, setUp } from '../support/cli.ts';
import { MODEL } from './support/model.ts';
import { startLlamaServer, startOllama, templateFile } from './support/servers.ts';

const QUESTION = user('What is the capital of France?');
const CALL = '<tool_call>\n{"name": "read", "arguments": {"path": "a.txt"}}\n</tool_call>';
const READ = {
  name: 'read',
  description: 'Reads a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
};

describe.each([
  ['responses', responsesProvider],
  ['anthropic', anthropicProvider],
])('%s', (wire, create) => {
  const asker = (url, fields = {}, maxOutputTokens = 60) => {
    const provider = create(
      modelAt(url, wire, { id: 'smol', maxOutputTokens, request: { temperature: 0, ...fields } }),
    );
    return (messages, tools = []) => collect(provider.stream({ system: 'Be brief.', tools, messages }, never));
  };

  test('llama-server: text, a native call and its result, the cache, a cut reply and an overflow', async () => {
    const { url } = await startLlamaServer({ model: MODEL, args: ['-c', 1024, ...templateFile()] });
    const ask = asker(url);
    expect(textOf(await ask([QUESTION]))).toContain('Paris');

    // So small a model makes a call only when it must.
    const forced = asker(url, { tool_choice: wire === 'anthropic' ? { type: 'any' } : 'required' });
    const example = [user('Read a'), assistant([call('c1')], 'other'), result('c1')];
    const messages = [...example, user('Read a')];
    const calling = await forced(messages, [READ]);
    expect(callsIn(calling)[0]).toMatchObject({ name: 'read', json: expect.stringContaining('"path"') });
    const results = callsIn(calling).map(({ id }) => result(id));
    const { usage } = (await ask([...messages, messageOf(calling), ...results], [READ])).at(-1);
    expect(usage.cachedTokens).toBeGreaterThanOrEqual(calling.at(-1).usage.inputTokens);

    expect((await asker(url, {}, 20)([user('Tell a long story about a fox.')])).at(-1).reason).toBe('length');
    await expect(ask([user('one two '.repeat(900))])).rejects.toMatchObject({
      failure: 'overflow',
      sizes: { window: 1024 },
    });
  });

  test('llama-server: thinking goes back, and is found in the cache', async () => {
    const args = [...templateFile('<think>\n'), '--reasoning-budget', 3];
    const ask = asker((await startLlamaServer({ model: MODEL, args })).url, {}, 20);
    const story = user('Tell a long story about a fox.');
    const first = await ask([story]);
    expect([textOf(first, 'thinking'), textOf(first)]).not.toContain('');
    const { usage } = (await ask([story, messageOf(first), user('Sure?')])).at(-1);
    expect(usage.cachedTokens).toBeGreaterThan(first.at(-1).usage.inputTokens + 4);
  });

  // Its Messages route takes no grammar.
  test.runIf(wire === 'responses')('llama-server: the CLI runs a tool turn', async () => {
    const { url } = await startLlamaServer({ model: MODEL });
    const grammar = JSON.stringify(`root ::= ${JSON.stringify(CALL)}`);
    const config = `max_steps = 2\n[providers.p]\nbase_url = "${url}"\nwire = "${wire}"\n[models."p:smol"]\nrequest = { grammar = ${grammar} }\n`;
    const cli = await setUp({ env: NO_MODEL, homeFiles: { 'config.toml': config }, files: { 'a.txt': 'A' } });
    const events = jsonLines((await cli.run(['exec', '--json', '-m', 'p:smol', 'Read a.txt'])).stdout);
    expect(events.filter(({ type }) => type === 'step_end')).toHaveLength(2);
    expect(events.map(({ type }) => type)).toContain('call_end');
  });

  test('Ollama: text, and a history with a call', async () => {
    const { url, create: add } = await startOllama();
    await add('smol', MODEL);
    const ask = asker(url);
    const first = await ask([QUESTION]);
    expect(textOf(first)).toContain('Paris');
    const longer = await ask([
      QUESTION,
      messageOf(first),
      user('Read a'),
      assistant([call('c1')]),
      result('c1'),
      QUESTION,
    ]);
    expect(longer.at(-1).usage.inputTokens).toBeGreaterThan(first.at(-1).usage.inputTokens);
  });
});
