import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, jsonLines, KEY, setUp } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { until } from '../support/until.ts';

const lastUserText = (model) => model.requests.at(-1).body.messages.findLast(({ role }) => role === 'user').content;

test.each([
  ['Chat Completions', '/v1'],
  ['Anthropic Messages', '/anthropic'],
])('reads, edits and runs the tests over %s', async (_, suffix) => {
  const world = await setUp({
    files: { 'sum.js': 'exports.sum = (a, b) => a - b;\n', 'test.js': "console.log(require('./sum').sum(2, 3))" },
    steps: [
      { thinking: 'Look first.', text: 'Reading.', calls: [['read', { path: 'sum.js' }]] },
      { calls: [['edit', { path: 'sum.js', old_text: 'a - b', new_text: 'a + b' }]] },
      { calls: [['bash', { command: 'echo "sum is $(node test.js)"' }]] },
      { text: 'Fixed.' },
    ],
  });
  const result = await world.run(['exec', '--permission-mode', 'full', 'fix sum'], {
    env: { BASE_URL: world.model.url + suffix },
  });
  expect(result).toMatchObject({ code: 0, stdout: 'Fixed.\n', stderr: '' });
  expect(readTree(world.cwd)['sum.js']).toBe('exports.sum = (a, b) => a + b;\n');
  expect(world.model.requests.at(-1).raw).toContain('sum is 5');
});

test('the task comes from an argument, from stdin, or from both', async () => {
  const { run, model } = await setUp({ steps: Array(4).fill({ text: 'ok' }) });
  await run(['-p', 'one', 'two']);
  expect(lastUserText(model)).toMatch(/\none two$/);
  await run(['exec', '-'], { stdin: '\ufefffrom stdin\n' });
  expect(lastUserText(model)).toMatch(/\nfrom stdin$/);
  await run(['exec'], { stdin: 'bare' });
  expect(lastUserText(model)).toMatch(/\nbare$/);
  await run(['exec', 'explain'], { stdin: 'a log' });
  expect(lastUserText(model)).toMatch(/\nexplain\n\na log$/);
});

test('a task with a silent open pipe on stdin starts anyway, and says so', async () => {
  const { run } = await setUp({ steps: [{ text: 'ok' }] });
  const result = await run(['exec', 'task'], { stdin: null });
  expect(result).toMatchObject({ code: 0, stdout: 'ok\n' });
  expect(result.stderr).toContain('Add - to wait');
});

test('a large answer is flushed whole into a slow pipe', async () => {
  const answer = 'a line of the answer\n'.repeat(100_000);
  const { start } = await setUp({ steps: [{ text: answer }] });
  const { child, done } = start(['exec', 'task']);
  child.stdout.pause();
  child.stdout.once('readable', () => setTimeout(() => child.stdout.resume(), 100));
  const { code, stdout } = await done;
  expect(code).toBe(0);
  expect(stdout === answer).toBe(true);
});

test('a reader that closes the pipe causes no stack trace', async () => {
  const { start } = await setUp({ steps: [{ text: 'line\n'.repeat(100_000) }] });
  const { child, done } = start(['exec', 'task']);
  child.stdout.destroy();
  expect((await done).stderr).toBe('');
});

test('--json streams one event a line', async () => {
  const { run } = await setUp({
    files: { 'a.txt': 'A' },
    steps: [{ calls: [['read', { path: 'a.txt' }]] }, { text: 'Done' }],
  });
  const events = jsonLines((await run(['exec', '--json', 'task'])).stdout);
  const types = events.map(({ type }) => type).filter((type) => !['status', 'calling'].includes(type));
  expect(types.join(' ')).toBe('opened turn_start user step_end call_start call_end text step_end turn_end');
  expect(events.at(-1)).toEqual({ type: 'turn_end', outcome: 'completed', answer: 'Done' });
});

