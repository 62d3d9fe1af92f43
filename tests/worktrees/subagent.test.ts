import { expect, test } from 'vitest';
import { gate } from '../support/model-server.ts';
import { until } from '../support/until.ts';
import { filesOf, project } from './support.ts';

const task = (prompt, more = { worktree: true }) => ['task', { prompt, ...more }];
const write = (path, content) => ['write', { path, content }];
const edit = (old_text, new_text) => [
  ['read', { path: 'a' }],
  ['edit', { path: 'a', old_text, new_text }],
];

/** Each conversation makes the calls that a word of its first message names, a step each, and then ends. */
function scripted(scripts) {
  const step = ({ body: { messages } }) => {
    const first = JSON.stringify(messages.find(({ role }) => role === 'user'));
    const steps = Object.entries(scripts).find(([word]) => first.includes(word))[1];
    const next = steps[messages.filter(({ role }) => role === 'assistant').length];
    return typeof next === 'function' ? next() : next ? { calls: next } : { text: 'Done.' };
  };
  return Array(30).fill(step);
}

const apart = (calls) => calls.map((call) => [call]);
const listed = async (world) => JSON.parse((await world.run(['worktree', 'list', '--json'])).stdout);

test('subagents start from their parent’s files, their work is merged, and one undo takes it back', async () => {
  const world = await project({
    files: {
      a: 'top\n1\n2\n3\nend\n',
      '.claude/agents/tidy.md': '---\ndescription: Tidies\nisolation: worktree\n---\nTidy.',
    },
    steps: scripted({
      PARENT: [[task('FIRST'), task('SECOND', { agent: 'tidy' })]],
      FIRST: apart(edit('dirty', 'first')),
      SECOND: apart([...edit('end', 'second'), write('b', 'new')]),
    }),
  });
  world.user.write({ a: 'dirty\n1\n2\n3\nend\n', loose: 'loose' });
  const before = filesOf(world.cwd);
  expect(await world.run(['exec', 'PARENT'])).toMatchObject({ code: 0, stderr: '' });
  expect(world.model.results()).toEqual(
    Array(2).fill(expect.stringContaining('Its changes are now in your workspace')),
  );
  expect(filesOf(world.cwd)).toEqual({ ...before, a: 'first\n1\n2\n3\nsecond\n', b: 'new' });
  expect(world.user.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\n');
  expect(await listed(world)).toEqual([]);
  await world.run(['undo', '--yes']);
  expect(filesOf(world.cwd)).toEqual(before);
});

test('work that conflicts, or that the parent may not write, stays in its worktree', async () => {
  const world = await project({
    files: { a: 'top\n' },
    homeFiles: { 'config.toml': '[permissions]\ndeny = ["edit: locked"]\n' },
    steps: scripted({
      PARENT: [[task('CLASH')], [task('SNEAK')]],
      CLASH: [
        ...apart(edit('top', 'theirs')),
        () => {
          world.user.write({ a: 'mine\n' });
          return { text: 'Done.' };
        },
      ],
      SNEAK: [
        async () => {
          const { name } = (await listed(world)).find((each) => each.name.startsWith('sneak'));
          world.agentIn(name).write({ locked: 'as a command could' });
          return { text: 'Done.' };
        },
      ],
    }),
  });
  expect((await world.run(['exec', 'PARENT'])).stderr).toMatch(/worktree back clash.*worktree back sneak/s);
  expect(world.model.results()).toEqual([
    expect.stringContaining('Both sides changed a'),
    expect.stringMatching(/not in your workspace.*edit: locked/),
  ]);
  expect(filesOf(world.cwd)).toEqual({ a: 'mine\n' });
  expect((await listed(world)).map(({ holds }) => holds)).toEqual(['1 changed file', '1 changed file']);
});

test.each(['SIGINT', 'SIGKILL'])('what a subagent had written can be handed back after a %s', async (signal) => {
  let isWaiting = false;
  const never = gate();
  const wait = () => {
    isWaiting = true;
    return { text: [never.closed] };
  };
  const world = await project({ steps: scripted({ PARENT: [[task('CHILD')]], CHILD: [[write('b', 'half')], wait] }) });
  const run = world.start(['exec', 'PARENT']);
  await until(() => isWaiting);
  run.child.kill(signal);
  await run.done;
  expect(filesOf(world.cwd).b).toBeUndefined();
  await world.run(['worktree', 'back']);
  expect(filesOf(world.cwd).b).toBe('half');
});
