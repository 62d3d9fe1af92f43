// The official conformance suite's client scenarios, against the built CLI. The suite starts a stand-in, which hands
// the scenario's address over and waits while the test uses Oxbow as a user would.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { browser, DONE, FULL, own } from '../mcp/support.ts';
import { setUp } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';
import { KEYS, repl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { mcpPackage } from './support/mcp.ts';

const FILES = {
  'stand-in.mjs': `
    import fs from 'node:fs';
    fs.writeFileSync('draft', JSON.stringify({ url: process.argv[2], ...JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}') }));
    fs.renameSync('draft', 'scenario');
    setInterval(() => fs.existsSync('done') && process.exit(), 20);`,
  // The suite imports a function of Node 22 that these scenarios never call.
  'suite.mjs': `
    import fs from 'node:fs';
    const source = fs.readFileSync(process.env.SUITE, 'utf8').replace(/globSync as (\\w+)/, 'readdirSync as $1');
    const copy = process.env.SUITE.replace(/js$/, 'node20.js');
    fs.writeFileSync(copy, source);
    await import(copy);`,
};

async function conform(scenario, use) {
  const cwd = tempFolder(FILES);
  const env = { PATH: process.env.PATH, HOME: cwd, NO_COLOR: '1', SUITE: mcpPackage('conformance') };
  const args = ['suite.mjs', 'client', '--scenario', scenario, '--timeout', '90000', '--command', 'node stand-in.mjs'];
  const verdict = new Promise((resolve) =>
    execFile(process.execPath, args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ error, output: stdout + stderr }),
    ),
  );
  await until(() => fs.existsSync(path.join(cwd, 'scenario')));
  try {
    await use(JSON.parse(fs.readFileSync(path.join(cwd, 'scenario'), 'utf8')));
  } finally {
    fs.writeFileSync(path.join(cwd, 'done'), '');
    await verdict;
  }
  const { error, output } = await verdict;
  expect(output).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  expect(error).toBeNull();
}

test.each([
  ['initialize', ['tool', { name: 'it' }], /./],
  ['tools_call', ['mcp_it_add_numbers', { a: 2, b: 3 }], /5/],
  ['sse-retry', ['mcp_it_test_reconnection', {}], /success/i],
])('%s', (scenario, call, result) =>
  conform(scenario, async ({ url }) => {
    const { run, model } = await setUp({ steps: [{ calls: [call] }, DONE], homeFiles: own({ it: { url } }) });
    await run(['exec', ...FULL, 'task']);
    expect(model.results()[0]).toMatch(result);
  }),
);

test('elicitation-sep1034-client-defaults', () =>
  conform('elicitation-sep1034-client-defaults', async ({ url }) => {
    const steps = [{ calls: [['mcp_it_test_client_elicitation_defaults', {}]] }, DONE];
    const { tty } = await repl({ args: FULL, steps, homeFiles: own({ it: { url } }) });
    tty.send('task');
    await tty.asked('The MCP server it asks');
    tty.type(KEYS.enter);
    await tty.waitFor('Done.');
    process.kill(tty.pid);
  }));

/** Signs in whenever a call says that it must. Gives what the last sign-in and the last call said. */
async function signInAndCall({ url, client_id, client_secret }, { oauth = {}, maxTries = 2 } = {}) {
  const { run, model } = await setUp({ env: { BROWSER: browser(), MCP_CLIENT_SECRET: client_secret } });
  if (client_id) await run(['mcp', 'add', 'it', url, '--client-id', client_id, '--client-secret']);
  else await run(['mcp', 'add-json', 'it', JSON.stringify({ url, oauth })]);
  for (let tries = 1; ; tries++) {
    const { stdout, stderr } = await run(['mcp', 'login', 'it']);
    model.steps.push({ calls: [['mcp_it_test-tool', {}]] }, DONE);
    await run(['exec', ...FULL, 'task']);
    const [result] = model.results();
    if (tries === maxTries || !result.includes('mcp login')) return { login: stdout + stderr, result };
  }
}

test.each([
  'metadata-default',
  'metadata-var1',
  'metadata-var2',
  'metadata-var3',
  'basic-cimd',
  'scope-from-www-authenticate',
  'scope-from-scopes-supported',
  'scope-omitted-when-undefined',
  'scope-step-up',
  'token-endpoint-auth-basic',
  'token-endpoint-auth-post',
  'token-endpoint-auth-none',
  'pre-registration',
  '2025-03-26-oauth-metadata-backcompat',
  '2025-03-26-oauth-endpoint-fallback',
  'offline-access-scope',
  'offline-access-not-supported',
])('auth/%s', (scenario) =>
  conform(`auth/${scenario}`, async (given) => {
    // Only a name: nothing fetches it.
    const oauth =
      scenario === 'basic-cimd' ? { clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' } : {};
    expect(await signInAndCall(given, { oauth })).toMatchObject({ result: 'test' });
  }),
);

test.each([
  ['scope-retry-limit', /more rights/],
  ['resource-mismatch', /does not match/],
])('auth/%s', (scenario, refusal) =>
  conform(`auth/${scenario}`, async (given) =>
    expect((await signInAndCall(given, { maxTries: 1 })).login).toMatch(refusal),
  ),
);
