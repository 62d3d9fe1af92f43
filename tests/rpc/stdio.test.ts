import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { startStdio } from '../support/rpc.ts';
import { until } from '../support/until.ts';

test('a turn with an approval, a command and a service, all as the shipped schema says', async () => {
  const steps = [{ calls: [['write', { path: 'a.txt', content: 'one\n' }]] }, { text: ['All ', 'done.'] }];
  const world = await setUp({ steps });
  const { client, child, done } = startStdio(world);
  await client.initialize();
  await client.call('session/watch');
  const handle = await client.open({ permissionMode: 'ask' });
  await client.call('session/prompt', { handle, text: 'Write it' });
  const { id, question } = await client.event('question');
  expect(await client.call('session/list')).toMatchObject([{ handle, state: 'waiting' }]);
  expect(fs.existsSync(path.join(world.cwd, 'a.txt'))).toBe(false);
  await expect(client.call('session/answer', { handle, id, answer: { choice: 'ok' } })).rejects.toThrow('one of: yes');
  await client.call('session/answer', { handle, id, answer: { choice: question.choices[0].id } });
  expect(await client.event('turn_end')).toMatchObject({ outcome: 'completed', answer: 'All done.' });
  expect(await client.call('files/read', { handle, args: [path.join(world.cwd, 'a.txt')] })).toMatchObject({
    text: 'one\n',
  });
  await client.call('session/command', { handle, line: '/status' });
  expect(client.events('display')).toHaveLength(1);
  expect((await client.call('session/stored')).sessions).toMatchObject([{ title: 'Write it' }]);
  await client.call('session/close', { handle });
  child.stdin.end();
  expect(await done).toMatchObject({ code: 0, stderr: '' });

  const { definitions } = JSON.parse(fs.readFileSync('dist/protocol.schema.json', 'utf8'));
  const fits = (schema, value) =>
    new Validator({ definitions, allOf: [schema] }, { defaultDraft: '7' }).validate(value);
  const { Methods, Notifications } = definitions;
  for (const { id, result, method, params } of client.messages.filter(({ error }) => !error)) {
    const schema = method
      ? Notifications.properties[method]
      : Methods.properties[client.sent.get(id)].properties.result;
    expect(fits(schema, method ? params : result).errors).toEqual([]);
  }
  expect(fits(Notifications.properties['session/event'], { handle, event: { type: 'text' } }).valid).toBe(false);
});

test('the shipped types stand alone, and catch a wrong request', () => {
  const folder = tempFolder({
    'protocol.d.ts': fs.readFileSync('dist/protocol.d.ts'),
    'use.ts': `import type { Methods } from './protocol.js';
export const good: Methods['git/history']['params'] = { handle: '1', args: [0, 10] };
// @ts-expect-error
export const bad: Methods['session/prompt']['params'] = { handle: '1' };`,
  });
  const tsc = path.resolve('node_modules/.bin/tsc');
  expect(execFileSync(tsc, ['--noEmit', '--strict', '--lib', 'es5', 'use.ts'], { cwd: folder }).toString()).toBe('');
});

test('a cancel ends the turn and gives back what waited; so does the client’s leaving', async () => {
  const steps = [{ text: ['First half', gate().closed] }, { text: ['Second half', gate().closed] }];
  const world = await setUp({ steps });
  const { client, child, done } = startStdio(world);
  const handle = await (await client.initialize()).open();
  await client.call('session/prompt', { handle, text: 'One' });
  await client.event('text');
  await client.call('session/prompt', { handle, text: 'Queued' });
  await client.call('session/cancel', { handle });
  expect((await client.event('turn_end')).outcome).toBe('cancelled');
  expect(client.events('returned')).toEqual([{ type: 'returned', texts: ['Queued'] }]);

  await client.call('session/prompt', { handle, text: 'Two' });
  await client.event('text', 1);
  await client.call('session/prompt', { handle, text: 'Left behind' });
  child.stdin.end();
  expect((await done).code).toBe(0);
  const next = await startStdio(world).client.initialize();
  await next.open({ resume: (await client.event('opened')).status.sessionId });
  expect(JSON.stringify((await next.event('opened')).history)).toContain('Second half');
  expect((await next.event('returned')).texts).toEqual(['Left behind']);
});

test('malformed and oversized messages get an error, and the host goes on', async () => {
  const { client } = startStdio(await setUp({ steps: [{ text: 'Still here.' }] }));
  const errorOf = async (method, params) => (await client.request(method, params)).error;
  expect((await errorOf('session/list', {})).code).toBe(-32002);
  expect((await errorOf('initialize', { protocolVersion: 99 })).data).toEqual({ supported: [1] });
  await client.initialize();
  const handle = await client.open();
  const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
  const lines = [
    ['{"jsonrpc": ', -32700],
    [Buffer.from([0xff, 0xfe, 0]), -32700],
    ['null', -32600],
    ['[]', -32600],
    ['{"jsonrpc":"1.0","id":"a","method":"session/list"}', -32600],
    ['{"jsonrpc":"2.0","id":{},"method":"session/list"}', -32600],
    ['{"jsonrpc":"2.0","id":"b","method":"session/list","params":3}', -32600],
    ['{"jsonrpc":"2.0","id":"c","method":"constructor"}', -32601],
    [`{"jsonrpc":"2.0","id":"d","method":"session/prompt","params":{"handle":"1","text":${deep}}}`, -32602],
    [JSON.stringify(Array(101).fill(1)), -32003],
    [`"${'x'.repeat(33_000_000)}"`, -32003],
  ];
  const errors = () => client.messages.filter(({ error }) => error);
  for (const [line, code] of lines) {
    const before = errors().length;
    client.write(line);
    client.write('\n');
    expect((await until(() => errors()[before])).error.code, String(line).slice(0, 70)).toBe(code);
  }
  expect((await errorOf('session/prompt', { handle, text: 5 })).message).toContain('params/text');
  expect((await errorOf('session/open', { permisionMode: 'ask' })).message).toContain('permissionMode');
  expect((await errorOf('git/history', { handle, args: ['0'] })).code).toBe(-32602);
  const size = { columns: 1e15, rows: 24 };
  expect((await errorOf('terminal/open', { handle, args: [{ name: 'shell' }, size] })).message).toContain('columns');
  expect(await client.call('transcript/find', { handle, args: ['Hi', 1e15, -1] })).toBe(null);
  expect((await errorOf('terminal/dispose', { handle })).code).toBe(-32601);
  expect((await errorOf('session/prompt', { handle: '9', text: 'Hi' })).message).toContain('handle 9');
  expect((await errorOf('session/open', { cwd: 'missing' })).message).toContain('There is no folder');
  expect((await errorOf('session/open', { model: './none.gguf' })).message).toContain('none.gguf');

  const prompt = { jsonrpc: '2.0', method: 'session/prompt', params: { handle, text: 'Hi' } };
  client.write(`\r\n\ufeff${JSON.stringify([prompt, { jsonrpc: '2.0', id: 'e', method: 'session/list' }])}\r\n`);
  expect((await client.event('turn_end')).answer).toBe('Still here.');
  expect(client.messages.find(Array.isArray)).toMatchObject([{ id: 'e' }]);
});
