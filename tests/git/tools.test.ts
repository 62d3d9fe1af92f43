import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { GIT_ENV, repository } from '../support/repository.ts';

test('git_status and git_diff work in plan mode, and leave secrets files out', async () => {
  const calls = [
    ['git_status', {}],
    ['git_diff', {}],
    ['git_diff', { staged: true }],
    ['git_diff', { base: 'HEAD~1..HEAD', path: 'a.txt' }],
    ['git_diff', { base: 'HEAD:config/.env' }],
    ['git_diff', { base: '--output=x' }],
    ['git_diff', { path: 'config/.env' }],
  ];
  const world = await setUp({ steps: [{ calls }, { text: 'Done.' }], env: GIT_ENV });
  const long = 'TOKEN=hunter2\n'.repeat(9);
  const { git, write, commit } = repository(
    { 'a.txt': 'one\n', 'config/.env': 'A=hunter2\n', 'old/.env': long },
    world.cwd,
  );
  commit({ 'a.txt': 'two\n' });
  git('mv', 'old/.env', 'moved.txt');
  write({ 'a.txt': 'three\n', 'config/.env': 'A=hunter3\n', 'moved.txt': `${long}more\n`, 'new.txt': '' });
  expect((await world.run(['exec', '--plan', 'look'])).code).toBe(0);
  const { messages } = world.model.requests[1].body;
  const [status, all, staged, range, blob, option] = messages
    .filter(({ role }) => role === 'tool')
    .map(({ content }) => content);
  expect(status).toContain('On branch main.\nNot staged:\nM a.txt\nM moved.txt\nUntracked:\n? new.txt\nLeft out');
  expect(all).toBe(
    'diff a.txt\n@@ -1 +1 @@\n-two\n+three\nUntracked, so not shown: new.txt\nLeft out, as secret: 2 files.',
  );
  expect(staged).toBe('Left out, as secret: 1 file.');
  expect(range).toContain('-one\n+two');
  for (const refusal of [blob, option]) expect(refusal).toContain('is no commit');
  expect(JSON.stringify(messages)).not.toContain('hunter');
});