test('what would ask is denied, named on stderr with the flag, and told to the model', async () => {
  const calls = [
    ['write', { path: 'new.txt', content: 'x' }],
    ['bash', { command: 'touch other.txt' }],
  ];
  const { run, cwd, model } = await setUp({ steps: [{ calls }, { text: 'I could not.' }] });
  const { code, stderr } = await run(['exec', '--permission-mode', 'ask', 'task']);
  expect(code).toBe(0);
  expect(stderr).toMatch(/write new\.txt \(.*--permission-mode full/);
  expect(stderr).toContain(`bash touch other.txt (permissions.allow = ["run: touch other.txt"] or --permission-mode`);
  expect(model.results()).toEqual([
    expect.stringContaining('needs approval'),
    expect.stringContaining('needs approval'),
  ]);
  expect(readTree(cwd)).toEqual({});
});

test.each([
  [['exec'], 'no task'],
  [['exec', '--nope', 'x'], "unknown option '--nope'"],
  [['exec', '--permission-mode', 'yolo', 'x'], 'read-only, ask, auto, full'],
  [['exec', '-C', 'nowhere', 'x'], 'no folder'],
  [['exec', '-c', 'x'], 'no session to continue'],
  [['exec', '-r', 'abc', 'x'], 'no session "abc"'],
  [[], 'needs a terminal'],
  [['sesions', 'list'], 'Did you mean oxbow sessions?'],
  [['mpc', 'list'], 'Did you mean oxbow mcp?'],
  [['resume'], 'Did you mean oxbow -r?'],
  [['exec', '--yolo', 'x'], 'In Oxbow that is --permission-mode full.'],
  [['--permission-mode', 'plan'], 'In Oxbow that is --plan.'],
  [['sessions', 'import', '.'], 'is a folder'],
])('wrong usage %j exits with 2', async (args, message) => {
  const { run } = await setUp();
  const { code, stdout, stderr } = await run(args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('with no model it names the ways to get one', async () => {
  const { run } = await setUp({ env: { API_KEY: undefined, BASE_URL: undefined, MODEL: undefined } });
  const { code, stderr } = await run(['exec', 'task']);
  expect(code).toBe(2);
  expect(stderr).toContain('-m local');
});

test('a failed turn exits with 1, and its message holds no key', async () => {
  const { run } = await setUp({ steps: [{ status: 401, body: { error: { message: `Bad key ${KEY}` } } }] });
  const { code, stdout, stderr } = await run(['exec', 'task']);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toContain('Bad key');
  expect(stderr).not.toContain(KEY);
});

test('SIGINT exits with 130', async () => {
  const { start } = await setUp({ steps: [{ text: ['Start', gate().closed] }] });
  const { child, output, done } = start(['exec', '--json', 'task']);
  await until(() => output.stdout.includes('"Start"'));
  child.kill('SIGINT');
  const { code, stdout } = await done;
  expect(code).toBe(130);
  expect(jsonLines(stdout).at(-1)).toMatchObject({ type: 'turn_end', outcome: 'cancelled' });
});

test('OXBOW_LOG=debug writes a log without secrets, and the error names it', async () => {
  const { run } = await setUp({ steps: [{ status: 401, body: { error: { message: `Bad key ${KEY}` } } }] });
  const { stderr } = await run(['exec', 'task'], { env: { OXBOW_LOG: 'debug' } });
  const log = fs.readFileSync(/^Log: (.*)$/m.exec(stderr)[1], 'utf8');
  expect(log).toContain('request {"model":"test-model"');
  expect(log).not.toContain(KEY);
});

test('a crash gives one line and a log that has the stack but no secret', async () => {
  const { start, base, model } = await setUp({ steps: [{ text: [gate().closed] }] });
  const bomb = path.join(base, 'bomb.cjs');
  fs.writeFileSync(bomb, "process.on('SIGUSR2', () => { throw new TypeError('boom ' + process.env.API_KEY); });");
  const { child, done } = start(['exec', 'task'], { env: { NODE_OPTIONS: `--require ${bomb}` } });
  await until(() => model.requests.length);
  child.kill('SIGUSR2');
  const { code, stderr } = await done;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^oxbow: Oxbow hit a bug: boom \[redacted\]\nLog: .*\n$/);
  const log = fs.readFileSync(/^Log: (.*)$/m.exec(stderr)[1], 'utf8');
  expect(log).toContain('bomb.cjs');
  expect(log).not.toContain(KEY);
});

test('an old Node gets a plain message before anything loads', () => {
  const script = `Object.defineProperty(process.versions, 'node', { value: '18.20.0' }); require(${JSON.stringify(BIN)})`;
  expect(() => execFileSync(process.execPath, ['-e', script], { stdio: 'pipe' })).toThrow(/needs Node 20\.19 or later/);
});

test('a damaged code cache changes nothing', async () => {
  const { run, home } = await setUp({ steps: [{ text: 'one' }, { text: 'two' }] });
  await run(['exec', 'task']);
  const caches = Object.keys(readTree(path.join(home, 'cache', 'code'))).filter((name) => name.endsWith('.js'));
  expect(caches.length).toBeGreaterThan(3);
  for (const name of caches) fs.truncateSync(path.join(home, 'cache', 'code', name), 200);
  expect(await run(['exec', 'task'])).toMatchObject({ code: 0, stdout: 'two\n' });
});

test('with --plan the plan is printed, and what was refused is named', async () => {
  const calls = [
    ['bash', { command: 'touch x' }],
    ['exit_plan_mode', { plan: '1. Do it' }],
  ];
  const { run } = await setUp({ steps: [{ calls }, { text: 'See above.' }] });
  expect(await run(['exec', '--plan', 'task'])).toMatchObject({
    stdout: '1. Do it\n\nSee above.\n',
    stderr: expect.stringContaining('oxbow: refused in plan mode: bash touch x\n'),
  });
});

test('a file that cannot be written is named in plain words', async () => {
  const { run } = await setUp({ steps: [{ text: 'ok' }] });
  await run(['exec', 'task']);
  const { stderr } = await run(['sessions', 'export', '-o', 'no/such.json']);
  expect(stderr).toBe('oxbow: Cannot use no/such.json: no such file or directory.\n');
});

test('edits apply unasked by default, except in the home folder', async () => {
  const write = { calls: [['write', { path: 'new.txt', content: 'x' }]] };
  const { run, cwd, model } = await setUp({ steps: [write, { text: 'One.' }, write, { text: 'Two.' }] });
  await run(['exec', 'task'], { env: { HOME: cwd } });
  expect([readTree(cwd), model.results()]).toEqual([{}, [expect.stringContaining('needs approval')]]);
  await run(['exec', 'task']);
  expect(readTree(cwd)).toEqual({ 'new.txt': 'x' });
});
