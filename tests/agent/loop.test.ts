import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, KEY, setUp } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';

const FULL = ['exec', '--permission-mode', 'full', 'task'];
const DONE = { text: 'Done.' };
const read = (file) => ['read', { path: file }];
const lastMessage = (model, at = -1) => JSON.stringify(model.requests.at(at).body.messages.at(-1));

test('calls take effect in the order given, and two edits to one file both land', async () => {
  const calls = [
    read('a.txt'),
    ['edit', { path: 'a.txt', old_text: 'one', new_text: 'two' }],
    ['edit', { path: 'a.txt', old_text: 'two', new_text: 'three' }],
    read('a.txt'),
    ['bash', { command: 'echo four > a.txt' }],
    read('a.txt'),
  ];
  const { run, model } = await setUp({ files: { 'a.txt': 'one\n' }, steps: [{ calls }, DONE] });
  await run(FULL);
  const [first, , , second, , third] = model.results();
  expect([first, second, third].map((text) => /one|three|four/.exec(text)[0])).toEqual(['one', 'three', 'four']);
});

test('names and spellings from other agents are understood', async () => {
  const calls = [
    ['Read', { file_path: 'a.txt', offset: '2', limit: '1' }],
    ['str_replace', { filePath: 'a.txt', old_string: 'third', new_string: 3, replace_all: 'False', why: null }],
    ['TodoWrite', { todos: '[{"content":"Ship","status":"completed"}]' }],
    ['functions.think', "{thought: 'single quotes, and a trailing comma',}"],
  ];
  const { run, cwd, model } = await setUp({ files: { 'a.txt': 'first\nsecond\nthird\n' }, steps: [{ calls }, DONE] });
  await run(FULL);
  const [page, , todo, thought] = model.results();
  expect(page).toContain('second');
  expect(page).not.toMatch(/first|third/);
  expect([todo, thought]).toEqual(['1 of 1 done', 'Noted.']);
  expect(readTree(cwd)['a.txt']).toBe('first\nsecond\n3\n');
});

test('a wrong call gets a result that teaches the right one', async () => {
  const calls = [
    ['launch rocket', {}],
    ['read', { limit: 'many' }],
    ['read', '[1]'],
  ];
  const { run, model } = await setUp({ steps: [{ calls }, DONE] });
  expect((await run(FULL)).code).toBe(0);
  const [unknown, invalid, notObject] = model.results();
  expect(unknown).toMatch(/no tool "launch_rocket".*read, .*bash/);
  expect(invalid).toMatch(/path is missing; limit must be of type .*read \{path, offset\?, limit\?\}/);
  expect(notObject).toContain('not a JSON object');
});

test.each(['length', 'tool_calls', 'stop'])('cut-off arguments never run, with finish reason %s', async (finish) => {
  const calls = [['write', '{"path":"a.txt","content":"half {of} it']];
  const { run, cwd, model } = await setUp({ steps: [{ calls, finish }, DONE] });
  expect((await run(FULL)).code).toBe(0);
  expect(readTree(cwd)).toEqual({});
  expect(model.results()[0]).toContain('cut off');
  expect(model.requests[1].body.messages.at(-2).tool_calls[0].function.arguments).toBe('{}');
});

