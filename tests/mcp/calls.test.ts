import fs from 'node:fs';
import { getEncoding } from 'js-tiktoken';
import { expect, test } from 'vitest';
import { jsonLines, KEY, setUp } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { until } from '../support/until.ts';
import { PNG } from './scripted.mjs';
import { DONE, FULL, isAlive, own, program, recording, SCRIPT, serversFile } from './support.ts';

const SAVE = ['mcp_kit_save_file', { path: 'a.txt', text: 'new' }];
const ECHO = ['mcp_kit_echo', { text: 'hi' }];
const outcomes = ({ stdout }) => jsonLines(stdout).flatMap(({ type, outcome }) => (type === 'call_end' ? outcome : []));

test('a tool answers to its names, and its server gets typed arguments and none of our keys', async () => {
  const calls = [
    ['mcp__kit__echo', { Text: 1, count: '2', note: null }],
    ['tool', { name: 'mcp_kit_variable', args: { name: 'API_KEY' } }],
    ['mcp_kit_variable', { name: 'PLACE' }],
    ['mcp_kit_save_file', { path: 'a.txt', text: '', append: true }],
    ['tool', { name: 'mcp_kit_crash' }],
    ['mcp_kit_resources_read', {}],
    ['mcp_kit_resources_read', { uri: 'note://one' }],
    ['mcp_kit_picture', {}],
  ];
  const homeFiles = own({ kit: program({ PLACE: `\${HERE}/\${THERE:-there}` }) }, '[models.test-model]\nvision = true');
  const { run, model } = await setUp({ steps: [{ calls }, DONE], homeFiles, env: { HERE: 'here' } });
  await run(['exec', ...FULL, 'task']);
  expect(model.results()).toEqual([
    'echo {"text":"1","count":2,"note":null}',
    'API_KEY=undefined',
    'PLACE=here/there',
    expect.stringContaining('there is no append'),
    expect.stringMatching(/^mcp_kit_crash: .*args: /),
    'note://one: The first note',
    '[Resource note://one]\nBuy milk.',
    expect.stringContaining('[Image 1]'),
  ]);
  expect(model.requests[1].raw).toContain(`data:image/png;base64,${PNG}`);
  expect(model.requests[1].raw).not.toContain(KEY);
});

test('calls ask unless a rule allows them, the modes hold, and undo takes a change back', async () => {
  const steps = Array.from({ length: 3 }, () => [{ calls: [SAVE, ECHO] }, DONE]).flat();
  const { run, cwd, home } = await setUp({ files: { 'a.txt': 'old' }, steps, homeFiles: own({ kit: program() }) });
  const asked = await run(['exec', '--json', 'task']);
  expect(outcomes(asked)).toEqual(['denied', 'denied']);
  expect(asked.stderr).toContain('["mcp: kit/save.file"]');

  fs.writeFileSync(`${home}/config.toml`, '[permissions]\nallow = ["mcp: kit"]');
  expect(outcomes(await run(['exec', '--json', '--plan', ...FULL, 'task']))).toEqual(['denied', 'ok']);
  fs.appendFileSync(`${home}/config.toml`, '\ndeny = ["mcp: Kit/ec*"]');
  expect(outcomes(await run(['exec', '--json', 'task']))).toEqual(['ok', 'denied']);
  expect(readTree(cwd)).toEqual({ 'a.txt': 'new' });
  await run(['undo', '--yes']);
  expect(readTree(cwd)).toEqual({ 'a.txt': 'old' });
});

test('a project’s servers wait for trust, and exec starts only the one that the model reaches for', async () => {
  const [used, unused] = [recording(), recording()];
  const wrapped = {
    command: 'sh',
    args: ['-c', `"${process.execPath}" "${SCRIPT}"; true`],
    env: { RECORD: used.file },
  };
  const files = { '.mcp.json': serversFile({ kit: wrapped, slow: program({ MUTE: '1', RECORD: unused.file }) }) };
  const { run, model } = await setUp({ files, steps: [{ calls: [ECHO] }, DONE, { calls: [ECHO] }, DONE] });
  expect((await run(['exec', ...FULL, 'task'])).stderr).toContain('Ignoring .mcp.json');
  expect(used.read()).toEqual([]);
  await run(['exec', '--trust', ...FULL, 'task']);
  expect(model.results()).toEqual(['echo {"text":"hi"}']);
  expect(unused.read()).toEqual([]);
  await until(() => !isAlive(used.read()[0].pid));
});

test('200 tools stay out of the prompt, and are found by server and by keywords', async () => {
  const calls = ['kit', 'closing issues', 'mcp_kit_exprt_invoice'].map((name) => ['tool', { name }]);
  const { run, model, home } = await setUp({ steps: [DONE, { calls }, DONE, DONE] });
  await run(['exec', 'task']);
  fs.writeFileSync(`${home}/mcp.json`, serversFile({ kit: program({ MANY: '200' }) }));
  await run(['exec', 'task']);
  const [listing, found, mistyped] = model.results();
  expect(listing).toMatch(/^210 tools found.*mcp_kit_import_team_draft.*Mind the gap/s);
  expect(found.split('\n')[1]).toMatch(/^mcp_kit_close_issue: .*"title"/);
  expect(found).not.toMatch(/maxLength|pattern/);
  expect(mistyped).toContain('mcp_kit_export_invoice');

  // A prompt starts the server first, so the model is also told the names of its tools.
  await run(['exec', '/mcp__kit__greet "Ada L" with a bow']);
  const { raw, body } = model.requests[3];
  expect(raw).toMatch(/Greet Ada L, with a bow\..*Tools mcp_kit_\*: echo, save_file/);
  const tokens = ({ tools, messages }) => getEncoding('o200k_base').encode(JSON.stringify([tools, messages])).length;
  body.messages = body.messages.filter(({ content }) => !content.includes('Greet Ada') || content.includes('Tools'));
  expect(tokens(body) - tokens(model.requests[0].body)).toBeLessThanOrEqual(300);
});

test('a server that dies, floods or hangs costs one call, and one bad tool costs only itself', async () => {
  const record = recording();
  const EXTRA = JSON.stringify([{ name: 'bad', inputSchema: { type: 'string' } }, { name: 'bare' }]);
  const servers = {
    kit: program({ EXTRA }),
    lazy: program({ RECORD: record.file }, { timeout: 1000 }),
    gone: { command: 'no-such-program' },
    keyless: program({ TOKEN: `\${NOT_SET}` }),
  };
  const names = ['kit_crash', 'kit_flood', 'kit_grow', 'kit_grown', 'kit_bare', 'lazy_hang', 'gone_x', 'keyless_x'];
  const steps = [{ calls: names.map((name) => [`mcp_${name}`, {}]) }, DONE];
  const { run, model } = await setUp({ steps, homeFiles: own(servers) });
  const { code, stderr } = await run(['exec', ...FULL, 'task']);
  expect(model.results()).toEqual([
    'MCP server kit: it exited with code 3. It printed: Error: out of cheese',
    expect.stringContaining('it sent over 30000 lines'),
    'Grew.',
    'grown {}',
    'bare {}',
    expect.stringContaining('no answer in 1s'),
    expect.stringContaining('there is no program no-such-program'),
    expect.stringContaining('it needs NOT_SET'),
  ]);
  expect(stderr.match(/The tool bad is left out/g)).toHaveLength(1);
  expect(record.read().at(-1).method).toBe('notifications/cancelled');
  expect(code).toBe(0);
});
