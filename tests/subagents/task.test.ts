import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, setUp } from '../support/cli.ts';
import { startModel } from '../support/model-server.ts';
import { until } from '../support/until.ts';
import { byPrompt, meeting, resultsIn, scripted, task, textOf } from './script.ts';

const FULL = ['--permission-mode', 'full'];
const write = (file, content) => ['write', { path: file, content }];
const never = () => new Promise(() => {});

test('eight subagents run at once, each in a fresh context, and their reports keep the order of the calls', async () => {
  const jobs = [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `job-${number}`);
  const together = meeting(8);
  const { run, seen } = await scripted({
    'the secret plan': [{ calls: jobs.map((job) => task(job)) }, { text: 'All done.' }],
    ...Object.fromEntries(jobs.map((job) => [job, [together({ text: `report of ${job}` })]])),
  });
  const { code, stdout, stderr } = await run(['exec', '--json', 'the secret plan']);
  expect([code, stderr]).toEqual([0, '']);
  expect(resultsIn(seen['the secret plan'][1])).toEqual(jobs.map((job) => `report of ${job}`));
  const [first] = seen['job-1'];
  expect(first.raw).not.toContain('secret plan');
  expect(JSON.stringify(first.body.tools)).not.toMatch(/\btask\b|ask_user|plan_mode/);
  const ended = jsonLines(stdout).filter(({ type, state }) => type === 'subagent' && state === 'completed');
  expect(ended.map(({ number, title }) => `${number} ${title}`).sort()).toEqual(
    jobs.map((job, at) => `${at + 1} ${job}`),
  );
  const sessions = JSON.parse((await run(['sessions', 'list', '--json'])).stdout);
  expect(sessions).toHaveLength(1);
  expect(fs.readdirSync(sessions[0].file.replace('.jsonl', '.output/subagents'))).toHaveLength(8);
});

