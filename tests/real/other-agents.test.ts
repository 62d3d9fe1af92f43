// Real ACP agents, with no network but a bridge to a scripted model, and the SDK's example agent.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { userPaths } from '../../src/system/paths.ts';
import { callsIn, isRunning } from '../other-agents/support.ts';
import { jsonLines, setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { until } from '../support/until.ts';
import { needBubblewrap } from './support/sandbox.ts';

await needBubblewrap();

const NODE = `node-linux-${process.arch}`;
// Later versions of the SDK ship no examples, and both adapters need Node 22.
const VERSIONS = { 'claude-agent-acp': '0.117.1', 'codex-acp': '2.14.1', sdk: '1.9.0', [NODE]: '22' };
const OFFLINE = fileURLToPath(new URL('./support/offline.mjs', import.meta.url));
const SIGNALS = ['SIGINT', 'SIGKILL'];
const PORT = '8123';
const URL_INSIDE = `http://127.0.0.1:${PORT}`;

function installed(name, file = 'dist/index.js') {
  const folder = path.join(userPaths().cache, 'test-real', 'acp', `${path.basename(name)}-${VERSIONS[name]}`);
  const marker = path.join(folder, 'installed');
  const full = name === NODE ? name : `@agentclientprotocol/${name}`;
  if (!fs.existsSync(marker)) {
    fs.mkdirSync(folder, { recursive: true });
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', `${full}@${VERSIONS[name]}`], {
      stdio: 'pipe',
    });
    fs.writeFileSync(marker, '');
  }
  return path.join(folder, 'node_modules', full, file);
}

/** Requests with tools take `replies`. The others, such as for a title, get a word. */
async function withReal(name, script, env = {}) {
  const world = await setUp({ files: { 'a.txt': 'one\nold\n' } });
  const socket = path.join(world.base, 'model.sock');
  const bridge = net.createServer((connection) => world.model.server.emit('connection', connection)).listen(socket);
  onTestFinished(() => void bridge.close());
  const [replies, bodies] = [[], []];
  const step = ({ body, raw }) => {
    world.model.steps.push(step);
    if (!body.tools?.length) return { text: 'Title' };
    bodies.push(raw);
    const reply = replies.shift() ?? { text: 'Done.' };
    return typeof reply === 'function' ? reply(raw) : reply;
  };
  world.model.steps.push(step);
  const node = installed(NODE, 'bin/node');
  const args = ['--unshare-net', '--dev-bind', '/', '/', node, OFFLINE, socket, PORT, node, script];
  const variables = Object.entries(env).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  writeFiles(world.home, {
    'config.toml': `[agents.${name}]\ncommand = "bwrap"\nargs = ${JSON.stringify(args)}\nenv = { ${variables.join(', ')} }`,
  });
  const flags = ['exec', '--json', '-m', name];
  async function exec(...more) {
    const result = await world.run([...flags, ...more]);
    const calls = callsIn(result).map(({ name, subject, outcome }) => `${name} ${subject}: ${outcome}`);
    return { ...result, calls, reports: callsIn(result), end: jsonLines(result.stdout).at(-1) };
  }
  const content = () => fs.readFileSync(path.join(world.cwd, 'a.txt'), 'utf8');
  /** Ends Oxbow with `signal` while the agent runs a command, which `call` makes. */
  async function endDuringCommand(call, signal) {
    const pidFile = path.join(world.cwd, 'pid');
    writeFiles(world.cwd, { pid: '' });
    replies.splice(0, 9, call('echo $$ > pid; exec sleep 120'));
    const { child, done } = world.start([...flags, '--permission-mode', 'full', 'Wait']);
    const pid = await until(() => Number(fs.readFileSync(pidFile, 'utf8')));
    expect(isRunning(pid)).toBe(true);
    child.kill(signal);
    expect((await done).code).toBe(signal === 'SIGINT' ? 130 : null);
    await until(
      () => !isRunning(pid),
      () => `the command to end after ${signal}`,
    );
  }
  return { ...world, replies, bodies, exec, content, endDuringCommand };
}

test('the SDK’s example agent', async () => {
  const world = await withReal('example', installed('sdk', 'dist/examples/agent.js'));
  const refused = await world.exec('Hello');
  expect(refused.calls).toEqual([expect.stringMatching(/^read .*: ok/), expect.stringMatching(/^edit .*: denied/)]);
  expect(refused.end.answer).toContain('skip');
  expect((await world.exec('--permission-mode', 'full', 'Hello')).end.answer).toContain('successfully');
});

