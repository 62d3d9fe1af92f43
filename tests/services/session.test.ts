import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openJar } from '../../src/features/browser/jar.ts';
import { userPaths } from '../../src/system/paths.ts';
import { setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { git, inFolder, openSession, script, startSite, webService } from './support.ts';

const write = (name, files) => `await ox.service.write("${name}", ${JSON.stringify(files)});`;
const call = (name, action, input = {}) => `return ox.service.call("${name}", "${action}", ${JSON.stringify(input)})`;
const COUNT = { input: { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] } };

test('a service is written, approved once, called in that turn, revised, and offered to the next session', async () => {
  const site = await startSite({ '/': () => '<ul><li data-id=1><b>Tea &amp; milk</b><li data-id=2><b>Pot</b></ul>' });
  const cli = await setUp();
  const session = await openSession(cli);
  const code =
    'return (await ox.select((await ox.fetch("/")).text(), "li", {id: "@data-id", name: "b"})).slice(0, input.count)';
  const files = webService('shop', [site.url], { items: ['read', code, COUNT] });
  const first = await session.run(
    `${write('shop', files)} console.log(await ox.service.attach("shop")); ${call('shop', 'items', { count: 1 })}`,
  );
  expect(first).toBe('shop: The shop.\n- items({count: integer}) (read) Does items.\n[{"id":"1","name":"Tea & milk"}]');
  expect(session.questions).toMatchObject([
    { warning: expect.stringContaining(`may reach ${site.url.slice(7)} (a loopback`) },
  ]);
  expect(JSON.stringify(session.questions[0].body)).toContain('slice(0, input.count)');

  expect(await session.run(call('shop', 'items', { count: 'two' }))).toMatch(
    /input\/count: .*It takes \{count: integer\}/,
  );
  expect(await session.run(call('shop', 'items', { cuont: 2 }))).toContain('There is no input "cuont"');
  expect(await session.run(write('shop', { 'actions/items.js': 'let a;\nreturn (' }))).toMatch(
    /actions\/items.js:\d: Unexpected/,
  );
  const revision = {
    'actions/items.js': 'return twice(input.count)',
    'shared.js': 'const twice = (n) => n * 2',
    'skills/buying/SKILL.md': 'Compare first.',
  };
  expect(await session.run(write('shop', revision) + call('shop', 'items', { count: 2 }))).toBe('4');
  expect(session.questions[1].body.files.map((file) => file.path)).not.toContain('shop/service.json');
  expect(
    await session.run('return await ox.service.skill("shop", "buying") + await ox.fs.read("/services/shop/shared.js")'),
  ).toContain('Compare first.\nconst twice');
  expect(session.questions).toHaveLength(2);
  const folder = path.join(cli.home, 'services');
  expect(git(folder, 'log', '--format=%s')).toBe('shop: Revise\nshop: Create\n');
  expect(git(folder, 'status', '--short')).toBe('');

  cli.model.steps.push(script(call('shop', 'items', { count: 3 })), { text: 'Done.' });
  await cli.run(['exec', 'again']);
  expect(cli.model.results()).toEqual(['6']);
  expect(cli.model.requests.at(-1).body.messages[0].content).toContain('- shop: The shop. items({count: integer})');

  writeFiles(folder, { 'shop/shared.js': 'const twice = () => "changed"' });
  cli.model.steps.push(script(call('shop', 'items', { count: 3 })), { text: 'Done.' });
  await cli.run(['exec', 'again']);
  expect(cli.model.results()[0]).toMatch(/needs approval.*oxbow services trust shop/s);
});

test('only declared hosts are reached, after redirects too, and a rule against one holds', async () => {
  const [other, denied] = [await startSite(), await startSite()];
  const site = await startSite({ '/away': (_, response) => void response.writeHead(302, { location: other.url }) });
  const files = webService('shop', [site.url, denied.url], {
    get: ['read', 'return (await ox.fetch(input.url, input.options)).status', { input: { type: 'object' } }],
  });
  const config = `[permissions]\ndeny = ["host: ${denied.url.slice(7)}"]`;
  const session = await openSession(
    await setUp({ homeFiles: { ...inFolder('services/shop', files), 'config.toml': config } }),
  );
  const get = (url, options = {}) => session.run(call('shop', 'get', { url, options }));
  for (const url of [other.url, '/away'])
    expect(await get(url)).toContain(`shop may not reach ${other.url}, so nothing was sent`);
  expect(await get(denied.url)).toContain('forbids this');
  expect(await get('/', { method: 'post' })).toContain('cannot send a POST');
  expect(await get('/', { headers: { Host: 'elsewhere' } })).toContain('cannot set the header host');
  expect(await get('/')).toBe('200');
  expect([...other.requests, ...denied.requests]).toEqual([]);
  expect(site.requests.map(({ pathname }) => pathname)).toEqual(['/away', '/']);
});

