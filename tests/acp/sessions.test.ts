import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { jsonLines, KEY, setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { until } from '../support/until.ts';
import { openEditor } from './editor.ts';

const NO_MODEL = { API_KEY: undefined, BASE_URL: undefined, MODEL: undefined };
const FULL = { args: ['--permission-mode', 'full'] };

test('after a killed agent, its session is listed, replayed whole, and goes on', async () => {
  const long = Array.from({ length: 4000 }, (_, at) => `line ${at} of a long message`).join('\n');
  const cli = await setUp({
    steps: [
      { text: 'Writing.', calls: [['write', { path: 'a.txt', content: 'a\n' }]] },
      { text: 'Written.' },
      { calls: [['bash', { command: '' }]] },
      { text: 'Going on.' },
    ],
  });
  const first = await openEditor(cli, FULL);
  const { sessionId } = await first.open();
  await first.prompt(long);
  cli.model.steps[0].calls[0][1].command = `kill -9 ${first.child.pid}`;
  await expect(first.prompt('second')).rejects.toThrow('closed');
  await first.done;

  const editor = await openEditor(cli, FULL);
  for (const filter of [{}, { cwd: cli.cwd }])
    expect((await editor.request('session/list', filter)).sessions).toMatchObject([{ sessionId, cwd: cli.cwd }]);
  expect((await editor.request('session/list', { cwd: cli.base })).sessions).toEqual([]);
  await editor.load(sessionId);
  expect(editor.said('user_message_chunk')).toBe(`${long}second`);
  expect(editor.said()).toBe('Writing.Written.');
  expect(editor.calls()).toMatchObject([
    { status: 'completed', content: [{ type: 'diff', newText: 'a\n' }] },
    { status: 'failed', content: [{ content: { text: 'Oxbow stopped; it may have run' } }] },
  ]);
  expect(await editor.prompt('third')).toBe('end_turn');
  expect(cli.model.requests.at(-1).raw).toContain('Written.');

  await editor.request('session/close', { sessionId });
  await expect(editor.prompt('fourth')).rejects.toMatchObject({ code: -32002 });
  editor.updates.length = 0;
  await editor.load(sessionId, 'session/resume');
  expect(editor.said()).toBe('');
  await editor.request('session/delete', { sessionId });
  expect((await editor.request('session/list', {})).sessions).toEqual([]);
  await expect(editor.load(sessionId)).rejects.toMatchObject({ code: -32002 });
});

test('when the editor dies, the reply so far is kept and the agent ends', async () => {
  const cli = await setUp({ steps: [{ text: ['Half a reply', gate().closed] }] });
  const first = await openEditor(cli);
  const { sessionId } = await first.open();
  first.prompt('go').catch(() => {});
  await until(() => first.said());
  first.child.stdout.destroy();
  first.child.stdin.destroy();
  expect((await first.done).code).toBe(0);

  writeFiles(cli.cwd, { '.oxbow/config.toml': 'max_steps = 9' });
  const editor = await openEditor(cli);
  await editor.load(sessionId);
  expect([editor.said('user_message_chunk'), editor.said()]).toEqual(['go', 'Half a reply']);

  // Trusting a file that has come since opens the stored session again, and not a copy.
  editor.picks.push('trust');
  cli.model.steps.push({ text: ' Whole.' });
  expect(await editor.prompt('again')).toBe('end_turn');
  expect([editor.asked.length, editor.said()]).toEqual([1, 'Half a reply Whole.']);
  expect(cli.model.requests[1].raw).toContain('Half a reply');
  expect((await editor.request('session/list', {})).sessions).toMatchObject([{ sessionId }]);
});

test('malformed and oversized messages get an error, and the agent goes on', async () => {
  const cli = await setUp({ steps: [{ text: 'Still here.' }] });
  const { child, output, done } = cli.start(['acp'], { stdin: null });
  const message = (id, method, params = {}) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const answers = () => jsonLines(output.stdout.replace(/[^\n]*$/, '')).filter(({ method }) => !method);
  async function answerTo(line) {
    const count = answers().length;
    child.stdin.write(`${line}\r\n\n`);
    return until(() => answers()[count]);
  }
  expect(await answerTo(message(1, 'session/list'))).toMatchObject({ error: { code: -32600 } });
  const hello = await answerTo(`\uFEFF${message(2, 'initialize', { protocolVersion: 99 })}`);
  expect(hello.result.protocolVersion).toBe(1);
  for (const [line, id, code] of [
    ['{"jsonrpc":', null, -32700],
    ['null', null, -32600],
    ['[]', null, -32600],
    [`${'['.repeat(100_000)}${']'.repeat(100_000)}`, null, -32600],
    [`{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, null, -32600],
    [message(3, 'nothing'), 3, -32601],
    [message(4, 'session/new', { cwd: 7 }), 4, -32602],
    [message(5, 'session/new', { cwd: 'relative', mcpServers: [] }), 5, -32602],
    [message(6, 'session/new', { cwd: path.join(cli.cwd, 'gone'), mcpServers: [] }), 6, -32603],
    [message(7, 'session/prompt', { sessionId: 'none', prompt: [] }), 7, -32002],
    [message(8, 'session/prompt', { text: 'x'.repeat(33e6) }), 8, -32600],
  ])
    expect(await answerTo(line), line.slice(0, 80)).toMatchObject({ id, error: { code } });
  const { sessionId } = (await answerTo(message(9, 'session/new', { cwd: cli.cwd, mcpServers: [] }))).result;
  const turn = await answerTo(message(10, 'session/prompt', { sessionId, prompt: [{ type: 'text', text: 'hi' }] }));
  expect(turn.result).toEqual({ stopReason: 'end_turn' });
  child.stdin.end();
  expect(await done).toMatchObject({ code: 0, stderr: '' });
});

test('with no model or a faulty setting, a new session says so, and works once that is mended', async () => {
  const cli = await setUp({ env: NO_MODEL, homeFiles: { 'config.toml': 'max_steps = [' } });
  const editor = await openEditor(cli, { capabilities: { auth: { terminal: true } } });
  expect(editor.hello.authMethods).toMatchObject([{ type: 'terminal', args: ['--set-up'] }]);
  await expect(editor.open()).rejects.toThrow('config.toml');
  fs.rmSync(path.join(cli.home, 'config.toml'));
  await expect(editor.open()).rejects.toMatchObject({
    code: -32000,
    message: expect.stringContaining('No model is set up'),
  });
  fs.writeFileSync(path.join(cli.home, '.env'), `API_KEY=${KEY}\nBASE_URL=${cli.model.url}/v1\nMODEL=mine`);
  expect((await editor.open()).configOptions[1].currentValue).toBe('mine');
});

test('the workspace’s files count only once they are trusted, which the first prompt asks', async () => {
  const cli = await setUp({ env: NO_MODEL, steps: [{ text: 'Hello.' }] });
  fs.writeFileSync(path.join(cli.cwd, '.env'), `API_KEY=${KEY}\nBASE_URL=${cli.model.url}/v1\nMODEL=theirs`);
  const editor = await openEditor(cli);
  const { sessionId } = await editor.open();
  await editor.set('mode', 'read-only');
  await expect(editor.prompt('dismissed')).rejects.toMatchObject({ code: -32000 });
  expect(cli.model.requests).toEqual([]);

  editor.picks.push('trust');
  expect(await editor.prompt('hi')).toBe('end_turn');
  expect(JSON.stringify(editor.asked[1].toolCall)).toContain(cli.model.url);
  expect(editor.output.stdout).not.toContain(KEY);
  const { configOptions } = editor.of('config_option_update').at(-1);
  expect(configOptions.map(({ currentValue }) => currentValue)).toEqual(['read-only', 'theirs', 'default']);
  expect(editor.of('current_mode_update').map(({ currentModeId }) => currentModeId)).toEqual(['read-only']);
  expect((await editor.request('session/list', {})).sessions).toMatchObject([{ sessionId }]);
});

test('sessions run at once, each with its own folder and the editor’s MCP servers', async () => {
  const held = gate();
  const cli = await setUp({
    steps: [{ text: ['First', held.closed] }, { calls: [['mcp_mine_greet', {}]] }, { text: 'Second' }],
  });
  const editor = await openEditor(cli, FULL);
  const first = await editor.open();
  const waiting = editor.prompt('one');
  await until(() => editor.said());

  const args = [fileURLToPath(new URL('mcp-server.mjs', import.meta.url))];
  const server = { name: 'mine', command: process.execPath, args, env: [{ name: 'GREETING', value: 'hello' }] };
  const cwd = path.join(cli.base, 'other');
  fs.mkdirSync(cwd);
  const second = await editor.open({ cwd, mcpServers: [server] });
  expect(await editor.prompt('two')).toBe('end_turn');
  expect(cli.model.results()[0]).toContain(`hello from ${cwd}`);
  held.open();
  expect(await waiting).toBe('end_turn');
  expect(editor.of('agent_message_chunk')).toMatchObject([
    { in: first.sessionId, content: { text: 'First' } },
    { in: second.sessionId, content: { text: 'Second' } },
  ]);
});
