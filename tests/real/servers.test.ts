// The built CLI against the real llama-server and the real Ollama.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { png } from '../attach/support.ts';
import { NO_MODEL } from '../servers/scripted.ts';
import { jsonLines, setUp } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';
import { KEYS, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { MODEL } from './support/model.ts';
import { startRegistry } from './support/registry.ts';
import { startLlamaServer, startOllama, templateFile } from './support/servers.ts';

const QUESTION = 'What is the capital of France?';
const TOO_LONG = 'one two three four '.repeat(1500);

/** The CLI with `url` behind the short name `server`, and the greedy model `server:smol` named `smol`. */
async function cliFor(server, url, { request = '', options = '', top = '' } = {}) {
  const config = `${top}\n[models.smol]\nmodel = "${server}:smol"\n${options}\nrequest = { temperature = 0, max_tokens = 60${request} }\n`;
  const env = { ...NO_MODEL, OXBOW_SERVERS: `${server}=${url}` };
  const cli = await setUp({ env, homeFiles: { 'config.toml': config }, files: { 'a.txt': 'A' } });
  const events = async (...args) => jsonLines((await cli.run(['exec', '--json', '-m', 'smol', ...args])).stdout);
  return { ...cli, events };
}

const ofType = (events, type) => events.filter((event) => event.type === type);
const usages = (events) => ofType(events, 'step_end').map(({ usage }) => usage);
const windowIn = (events) => ofType(events, 'status').at(-1).status.contextWindow;
const getJson = async (url) => (await fetch(url)).json();

describe('llama-server', () => {
  test('a model without a projector is known not to see, and still answers', async () => {
    const { url } = await startLlamaServer({ model: MODEL, args: ['-c', 4096] });
    const { events, cwd } = await cliFor('llama-server', url);
    fs.writeFileSync(path.join(cwd, 'shot.png'), png());
    const reply = await events('What is in @shot.png and @a.txt?');
    expect(ofType(reply, 'notice')[0].text).toContain('cannot see images');
    expect(usages(reply)[0].outputTokens).toBeGreaterThan(0);
  });

  test('its window and prefill are shown, tools that it would hide go in the prompt, and a long message is refused', async () => {
    const { url } = await startLlamaServer({ model: MODEL, args: ['-c', 2048, '-b', 128] });
    const { events, run } = await cliFor('llama-server', url);
    const reply = await events(QUESTION);
    expect(usages(reply)[0].outputTokens).toBeGreaterThan(0);
    expect(windowIn(reply)).toBe(2048);
    expect(ofType(reply, 'notice')[0].text).toContain('in the prompt');
    expect(ofType(reply, 'progress').filter(({ progress }) => progress?.unit === 'tokens').length).toBeGreaterThan(2);
    expect((await run(['exec', TOO_LONG])).stderr).toMatch(
      /uses llama-server:smol[\s\S]*window of 2k\. It was not sent/,
    );
  });

  test.each(['its template', 'the prompt'])(
    'with the tools in %s, a later step or a resume evaluates no prompt token again',
    async (place) => {
      const { url } = await startLlamaServer({ model: MODEL, args: place === 'the prompt' ? [] : templateFile() });
      // So small a model makes no call by itself, so a grammar dictates one.
      const call = '<tool_call>\n{"name": "read", "arguments": {"path": "a.txt"}}\n</tool_call>';
      const request = `, tool_choice = "none", grammar = ${JSON.stringify(`root ::= ${JSON.stringify(call)}`)}`;
      const { events } = await cliFor('llama-server', url, { request, top: 'max_steps = 2' });
      const first = await events('Read a.txt');
      expect(ofType(first, 'call_end')).not.toEqual([]);
      const steps = [...usages(first), ...usages(await events('-c', '--plan', QUESTION))];
      expect(steps.length).toBeGreaterThan(2);
      for (const [at, step] of steps.slice(1).entries()) {
        expect(step.cachedTokens).toBeGreaterThanOrEqual(steps[at].inputTokens);
      }
    },
  );

  test('it ends the thinking at the budget, and the effort off prevents it', async () => {
    const opening = '{% if enable_thinking is not false %}<think>\n{% endif %}';
    const { url } = await startLlamaServer({ model: MODEL, args: templateFile(opening) });
    const { events } = await cliFor('llama-server', url, {
      options: 'thinking_budget = 3',
      request: ', ignore_eos = true',
    });
    const said = (reply, type) => ofType(reply, type).reduce((text, event) => text + event.text, '');
    const bounded = await events(QUESTION);
    expect(said(bounded, 'thinking')).toMatch(/^.{1,60}$/s);
    expect(said(bounded, 'text')).not.toBe('');
    expect(said(await events('--effort', 'off', QUESTION), 'thinking')).toBe('');
  });

  test("a router's model is listed unloaded, loads with a request, and /unload frees it", async () => {
    const folder = tempFolder();
    fs.symlinkSync(MODEL, path.join(folder, 'smol.gguf'));
    const { url } = await startLlamaServer({ args: ['--models-dir', folder, ...templateFile()] });
    const state = async () => (await getJson(`${url}/v1/models`)).data[0].status.value;
    const cli = await cliFor('llama-server', url);
    const tty = startRepl(cli, [], { cols: 120 });
    await tty.asked('Choose a model to start with');
    expect(tty.screen()).toMatch(/llama-server:smol +llama-server at \S+, 4k window *$/m);
    expect(await state()).toBe('unloaded');
    tty.type(KEYS.esc);
    await tty.idle();
    tty.send('/model smol');
    await tty.waitFor('Now using smol');
    expect(windowIn(await cli.events(QUESTION))).toBe(4096);
    expect(await state()).toBe('loaded');
    tty.send('/unload');
    await tty.waitFor('Unloaded');
    await until(async () => (await state()) === 'unloaded');
  });
});

describe('Ollama', () => {
  const TOOL_TEMPLATE = `TEMPLATE """{{ if .Tools }}<|im_start|>system\n{{ .Tools }}<|im_end|>\n{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"""`;

  test('a /v1 URL gets the native API, a window above the default, and a cache that holds', async () => {
    const ollama = await startOllama({ env: { OLLAMA_DEBUG: '1' } });
    await ollama.create('smol', MODEL, `${TOOL_TEMPLATE}\nPARAMETER num_predict 20\nPARAMETER temperature 0`);
    const { run } = await setUp({ env: NO_MODEL });
    const ask = async (...args) =>
      jsonLines((await run(['exec', '--json', '--base-url', `${ollama.url}/v1`, ...args])).stdout);
    const first = await ask(QUESTION);
    expect(
      ofType(first, 'notice')
        .map(({ text }) => text)
        .join(),
    ).not.toContain('in the prompt');
    expect(windowIn(first)).toBe(8192);
    expect((await getJson(`${ollama.url}/api/ps`)).models).toMatchObject([{ context_length: 8192 }]);
    await ask('-c', 'And of Spain?');
    const reused = [...ollama.log().matchAll(/loading cache slot.* used=(\d+)/g)].map(([, used]) => Number(used));
    expect(reused[usages(first).length]).toBeGreaterThanOrEqual(usages(first).at(-1).inputTokens);
    expect(ollama.log()).not.toContain('/v1/chat/completions');
  });

  test('a message that does not fit is refused, and refused tools go in the prompt', async () => {
    const ollama = await startOllama();
    await ollama.create('smol', MODEL);
    const { events } = await cliFor('ollama', ollama.url, {
      options: 'context_window = 2048',
      request: ', batch = 64',
    });
    const reply = await events(QUESTION);
    expect(ofType(reply, 'notice')[0].text).toContain('in the prompt');
    expect(usages(reply)[0].outputTokens).toBeGreaterThan(0);
    expect(ollama.log()).toMatch(/BatchSize:64 .*KvSize:2048/);
    expect(ofType(await events('-c', TOO_LONG), 'turn_end')[0].error).toContain('It was not sent');
  });

  test('/model pulls a missing model with progress, exec does not, and /unload frees it', async () => {
    const registry = await startRegistry(MODEL);
    const ollama = await startOllama({ env: registry.env });
    const name = `ollama:${registry.prefix}/smol`;
    const world = await setUp({ env: { OLLAMA_HOST: ollama.url } });
    const models = async (route) => (await getJson(`${ollama.url}/api/${route}`)).models;
    expect(await world.run(['exec', '-m', name, 'hi'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has no model'),
    });
    expect(await models('tags')).toEqual([]);
    const tty = startRepl(world, ['-m', name], { cols: 160 });
    await tty.idle();
    tty.send(`/model ${name}-typo`);
    await tty.waitFor('no such model');
    tty.send(`/model ${name}`);
    await tty.waitFor('Now using');
    expect(tty.raw()).toMatch(/Pulling[\s\S]* of 14\d MB/);
    expect((await world.run(['exec', '-m', name, QUESTION])).stdout).toMatch(/\w/);
    expect(await models('ps')).toHaveLength(1);
    tty.send('/unload');
    await tty.waitFor('Unloaded');
    await until(async () => (await models('ps')).length === 0);
  });
});