test('Claude Code', async () => {
  const env = {
    ANTHROPIC_BASE_URL: URL_INSIDE,
    ANTHROPIC_API_KEY: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const world = await withReal('claude-code', installed('claude-agent-acp'), env);
  const file_path = path.join(world.cwd, 'a.txt');
  const change = { calls: [['Edit', { file_path, old_string: 'old', new_string: 'new' }]] };
  world.replies.push({ thinking: 'Hm.', text: 'Reading.', calls: [['Read', { file_path }]] }, change, {
    calls: [['Bash', { command: 'touch b.txt' }]],
  });
  const first = await world.exec('Change old to new');
  expect(first.calls, first.stderr).toEqual(['read a.txt: ok', 'edit a.txt: ok', 'bash touch b.txt: denied']);
  expect(first.reports[1].display).toMatchObject({ kind: 'diff', added: 1, removed: 1 });
  expect(first.end).toMatchObject({ outcome: 'completed', answer: 'Done.', changes: { count: 1 } });
  await world.run(['undo', '--yes']);
  expect(world.content()).toBe('one\nold\n');

  const writePlan = (raw) => ({
    calls: [['Write', { file_path: /\/[\w./-]+\/plans\/[\w-]+\.md/.exec(raw)[0], content: 'The plan.' }]],
  });
  world.replies.push({ calls: [['Read', { file_path }]] }, change, writePlan, { calls: [['ExitPlanMode', {}]] });
  const planned = await world.exec('-c', '--plan', 'Plan it');
  expect(planned.reports.at(-1), planned.stderr).toMatchObject({
    name: 'exit_plan_mode',
    display: { text: 'The plan.' },
  });
  expect(planned.end.outcome).toBe('completed');
  expect(world.content()).toBe('one\nold\n');
  expect(world.bodies.at(-1)).toContain('Change old to new');
  expect(world.bodies.at(-1)).not.toContain('earlier-conversation');

  for (const signal of SIGNALS) await world.endDuringCommand((command) => ({ calls: [['Bash', { command }]] }), signal);
});

test('Codex', async () => {
  const provider = { name: 'scripted', base_url: `${URL_INSIDE}/v1`, wire_api: 'responses' };
  const world = await withReal('codex', installed('codex-acp'));
  const table = Object.entries(provider).map(([key, value]) => `${key} = "${value}"`);
  writeFiles(world.base, {
    'user/.codex/config.toml': `model = "scripted"\nmodel_provider = "scripted"\n[model_providers.scripted]\n${table.join('\n')}`,
  });
  const escalated = (cmd) => ({
    calls: [['exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'To write.' }]],
  });
  world.replies.push(escalated('echo more >> a.txt'));
  const refused = await world.exec('Add a line');
  expect(refused.calls, refused.stderr).toEqual([expect.stringMatching(/^bash .*echo more.*: denied/)]);
  expect(world.content()).toBe('one\nold\n');

  const patch = "apply_patch <<'END'\n*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** End Patch\nEND";
  world.replies.splice(0, 9, { calls: [['exec_command', { cmd: patch }]] }, escalated('echo more | tee -a a.txt'));
  const allowed = await world.exec('-c', '--permission-mode', 'full', 'Try again');
  expect(allowed.calls, allowed.stderr).toEqual(['edit a.txt: ok', expect.stringMatching(/^bash .*: ok/)]);
  expect(allowed.reports[1].text).toContain('more');
  expect(world.content()).toBe('one\nnew\nmore\n');
  expect(world.bodies.at(-1)).toContain('Add a line');
  expect(world.bodies.at(-1)).not.toContain('earlier-conversation');
  await world.run(['undo', '--yes']);
  expect(world.content()).toBe('one\nold\n');
  for (const signal of SIGNALS) await world.endDuringCommand(escalated, signal);
});

test.each([
  ['claude-code', 'claude-agent-acp'],
  ['codex', 'codex-acp'],
])('%s without a sign-in', async (name, adapter) => {
  const { code, stderr } = await (await withReal(name, installed(adapter))).exec('Hello');
  expect(stderr).toMatch(/needs you to sign in\. Run `.* login`/);
  expect(code).toBe(1);
});