test('the same call with the same result is nudged at the third time and stopped at the fifth', async () => {
  const { run, model } = await setUp({ files: { 'a.txt': 'A' }, steps: Array(9).fill({ calls: [read('a.txt')] }) });
  const { code, stderr } = await run(FULL);
  expect(code).toBe(1);
  expect(stderr).toContain('same calls');
  expect(model.requests.map((_, at) => lastMessage(model, at).includes('repeating'))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
});

test('going round two calls is stopped too', async () => {
  const steps = Array.from({ length: 20 }, (_, at) => ({ calls: [read(at % 2 ? 'a.txt' : 'b.txt')] }));
  const { run, model } = await setUp({ files: { 'a.txt': 'A', 'b.txt': 'B' }, steps });
  expect((await run(FULL)).code).toBe(1);
  expect(model.requests).toHaveLength(10);
});

test('polling with changing results goes on', async () => {
  const poll = { calls: [['bash', { command: 'echo x >> log; wc -l < log' }]] };
  const { run, model } = await setUp({ steps: [...Array(8).fill(poll), DONE] });
  expect((await run(FULL)).code).toBe(0);
  expect(model.requests.at(-1).raw).not.toContain('repeating');
});

test('the step cap is configurable', async () => {
  const steps = ['a', 'b', 'c'].map((thought) => ({ calls: [['think', { thought }]] }));
  const { run, model } = await setUp({ steps, homeFiles: { 'config.toml': 'max_steps = 2\n' } });
  const { code, stderr } = await run(FULL);
  expect([code, model.requests.length]).toEqual([1, 2]);
  expect(stderr).toContain('max_steps');
});

test('an empty reply is never sent back, and reasoning alone is tried again, then explained', async () => {
  const { run, model } = await setUp({ steps: [{ text: ' ' }, { thinking: 'Hm.' }, { thinking: 'Hm.' }, DONE] });
  const { code, stderr } = await run(FULL);
  expect([code, model.requests.length]).toEqual([1, 3]);
  expect(stderr).toContain('only reasoning');
  expect(model.requests.at(-1).body.messages.map(({ role }) => role)).toEqual(['system', 'user']);
});

test('a silent command gets a result that is not empty', async () => {
  const { run, model } = await setUp({ steps: [{ calls: [['bash', { command: 'true' }]] }, DONE] });
  await run(FULL);
  expect(model.results()[0].trim()).not.toBe('');
});

test('an answer cut off at the output limit is printed, and is no success', async () => {
  const { run } = await setUp({ steps: [{ text: 'Half an ans', finish: 'length' }] });
  expect(await run(FULL)).toMatchObject({
    code: 1,
    stdout: 'Half an ans\n',
    stderr: expect.stringContaining('cut off'),
  });
});

test('a dropped stream starts again, and nothing of it stays', async () => {
  const dropped = (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write('data: {"choices":[{"delta":{"content":"Lost words"}}]}\n\n', () => response.destroy());
  };
  const { run, model } = await setUp({ steps: [dropped, DONE, DONE] });
  expect(await run(FULL)).toMatchObject({ code: 0, stdout: 'Done.\n' });
  await run(['exec', '-c', 'more']);
  expect(model.requests.at(-1).raw).not.toContain('Lost words');
});

test('a rejected image becomes a note, for good', async () => {
  const png = Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
    'base64',
  );
  const rejection = { status: 400, body: { error: { message: 'This model has no vision.' } } };
  const { run, model } = await setUp({
    files: { 'a.png': png },
    steps: [{ calls: [read('a.png')] }, rejection, DONE, DONE],
  });
  expect((await run(FULL)).code).toBe(0);
  await run(['exec', '-c', 'more']);
  expect(model.requests.map(({ raw }) => raw.includes('base64'))).toEqual([false, true, false, false]);
  expect(model.requests.at(-1).raw).toContain('image is left out');
});

test('a key in a file reaches neither the model nor the session', async () => {
  const { run, home, model } = await setUp({
    files: { 'notes.txt': `key: ${KEY}` },
    steps: [{ calls: [read('notes.txt')] }, DONE],
  });
  const { stdout } = await run(['exec', '--json', 'task']);
  expect(model.results()[0]).toContain('key: [redacted]');
  expect(stdout + JSON.stringify(readTree(path.join(home, 'sessions')))).not.toContain(KEY);
});

