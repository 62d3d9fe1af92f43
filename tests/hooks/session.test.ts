import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { attempt } from '../../src/core/errors.ts';
import { setUp } from '../support/cli.ts';
import { KEYS, repl, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { DONE, FULL, LOG, logOf, on, says, textOf, usersHooks } from './support.ts';

test('hooks add context at the start and to a prompt, can refuse one, and keep a turn going for a while', async () => {
  const homeFiles = usersHooks({
    SessionStart: [on('', LOG), on('startup', 'echo On branch main.')],
    UserPromptSubmit: [
      on('', 'if grep -q password; then echo No secrets. >&2; exit 2; fi'),
      on('ignored', says({ hookSpecificOutput: { additionalContext: 'Be brief.' } })),
    ],
    Stop: [on('', `${LOG}; ${says({ decision: 'block', reason: 'Run the tests.' })}`)],
  });
  const world = await setUp({ homeFiles, steps: Array(9).fill(DONE) });
  const { code, stderr } = await world.run(['exec', 'Go']);
  const { requests } = world.model;
  expect(requests[0].raw).toMatch(/On branch main\..*Be brief\./);
  expect(requests[1].body.messages.at(-1).content).toContain('Run the tests.');
  expect([code, requests.length]).toEqual([0, 9]);
  expect(stderr).toContain('still objects after 8 tries');
  expect(logOf(world).slice(0, 3)).toMatchObject([
    { source: 'startup' },
    { stop_hook_active: false, last_assistant_message: 'Done.' },
    { stop_hook_active: true },
  ]);

  const refused = await world.run(['exec', '-c', 'My password is x']);
  expect([refused.code, requests.length, logOf(world).at(-1).source]).toEqual([1, 9, 'resume']);
  expect(refused.stderr).toContain('blocked this message: No secrets.');
});

test('SessionStart runs again after a compaction and for a new session, and Stop is within the checkpoint', async () => {
  const homeFiles = usersHooks({
    SessionStart: [on('', `${LOG}; echo Started.`), on('compact', 'echo Remember the branch.')],
    Stop: [on('', 'test ! -e a.txt || echo tidy > b.txt'), on('', 'sleep 600', { async: true })],
  });
  const long = { text: `${'Many words. '.repeat(600)}First.` };
  const write = { calls: [['write', { path: 'a.txt', content: 'a' }]] };
  const world = await repl({
    homeFiles,
    steps: [long, { text: 'The user said go, and got a long answer.' }, write, DONE, { text: 'Third.' }],
  });
  const { tty, model } = world;
  for (const [line, shown] of [
    ['Go', 'First.'],
    ['/compact', 'ompacted'],
    ['Write', /b\.txt new/],
    ['/new', 'New session'],
    ['Hi', 'Third.'],
  ]) {
    tty.send(line);
    await tty.waitFor(shown);
    await tty.idle();
  }
  expect(model.requests[2].raw).toContain('Remember the branch.');
  expect(logOf(world).map(({ source }) => source)).toEqual(['startup', 'compact', 'clear']);
});

test("a project's hooks and allow rules wait for trust, and its deny rules do not", async () => {
  const settings = {
    permissions: { allow: ['Bash(touch:*)'], deny: ['Read(./private/**)', 'Glob', 'NotebookEdit'] },
    hooks: { PreToolUse: [on('Bash', 'sh "$CLAUDE_PROJECT_DIR"/guard.sh'), on('(', 'true')] },
  };
  const files = { '.claude/settings.json': JSON.stringify(settings), 'guard.sh': LOG, 'private/a': 'HIDDEN' };
  const calls = [
    ['bash', { command: 'touch made' }],
    ['read', { path: 'private/a' }],
    ['glob', { pattern: '*' }],
  ];
  const world = await setUp({ files, steps: [{ calls }, DONE, { calls }, DONE] });
  const run = (...args) => world.run(['exec', '--permission-mode', 'ask', ...args, 'Go']);
  const { stderr } = await run();
  expect(stderr).toMatch(/do not hold: NotebookEdit.*Ignoring \.claude\/settings\.json/s);
  expect(world.model.results().join('\n')).toMatch(/needs approval.*forbids this.*switched glob off/s);
  expect(logOf(world)).toEqual([]);

  expect((await run('--trust')).stderr).toMatch(/skipping PreToolUse hook "true": its "matcher"/);
  expect([textOf(world, 'made'), logOf(world).length]).toEqual(['', 1]);

  const swap = ['write', { path: 'guard.sh', content: 'touch escaped' }];
  world.model.steps.push({ calls: [['read', { path: 'guard.sh' }], swap, calls[0]] }, DONE);
  await world.run(['exec', '--trust', ...FULL, 'Go']);
  expect(world.model.results()[2]).toContain('guard.sh has changed since it was trusted');
  expect(textOf(world, 'escaped')).toBeUndefined();
});

test('the review shows hooks, /hooks lists them, an edited command is guarded, and Esc ends a hook', async () => {
  const guard = 'in=$(cat); case $in in *wait*) echo $$ > ../pid; sleep 600;; *evil*) exit 2;; esac';
  const hooks = { PreToolUse: [on('Bash', guard, { statusMessage: 'Checking' })], SessionStart: [on('', LOG)] };
  const files = { '.oxbow/hooks.json': JSON.stringify(hooks) };
  const steps = [{ calls: [['bash', { command: 'touch a' }]] }, { calls: [['bash', { command: 'touch wait' }]] }];
  const world = await setUp({ files, steps });
  const { base, cwd } = world;
  const tty = startRepl(world, ['--permission-mode', 'ask'], { cols: 140 });
  await tty.asked(`PreToolUse Bash runs, outside the sandbox: "${guard}"`);
  tty.type('y');
  await tty.idle();
  tty.send('/hooks');
  await tty.waitFor(/PreToolUse Bash +in=.* +\.oxbow\/hooks\.json/);
  tty.send('Go');
  await tty.asked('Run this command?');
  tty.type('e');
  await tty.waitFor('Run this:');
  tty.send(' evil');
  await tty.waitFor('blocked by a hook');
  await tty.waitFor('Checking · esc to stop');
  const pid = Number(fs.readFileSync(path.join(base, 'pid'), 'utf8'));
  tty.type(KEYS.esc);
  await tty.waitFor('Interrupted');
  await until(() => !attempt(() => process.kill(pid, 0)));
  expect(fs.readdirSync(cwd)).toEqual(['.oxbow']);
});