test('their changes take turns, and one undo takes back all of them', async () => {
  const together = meeting(3);
  const command = 'n=$(cat count); sleep 0.1; echo $((n+1)) > count';
  const child = (name) => [together({ calls: [['bash', { command }], write(name, 'new\n')] }), { text: 'Done.' }];
  const { run, cwd, seen } = await scripted(
    {
      parent: [{ calls: [task('one'), task('two'), task('three'), write('own', 'x')] }, { text: 'Done.' }],
      one: child('a'),
      two: child('b'),
      three: child('c'),
    },
    { files: { count: '0\n' } },
  );
  const events = jsonLines((await run(['exec', '--json', ...FULL, 'parent'])).stdout);
  expect(fs.readFileSync(path.join(cwd, 'count'), 'utf8')).toBe('3\n');
  expect(resultsIn(seen.parent[1])[0]).toBe('Done.\n\n[It changed a]');
  expect(events.find(({ type }) => type === 'call_end').summary).toMatch(/^#1, 2 calls, .* tokens, \+1 -0$/);
  expect(
    events
      .at(-1)
      .changes.files.map((file) => file.path)
      .sort(),
  ).toEqual(['a', 'b', 'c', 'count', 'own']);
  expect((await run(['undo', '--yes'])).code).toBe(0);
  expect(fs.readdirSync(cwd)).toEqual(['count']);
  expect(fs.readFileSync(path.join(cwd, 'count'), 'utf8')).toBe('0\n');
});

test('of two that overwrite one file, the second is told to read it again', async () => {
  const together = meeting(2);
  const child = (text) => [
    { calls: [['read', { path: 'a' }]] },
    together({ calls: [write('a', text)] }),
    { text: 'End.' },
  ];
  const { run, seen } = await scripted(
    { parent: [{ calls: [task('one'), task('two')] }, { text: 'Done.' }], one: child('1'), two: child('2') },
    { files: { a: '0' } },
  );
  await run(['exec', ...FULL, 'parent']);
  expect([seen.one[2], seen.two[2]].map((request) => resultsIn(request)[1]).sort()).toEqual([
    'Overwrote a (1 line).',
    'a has changed since you read it. Read it again first.',
  ]);
});

const guard = { hooks: { PreToolUse: [{ matcher: 'Write', hooks: [{ command: 'echo guarded >&2; exit 2' }] }] } };

test.each([
  ['plan mode', { args: [...FULL, '--plan'] }, /read-only/],
  ['a missing approval', { args: ['--permission-mode', 'ask'] }, /nobody is here/],
  ['a rule', { homeFiles: { 'config.toml': '[permissions]\ndeny = ["edit: a"]' } }, /rule "edit: a"/],
  ['a tool that is off', { homeFiles: { 'config.toml': 'disabled_tools = ["write"]' } }, /switched write off/],
  ['a hook', { args: [...FULL, '--trust'], files: { '.claude/settings.json': JSON.stringify(guard) } }, /guarded/],
  ['being explore', { agent: 'Explore' }, /read-only/],
])('%s stops a subagent’s write', async (name, { args = FULL, agent, ...options }, refusal) => {
  const calls = [['exit_plan_mode', { plan: 'x' }], task('deeper'), write('a', 'x')];
  const { run, cwd, seen } = await scripted(
    { parent: [{ calls: [task('child', { agent })] }, { text: 'Done.' }], child: [{ calls }, { text: 'No.' }] },
    options,
  );
  const { stderr } = await run(['exec', ...args, 'parent']);
  expect(resultsIn(seen.child[1])).toEqual([/no tool/, /no tool/, refusal].map((each) => expect.stringMatching(each)));
  expect(fs.existsSync(path.join(cwd, 'a'))).toBe(false);
  if (name === 'a missing approval') expect(stderr).toContain('needs approval: subagent #1: write a');
});

test('a failed subagent costs the others nothing, and a reply that breaks off starts none', async () => {
  const broken = (_request, response) => {
    const call = (index) => ({ index, id: `c${index}`, function: { name: 'task', arguments: '{"prompt":"void"}' } });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const frames = [0, 1].map(
      (at) => `data: ${JSON.stringify({ choices: [{ delta: { tool_calls: [call(at)] } }] })}\n\n`,
    );
    response.write(frames.join(''), () => response.destroy());
  };
  const { run, seen } = await scripted({
    parent: [broken, { calls: [task('bad'), task('good'), task(' ')] }, { text: 'Done.' }],
    bad: [{ status: 401 }],
    good: [{ text: 'Fine.' }],
    void: [],
  });
  expect((await run(['exec', 'parent'])).code).toBe(0);
  expect(resultsIn(seen.parent[2])).toEqual([
    expect.stringMatching(/^The subagent failed: /),
    'Fine.',
    expect.stringMatching(/prompt is empty/),
  ]);
  expect(seen.void).toEqual([]);
});

test('a server with one slot gets one subagent after the other', async () => {
  const child = [{ calls: [['glob', { pattern: '*' }]] }, { text: 'Done.' }];
  const { steps } = byPrompt({
    parent: [{ calls: [task('one'), task('two')] }, { text: 'Done.' }],
    one: child,
    two: child,
  });
  const model = await startModel(steps, {
    '/v1/models': { data: [{ id: 'test-model', owned_by: 'llamacpp' }] },
    '/props': { total_slots: 1, default_generation_settings: { n_ctx: 32_000 } },
  });
  const { run } = await setUp({ env: { BASE_URL: `${model.url}/v1` } });
  const { stdout } = await run(['exec', '--json', 'parent']);
  const whose = model.requests.map(({ body }) => /parent|one|two/.exec(textOf(body.messages[1]))[0]);
  expect(whose).toEqual(['parent', 'one', 'one', 'two', 'two', 'parent']);
  expect(jsonLines(stdout)).toContainEqual(expect.objectContaining({ number: 2, state: 'queued' }));
});

test('after a kill the session goes on with a valid request, knows what they did, and can undo it', async () => {
  const { start, run, cwd, seen } = await scripted({
    parent: [{ calls: [task('slow'), task('quick')] }, { text: 'Resumed.' }],
    slow: [{ calls: [write('a', 'x')] }, never],
    quick: [{ text: 'The quick report.' }],
  });
  const { child, output, done } = start(['exec', '--json', ...FULL, 'parent']);
  await until(() => seen.slow.length === 2 && output.stdout.includes('"state":"completed"'));
  child.kill('SIGKILL');
  await done;
  expect((await run(['exec', '-c', 'go on'])).stdout).toBe('Resumed.\n');
  const { messages } = seen.parent[1].body;
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'user']);
  expect(textOf(messages.at(-1))).toMatch(/"slow".*write a.*"quick".*The quick report/s);
  await run(['undo', '--yes']);
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('a ninth starts when any of the first eight has ended', async () => {
  const together = meeting(2);
  const jobs = Array.from({ length: 9 }, (_, at) => `job-${at}`);
  const world = await scripted({
    parent: [{ calls: jobs.map((job) => task(job)) }, { text: 'All done.' }],
    ...Object.fromEntries(jobs.map((job, at) => [job, [at % 8 === 0 ? together({ text: job }) : { text: job }]])),
  });
  expect((await world.run(['exec', 'parent'])).code).toBe(0);
  expect(resultsIn(world.seen.parent[1])).toEqual(jobs);
});
