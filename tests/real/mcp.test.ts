// The protocol's reference servers, through the built CLI.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { DONE, FULL, own, program } from '../mcp/support.ts';
import { setUp } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { setUpReal } from './support/cli.ts';
import { mcpPackage } from './support/mcp.ts';
import { freePort } from './support/servers.ts';

async function everything(transport) {
  const args = [mcpPackage('server-everything'), transport];
  if (transport === 'stdio') return { command: process.execPath, args };
  const PORT = await freePort();
  const child = spawn(process.execPath, args, { env: { PORT }, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill());
  while (!/port/i.test(String(await once(child.stderr, 'data'))));
  return { url: `http://127.0.0.1:${PORT}/${transport === 'sse' ? 'sse' : 'mcp'}` };
}

test.each(['stdio', 'streamableHttp', 'sse'])('"everything" over %s', async (transport) => {
  const calls = [
    ['tool', { name: 'add two numbers' }],
    ['mcp_all_get-sum', { a: 2, b: '3' }],
    ['mcp_all_get-tiny-image', {}],
    ['mcp_all_get-structured-content', { location: 'Chicago' }],
    ['mcp_all_get-structured-content', { location: 'Nowhere' }],
    // Longer than the time limit, with progress.
    ['mcp_all_trigger-long-running-operation', { duration: 4, steps: 8 }],
    ['mcp_all_resources_read', {}],
    ['mcp_all_resources_read', { uri: 'demo://resource/dynamic/text/1' }],
  ];
  const homeFiles = own(
    { all: { ...(await everything(transport)), timeout: 3000 } },
    '[models.test-model]\nvision = true',
  );
  const { run, model } = await setUp({ steps: [{ calls }, DONE], homeFiles });
  expect(await run(['exec', ...FULL, '/mcp_all_args-prompt Oslo'])).toMatchObject({ code: 0, stderr: '' });
  expect(model.requests[0].raw).toContain('weather in Oslo');
  expect(model.results()).toEqual(
    [
      /\nmcp_all_get-sum: .*args/,
      /is 5/,
      /\[Image 1\]/,
      /temperature/,
      /Invalid/i,
      /completed/,
      /\{resourceId\}/,
      /Resource 1/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(model.requests[1].raw).toContain('data:image/png;base64,');
});

test('the filesystem server reads in plan mode, changes nothing there, and is covered by undo', async () => {
  const edit = ['mcp_fs_edit_file', { path: 'a.txt', edits: [{ oldText: 'old', newText: 'new' }] }];
  const calls = [
    ['mcp_fs_read_text_file', { path: 'a.txt' }],
    edit,
    ['mcp_fs_move_file', { source: 'a.txt', destination: 'b.txt' }],
  ];
  const { run, model, cwd } = await setUp({ files: { 'a.txt': 'old' }, steps: [{ calls }, DONE, { calls }, DONE] });
  await run(['mcp', 'add', 'fs', '--', process.execPath, mcpPackage('server-filesystem'), '.']);
  await run(['config', 'set', 'permissions.allow', '["mcp: fs"]']);
  await run(['exec', '--plan', 'task']);
  expect(model.results()).toEqual(['old', ...Array(2).fill(expect.stringContaining('Plan mode is on'))]);
  await run(['exec', 'task']);
  expect(readTree(cwd)).toEqual({ 'b.txt': 'new' });
  await run(['undo', '--yes']);
  expect(readTree(cwd)).toEqual({ 'a.txt': 'old' });
});

test('a server that speaks only the protocol of 2026', async () => {
  const source = `
    import { McpServer } from ${JSON.stringify(mcpPackage('server', 'dist/index.mjs'))};
    import { serveStdio } from ${JSON.stringify(mcpPackage('server', 'dist/stdio.mjs'))};
    serveStdio(() => {
      const server = new McpServer({ name: 'new', version: '1' });
      server.registerTool('hello', {}, () => ({ content: [{ type: 'text', text: 'Hello.' }] }));
      return server;
    }, { legacy: 'reject' });`;
  const homeFiles = own({ new: { command: process.execPath, args: ['server.mjs'] } });
  const steps = [{ calls: [['mcp_new_hello', {}]] }, DONE];
  const { run, model } = await setUp({ files: { 'server.mjs': source }, steps, homeFiles });
  await run(['exec', ...FULL, 'task']);
  expect(model.results()).toEqual(['Hello.']);
});

test('the embedded engine compiles a grammar with 200 awkward schemas and those of "everything"', async () => {
  const { run, home } = await setUpReal();
  // A prompt has `exec` start its server before the first request, and this one could be of either.
  const servers = { kit: program({ MANY: '200' }), kit_all: await everything('stdio') };
  fs.writeFileSync(`${home}/mcp.json`, own(servers)['mcp.json']);
  await run(['config', 'set', 'max_steps', '2']);
  const { stdout } = await run(['exec', '-m', 'smol', '--json', '/mcp_kit_all_args-prompt Oslo']);
  expect(stdout).toContain('"type":"step_end"');
});
