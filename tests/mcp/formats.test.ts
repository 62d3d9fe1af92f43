import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeMcpFile, parseMcpFile } from '../../src/config/mcp-entries.ts';
import { plainParameters } from '../../src/core/plain-schema.ts';
import { namer } from '../../src/features/mcp/names.ts';

const linksIn = (text) => parseMcpFile(text, '.mcp.json').map(({ name, link }) => ({ name, ...link }));

test.each([
  '{"mcpServers": {"a.b": {"command": "x", "args": [1]}}}',
  '// Ours\r\n{"servers": {"a b": {"type": "STDIO", "Command": " x ", "args": ["1",], "env": null,},}, "inputs": []}',
  '{"a_b": {"command": "x", "args": ["1"], "autoApprove": []}}',
])('%s', (text) => {
  expect(linksIn(text)).toEqual([{ name: 'a_b', type: 'stdio', command: 'x', args: ['1'], env: {} }]);
});

test('a fault costs one server, or names the line', () => {
  const links = linksIn(
    '{"a": {"command": "x", "args": "-y"}, "b": {"url": "https://b.test/sse"}, "c": {"type": "ws"}}',
  );
  expect(links.map(({ type, why }) => why ?? type)).toEqual([
    expect.stringContaining('"args" must be a list'),
    'sse',
    expect.stringContaining('Use stdio, http or sse'),
  ]);
  expect(() => linksIn('{\n"a": {}\n"b": {}}')).toThrow('.mcp.json:3: This is not valid JSON (comma expected)');
  expect(() => linksIn(`{"a":${'[[],'.repeat(20_000)}`)).toThrow('nested');
});

test('the trust question shows which variables are sent, and no key', () => {
  const headers = { Authorization: `Bearer \${AWS_SECRET}`, 'X-Api-Key': 'written' };
  expect(describeMcpFile(JSON.stringify({ a: { url: 'https://a.test/?token=written&b=1', headers } }), '')).toEqual([
    'The MCP server a is at https://a.test/?token=(hidden)&b=1',
    `  with Authorization = "Bearer \${AWS_SECRET}"`,
    '  with X-Api-Key = "(hidden)"',
  ]);
});

test('names are safe and distinct, across servers too', () => {
  const name = fc.string({
    unit: fc.constantFrom('b', '_', '.', '/', 'é', 'x'.repeat(30)),
    minLength: 1,
    maxLength: 4,
  });
  const servers = ['a', 'a_b'];
  const check = (tools) => {
    const names = servers.flatMap((server) => tools.map(namer(server, servers, tools)));
    expect(new Set(names).size).toBe(names.length);
    for (const its of names) expect(its).toMatch(/^[\w-]{1,64}$/);
  };
  fc.assert(fc.property(fc.uniqueArray(name, { maxLength: 30 }), check), { seed: 1 });
});

test('schemas lose their references, patterns and lengths, and one that explodes stays small', () => {
  const node = {
    type: 'object',
    properties: { pattern: { type: 'string', pattern: 'a+', maxLength: 1e6 }, next: { $ref: '#/$defs/node' } },
  };
  const schema = {
    $defs: { node },
    allOf: [{ properties: { tree: { $ref: '#/$defs/node' }, list: { type: 'array' } }, required: ['tree', 'x'] }],
  };
  expect(plainParameters(schema)).toEqual({
    type: 'object',
    properties: {
      tree: { type: 'object', properties: { pattern: { type: 'string' }, next: {} } },
      list: { type: 'array', items: {} },
    },
    required: ['tree'],
  });
  const level = (at) => ({
    properties: Object.fromEntries([...'abcdefgh'].map((key) => [key, { $ref: `#/$defs/${at + 1}` }])),
  });
  const $defs = [...Array.from({ length: 30 }, (_, at) => level(at)), {}];
  expect(JSON.stringify(plainParameters({ $defs, $ref: '#/$defs/0' })).length).toBeLessThan(5000);
  expect(() => plainParameters({ properties: { a: { $ref: '#/nowhere' } } })).toThrow('which is not there');
});