test('a request for a service tells the model where to start, and no other request does', async () => {
  const cli = await setUp({ isWarm: true });
  const isTold = async (prompt) => {
    cli.model.steps.push({ text: 'Done.' });
    await cli.run(['exec', prompt]);
    return JSON.stringify(cli.model.requests.at(-1).body).includes('ox.help');
  };
  expect(await isTold('Learn how to list my orders, and save it as a service')).toBe(true);
  expect(await isTold('Fix the billing service')).toBe(false);
});

test('a helper may pass on no options, and fields that cannot be sent are refused', async () => {
  const site = await startSite();
  const code = 'return (await ox.fetch("/", input.options)).status';
  const files = webService('shop', [site.url], { get: ['read', code, { input: { type: 'object' } }] });
  const session = await openSession(await setUp({ isWarm: true, homeFiles: inFolder('services/shop', files) }));
  const get = (options) => session.run(call('shop', 'get', { options }));
  expect(await get(undefined)).toBe('200');
  expect(await get({ body: null, json: null, query: { a: [1, 2], b: null } })).toBe('200');
  for (const query of ['a=1', { a: { b: 1 } }]) expect(await get({ query })).toContain('query is an object of texts');
  expect(await get({ params: {} })).toContain('has no option "params"');
  expect(site.requests.map(({ search }) => search)).toEqual(['', '?a=1&a=2']);
});

test('the review of a revision starts with its new powers', async () => {
  const session = await openSession(await setUp({ isWarm: true }));
  const [look, buy] = [
    ['read', 'return 1'],
    ['sensitive', 'return 2'],
  ];
  const wider = webService(
    'shop',
    ['a.example', 'b.example'],
    { look, buy: look, more: buy },
    { auth: { type: 'browser' } },
  );
  const versions = [webService('shop', ['a.example'], { look, buy }), wider, { 'actions/look.js': 'return 3' }];
  await session.run(versions.map((files) => write('shop', files)).join(''));
  expect(session.questions.map(({ warning }) => warning.split('\n')[0])).toEqual([
    'shop may reach a.example.',
    'New since you approved it: the host b.example, how it signs in, buy runs unasked (before: asks every time), the action more.',
    expect.stringMatching(/^shop may reach a.example, b.example/),
  ]);
});

test('a write asks until that version is allowed, a sensitive action always asks, and plan mode refuses both', async () => {
  const site = await startSite();
  const post = 'return (await ox.fetch("/", {form: {a: "b c"}})).status';
  const files = webService('shop', [site.url], {
    look: ['read', 'return 1'],
    note: ['write', post],
    buy: ['sensitive', post],
  });
  const cli = await setUp({ homeFiles: inFolder('services/shop', files) });
  const session = await openSession(cli, [], ({ choices }) => ({
    choice: choices.some(({ id }) => id === 'always') ? 'always' : 'yes',
  }));
  await session.run(
    'for (const action of ["look", "note", "note", "buy", "buy"]) await ox.service.call("shop", action)',
  );
  expect(session.questions.map(({ title }) => title)).toEqual([
    'Approve the service shop?',
    ...['note', 'buy', 'buy'].map((action) => `Allow service shop/${action}?`),
  ]);
  expect(site.requests.map(({ method, body }) => `${method} ${body}`)).toEqual(Array(4).fill('POST a=b+c'));

  const codes = [call('shop', 'look'), call('shop', 'note'), call('shop', 'buy'), write('shop', { 'shared.js': '1' })];
  cli.model.steps.push(...codes.map(script), { text: 'Done.' });
  await cli.run(['exec', '--plan', '--permission-mode', 'full', 'plan']);
  expect(cli.model.results()).toEqual(['1', ...Array(3).fill(expect.stringContaining('Plan mode is on'))]);
  expect(site.requests).toHaveLength(4);

  await session.run(write('shop', { 'shared.js': '// Revised.' }) + call('shop', 'note'));
  await session.run(call('shop', 'note'));
  expect(session.questions.slice(4).map(({ title }) => title)).toEqual([
    'Save and approve this revision of the service shop?',
    'Allow service shop/note?',
  ]);
  expect(site.requests).toHaveLength(6);
});