test('in plan mode nothing changes, whatever the model calls, and it cannot leave by itself', async () => {
  const calls = [
    ['exit_plan_mode', { plan: 'Change everything' }],
    ['write', { path: 'new.txt', content: 'x' }],
    ['edit', { path: 'a.txt', old_text: 'A', new_text: 'B' }],
    ['bash', { command: 'rm a.txt' }],
    ['bash', { command: 'cat a.txt' }],
  ];
  const { run, cwd } = await setUp({ files: { 'a.txt': 'A' }, steps: [{ calls }, DONE] });
  const events = jsonLines((await run([...FULL, '--plan', '--json'])).stdout);
  const outcomes = events.filter(({ type }) => type === 'call_end').map(({ outcome }) => outcome);
  expect(outcomes).toEqual(['ok', 'denied', 'denied', 'denied', 'ok']);
  expect(readTree(cwd)).toEqual({ 'a.txt': 'A' });
});

test('enter_plan_mode holds from the very next call', async () => {
  const calls = [
    ['enter_plan_mode', {}],
    ['write', { path: 'new.txt', content: 'x' }],
  ];
  const { run, cwd } = await setUp({ steps: [{ calls }, DONE] });
  await run(FULL);
  expect(readTree(cwd)).toEqual({});
});

test('each request extends the last, across a resume, a mode switch and changed instructions', async () => {
  const steps = [{ thinking: 'Hm.', calls: [read('AGENTS.md')] }, DONE, DONE, DONE];
  const { run, cwd, model } = await setUp({ files: { 'AGENTS.md': 'Use tabs.' }, steps });
  await run(['exec', 'first']);
  fs.writeFileSync(path.join(cwd, 'AGENTS.md'), 'Use spaces.');
  await run(['exec', '-c', '--plan', 'second']);
  await run(['exec', '-c', 'third']);
  const prompts = model.requests.map(({ body }) => JSON.stringify([body.tools, ...body.messages]).slice(0, -1));
  expect(prompts).toHaveLength(4);
  for (const [at, prompt] of prompts.slice(1).entries()) expect(prompt.startsWith(prompts[at])).toBe(true);
  expect(model.requests[0].body.messages[0].content).toContain('Use tabs.');
  expect(lastMessage(model, 2)).toMatch(/Plan mode is on.*Use spaces\./);
  expect(lastMessage(model, 3)).not.toContain('system-note');
});

test('the user’s own system prompt is used, with its tool list filled in', async () => {
  const { run, model } = await setUp({
    steps: [DONE],
    homeFiles: { 'system-prompt.md': 'Mine. {tools_list}. $& {other}' },
  });
  await run(FULL);
  expect(model.requests[0].body.messages[0].content).toMatch(/^Mine\. read, .*exit_plan_mode, tool\. \$& \{other\}$/);
});

test('an unknown argument stops a change, and is named after a read', async () => {
  const calls = [
    ['read', { path: 'a.txt', encoding: 'hex' }],
    ['write', { path: 'a.txt', content: 'more', append: true }],
    ['bash', { command: 'rm a.txt', workdir: 'elsewhere' }],
    ['bash', { command: 'echo fine', description: 'Say so', sandbox: false }],
  ];
  const { run, cwd, model } = await setUp({ files: { 'a.txt': 'A' }, steps: [{ calls }, DONE] });
  await run(FULL);
  const expected = ['no such argument: encoding', 'there is no append', 'there is no workdir', 'fine'];
  expect(model.results()).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(readTree(cwd)).toEqual({ 'a.txt': 'A' });
});

test('searches skip the ignore patterns, and Oxbow’s own folders within the workspace', async () => {
  const calls = [['grep', { pattern: 'needle' }]];
  const files = {
    'a.txt': 'needle',
    'vendor/b.txt': 'needle',
    'own/.env': 'needle',
    'own/config.toml': 'ignore = ["vendor/"]',
  };
  const { run, model } = await setUp({ files, steps: [{ calls }, DONE] });
  await run(['exec', '--home', 'own', 'find the needle']);
  expect(model.results()).toEqual(['a.txt\n1:needle']);
});
