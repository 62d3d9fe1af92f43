import fs from 'node:fs';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { SCRIPT } from './support.ts';

test('servers are added, listed and removed, and the rest of the file stays as it is', async () => {
  const { run, cwd, model } = await setUp();
  const mcp = (...args) => run(['mcp', ...args]);
  await mcp('add', '-s', 'project', 'kit', '-e', 'A=b=c', '--', process.execPath, SCRIPT, '-m', '--json');
  expect(JSON.parse(fs.readFileSync(`${cwd}/.mcp.json`, 'utf8')).mcpServers.kit).toEqual({
    type: 'stdio',
    command: process.execPath,
    args: [SCRIPT, '-m', '--json'],
    env: { A: 'b=c' },
  });
  expect(JSON.parse((await mcp('list', '--json')).stdout)).toMatchObject([
    { name: 'kit', scope: 'project', state: 'ready' },
  ]);
  expect(await mcp('add', 'lost', 'python', '-m', 'server')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Put --'),
  });

  // Adding to a file is no verdict on what others put in it.
  const written =
    '{\r\n\t// Ours\r\n\t"mcpServers": {\r\n\t\t"theirs": {\r\n\t\t\t"command": "x"\r\n\t\t}\r\n\t}\r\n}\r\n';
  fs.writeFileSync(`${cwd}/.mcp.json`, written);
  await mcp('add', '--scope', 'project', '--transport', 'http', 'web', '--url', model.url, '-H', 'A: b');
  expect(await mcp('list', '--json')).toMatchObject({
    stdout: '[]\n',
    stderr: expect.stringContaining('until you trust'),
  });
  await mcp('remove', 'web');
  expect(fs.readFileSync(`${cwd}/.mcp.json`, 'utf8')).toBe(written);
});