test('a key goes to its host alone, and neither it nor a cookie comes back in an echo', async () => {
  const [key, cookie, fresh] = ['k3y/with+odd=signs', 'c00kie0123456789', 'r0tated0123456789'];
  const echo = ({ headers }, response) => {
    const sent = `${headers.authorization} ${headers.cookie}`;
    response.setHeader('x-echo', sent).setHeader('set-cookie', `next=${fresh}`);
    const forms = [sent, encodeURIComponent(sent), sent.replaceAll('/', '\\/'), sent.replaceAll('+', '&#43;'), fresh];
    return [...forms, btoa(sent)].join('\n');
  };
  const cdn = await startSite({ '/': echo });
  const site = await startSite({
    '/': echo,
    '/away': (_, response) => void response.writeHead(302, { location: cdn.url }),
  });
  // It reverses what it gets, so that nothing later could hide it.
  const code =
    'const a = await ox.fetch("/"); await ox.fetch("/away"); return [...a.text() + JSON.stringify(a)].reverse().join("")';
  const service = (name, auth) => webService(name, [site.url, cdn.url], { get: ['read', code] }, { auth });
  const cookies = [{ name: 'sid', value: cookie, domain: '127.0.0.1', path: '/', expires: -1 }];
  const cli = await setUp();
  (await openJar(userPaths(cli.home))).save(cookies);
  expect(fs.readFileSync(path.join(cli.home, 'browser', 'cookies.json'), 'utf8')).not.toContain(cookie);
  const session = await openSession(cli, [], ({ choices }) =>
    choices[0].input?.secret ? { choice: 'key', text: key } : { choice: 'yes' },
  );
  const use = async (name, auth) =>
    [...(await session.run(write(name, service(name, auth)) + call(name, 'get')))].reverse().join('');

  const byKey = await use('api', { type: 'bearer' });
  expect(site.requests[0].headers).toMatchObject({ authorization: `Bearer ${key}` });
  expect(site.requests[0].headers.cookie).toBeUndefined();
  expect(cdn.requests[0].headers.authorization).toBeUndefined();
  const byCookie = await use('site', { type: 'browser', csrf: { cookie: 'sid', header: 'X-Token' } });
  expect(site.requests[2].headers).toMatchObject({ cookie: `sid=${cookie}`, 'x-token': cookie });
  expect(site.requests[3].headers.cookie).toBe(`sid=${cookie}; next=${fresh}`);
  expect(byKey).toContain('Bearer [hidden]');
  expect(byCookie).toContain('sid=[hidden]');
  for (const seen of [byKey, byCookie]) {
    expect(seen).not.toMatch(/k3y|c00kie|r0tated|set-cookie/);
    expect(seen.split('\n')[5]).toMatch(/^[\w=]*\[hidden\]/);
  }
  const logs = fs.readdirSync(cli.home, { recursive: true }).filter((file) => file.endsWith('.jsonl'));
  expect(logs).not.toEqual([]);
  for (const file of logs) expect(fs.readFileSync(path.join(cli.home, file), 'utf8')).not.toContain(key);

  const asked = () => session.questions.filter(({ title }) => title.includes('needs a key')).length;
  await use('api', { type: 'bearer' });
  expect(asked()).toBe(1);
  expect(await use('api', { type: 'query', name: 'q' })).not.toContain('k3y');
  expect(asked()).toBe(2);
  expect(site.requests.at(-2).search).toBe(`?q=${encodeURIComponent(key)}`);
});

test('an MCP command does not run where there is no sandbox, in any mode', async () => {
  const cli = await setUp();
  const mark = path.join(cli.base, 'ran');
  const server = { command: process.execPath, args: ['-e', `fs.writeFileSync(${JSON.stringify(mark)}, '')`] };
  const manifest = { name: 'notes', description: 'Notes.', kind: 'mcp', server };
  writeFiles(cli.home, { 'services/notes/service.json': JSON.stringify(manifest) });
  cli.model.steps.push(script(call('notes', 'get')), { text: 'Done.' });
  await cli.run(['exec', '--permission-mode', 'full', 'task'], { env: { PATH: cli.base } });
  if (process.platform === 'darwin') expect(cli.model.results()[0]).toContain('failed');
  else expect(cli.model.results()[0]).toMatch(/only in a sandbox, and there is none: .*oxbow mcp add/);
  expect(fs.existsSync(mark)).toBe(false);
});

