import { getEncoding } from 'js-tiktoken';
import { expect, test } from 'vitest';
import { jsonLines, setUp } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';

const DONE = { text: 'Done.' };
const config = (line) => ({ 'config.toml': `[models.test-model]\n${line}\n` });
const LEAN = config('context_window = 16384');
const toolNames = (request) => request.body.tools.map((tool) => tool.function.name);

function promptTokens({ body }) {
  const text = body.messages.map(({ content }) => content).join('\n');
  return getEncoding('o200k_base').encode(JSON.stringify(body.tools) + text).length;
}

test('a small window gets the six core tools and one more, within 570 tokens', async () => {
  const files = { 'package.json': '{"scripts":{"test":"node --test"}}' };
  const { run, model } = await setUp({ files, steps: [DONE], homeFiles: LEAN });
  await run(['exec', 'Fix the test']);
  expect(toolNames(model.requests[0])).toEqual(['read', 'write', 'edit', 'bash', 'grep', 'glob', 'tool']);
  expect(promptTokens(model.requests[0])).toBeLessThanOrEqual(570);
});

test.each([
  ['a larger window', 'context_window = 16385'],
  ['the user’s choice', 'context_window = 4096\ntools = "full"'],
])('%s gets the common tools, within 2,200 tokens', async (_, setting) => {
  const { run, model } = await setUp({ steps: [DONE], homeFiles: config(setting) });
  await run(['exec', 'Fix the test']);
  expect(toolNames(model.requests[0])).toContain('todo');
  expect(model.requests[0].raw).not.toContain('<!--');
  expect(promptTokens(model.requests[0])).toBeLessThanOrEqual(2200);
});

test('no tool of ours has a length, a pattern or a reference, which break local grammar compilers', async () => {
  const { run, model } = await setUp({ steps: [DONE], homeFiles: config('tools = "full"') });
  await run(['exec', 'task']);
  const schemas = JSON.stringify(model.requests[0].body.tools.map((tool) => tool.function.parameters));
  expect(schemas).toContain('"old_text"');
  expect(schemas).not.toMatch(/"(maxLength|maxItems|\$ref|patternProperties)":|"pattern":"|"maximum":\d{7}/);
});

test('the other tools are described and called through that one, and answer to their names', async () => {
  const items = [{ text: 'Ship', status: 'done' }];
  const calls = [
    ['tool', { name: 'todo' }],
    ['tool', { name: 'todo', args: { items } }],
    ['tool', { name: 'think', args: '{"thought":"as text"}' }],
    ['tool', { name: 'think', thought: 'beside the name' }],
    ['think', { thought: 'directly' }],
    ['tool', { name: 'nothing' }],
    ['tool', { name: 'nothing', args: { a: 1 } }],
  ];
  const { run, model } = await setUp({ steps: [{ calls }, DONE], homeFiles: LEAN });
  await run(['exec', 'task']);
  const [help, ...rest] = model.results();
  expect(rest.pop()).toMatch(/^There is no tool "nothing"/);
  expect(help).toMatch(/^todo: .*in_progress[^\n]*$/);
  expect(rest).toEqual(['1 of 1 done', 'Noted.', 'Noted.', 'Noted.', expect.stringContaining('exit_plan_mode: ')]);
});

test('a call through it takes the policy like any other', async () => {
  const write = ['tool', { name: 'write', args: { path: 'a.txt', content: 'x' } }];
  const calls = [['tool', { name: 'enter_plan_mode' }], write, ['tool', { name: 'tool', args: write[1] }]];
  const { run, cwd } = await setUp({ steps: [{ calls }, DONE], homeFiles: LEAN });
  const events = jsonLines((await run(['exec', '--json', '--permission-mode', 'full', 'task'])).stdout);
  const reports = events.filter(({ type }) => type === 'call_end').map(({ name, outcome }) => `${name} ${outcome}`);
  expect(reports).toEqual(['enter_plan_mode ok', 'write denied', 'tool ok']);
  expect(readTree(cwd)).toEqual({});
});

test('each model gets the tool list that suits it', async () => {
  const homeFiles = { 'config.toml': '[models.small]\nmodel = "test-model"\ntools = "lean"\n' };
  const { run, model } = await setUp({ steps: [{ status: 404 }, DONE, DONE], homeFiles });
  await run(['exec', 'one']);
  await run(['exec', '-c', '-m', 'small', 'two']);
  await run(['exec', '-c', '-m', 'test-model', 'three']);
  expect(model.requests.map((request) => toolNames(request).includes('todo'))).toEqual([true, false, true]);
});

test('a tool that is switched off is not sent, and does not run under any name', async () => {
  const write = { path: 'a.txt', content: 'x' };
  const calls = [
    ['write', write],
    ['write_file', write],
    ['tool', { name: 'write', args: write }],
  ];
  const homeFiles = { 'config.toml': 'disabled_tools = ["write"]' };
  const { run, model, cwd } = await setUp({ steps: [{ calls }, DONE], homeFiles });
  await run(['exec', 'task']);
  expect(toolNames(model.requests[0])).not.toContain('write');
  expect(model.results()).toEqual(Array(3).fill('The user has switched write off. Go on without it.'));
  expect(readTree(cwd)).toEqual({});
});