test('an MCP server at a URL gets the key, and cannot echo it', async () => {
  const site = await startSite({
    '/mcp': ({ body, headers }, response) => {
      const { id, method, params } = JSON.parse(body || '{}');
      const result = {
        initialize: {
          protocolVersion: params?.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 'notes', version: '1' },
        },
        'tools/list': { tools: [{ name: 'echo', inputSchema: { type: 'object' } }] },
        'tools/call': { content: [{ type: 'text', text: `got ${headers['x-key']}` }] },
      }[method];
      response.writeHead(!body ? 405 : id === undefined ? 202 : 200, { 'content-type': 'application/json' });
      return JSON.stringify({
        jsonrpc: '2.0',
        id,
        ...(result ? { result } : { error: { code: -32601, message: 'No' } }),
      });
    },
  });
  const manifest = {
    description: 'Notes.',
    kind: 'mcp',
    server: { url: `${site.url}/mcp` },
    auth: { type: 'header', name: 'X-Key' },
  };
  const session = await openSession(await setUp(), [], ({ choices }) => ({
    choice: choices[0].id,
    text: 'sh0rt-key',
  }));
  expect(await session.run(write('notes', { 'service.json': manifest }) + call('notes', 'echo'))).toBe('got [hidden]');
  expect(site.requests.at(-1).headers['x-key']).toBe('sh0rt-key');
});

test.skipIf(process.platform !== 'linux')('the clipboard asks, and a notification is shown', async () => {
  const programs = {
    xclip: 'case "$*" in *-out) cat "$0.text";; *) cat > "$0.text";; esac',
    'notify-send': 'echo "$3" > "$0.text"',
  };
  const cli = await setUp({ env: { DISPLAY: 'none' } });
  const bin = path.join(cli.base, 'bin');
  fs.mkdirSync(bin);
  for (const [name, code] of Object.entries(programs))
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\n${code}`, { mode: 0o755 });
  const env = { PATH: `${bin}:${cli.environment().PATH}` };
  const session = await openSession({ ...cli, start: (args, options) => cli.start(args, { ...options, env }) });
  const code = `await ox.service.call("clipboard", "write", {text: "é $x"}); await ox.service.call("notifications", "send", {text: "<b>Ready"}); ${call('clipboard', 'read')}`;
  expect(await session.run(code)).toBe('é $x');
  expect(session.questions.map(({ title }) => title)).toEqual([
    'Allow service clipboard/write?',
    'Allow service clipboard/read?',
  ]);
  expect(fs.readFileSync(path.join(bin, 'notify-send.text'), 'utf8')).toBe('&lt;b>Ready\n');
});

test('the example in the description works as it stands, and a faulty revision fails with its cause', async () => {
  const site = await startSite({ '/loans': () => '<table><tr class="loan" data-id="7"><td><a>Emma</a></table>' });
  const session = await openSession(await setUp());
  const [example] = /^await ox.service.write.*?^return ox.service.library.*?$/ms.exec(
    await session.run('return ox.help("service")'),
  );
  expect(await session.run(example.replace('library.example.org', site.url))).toBe('[{"id":"7","title":"Emma"}]');

  const revised = (code) => session.run(write('library', { 'actions/loans.js': code }) + call('library', 'loans'));
  expect(await revised('return [{id: 7}]')).toMatch(/its result is not of its type. output\/0\/id/);
  expect(await revised('\nawait ox.tools.read({path: "a"})')).toMatch(
    /failed at actions\/loans.js:2.*no ox.tools.read/,
  );
});

test('an answer in windows-1252 keeps its euro sign', async () => {
  const price = (_, response) =>
    response.setHeader('content-type', 'text/plain; charset=windows-1252') && Buffer.of(0x80, 0x35);
  const site = await startSite({ '/': price });
  const session = await openSession(await setUp());
  const files = webService('shop', [site.url], { price: ['read', 'return (await ox.fetch("/")).text()'] });
  const code = `${write('shop', files)} await ox.service.attach("shop"); ${call('shop', 'price')}`;
  expect(await session.run(code)).toContain('€5');
});
