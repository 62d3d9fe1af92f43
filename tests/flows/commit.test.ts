import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../src/core/tokens.ts';
import { KEY, setUp } from '../support/cli.ts';
import { GIT_ENV, repository } from '../support/repository.ts';
import { KEYS } from '../support/terminal.ts';
import { drive, project, textOf, writeScript } from './support.ts';

test('/commit stages, asks the committer with no secret in a diff that fits, and commits the edited message', async () => {
  const { git, write, model, base, ...world } = await project(
    { 'a.txt': 'one\n', 'customers/list.txt': 'nobody\n' },
    {
      steps: [{ text: '```\nChange a\n```' }, { text: 'Title: Shout in a\nIt was too quiet.' }],
      homeFiles: {
        'commit-prompt.md': '\ufeffWrite like a pirate.\r\n',
        'config.toml':
          '[roles]\ncommitter = "small"\n[models.small]\ncontext_window = 2048\n[permissions]\ndeny = ["read: customers/**"]\n',
      },
    },
  );
  const big = Array.from({ length: 5000 }, (_, at) => `line ${at}\n`).join('');
  write({ 'a.txt': `ONE ${KEY}\n`, 'Big.txt': big, '.env': 'TOKEN=hush\n', 'customers/list.txt': 'Ada\n' });
  const editor = writeScript(path.join(base, 'editor'), '#!/bin/sh\nprintf "\\r\\n#12 is mended\\r\\n" >> "$1"\n');
  const { run, answer, shown } = await drive(world, { EDITOR: editor });

  await run('/commit', 'Left out, as secrets or repositories: customers/list.txt, .env');
  await answer('Nothing is staged', 'a');
  await shown('│ Change a');
  await answer('Commit 2 files to main?', 'r', 'louder');
  await shown('│ Shout in a');
  await answer('Commit 2 files to main?', 'o');
  await shown('│ #12 is mended');
  git('add', '.env');
  await answer('Commit 2 files to main?', 'y');
  await shown('Staged, but kept from the model as secret: .env');
  await answer('Commit 3 files to main?', 'r', '');
  await shown('No commit message was written');
  await answer('Commit 3 files to main?', 'y');
  await shown(/Committed \w+ Shout in a/);

  expect(git('log', '-1', '--format=%B')).toBe('Shout in a\n\nIt was too quiet.\n\n#12 is mended\n\n');
  expect(git('status', '--short')).toBe(' M customers/list.txt\n');
  expect(model.requests).toHaveLength(3);
  for (const request of model.requests) {
    expect(request.body.model).toBe('small');
    expect(textOf(request)).toMatch(
      /^Write like a pirate\.\n[\s\S]*\+line 0\n[\s\S]*more lines\][\s\S]*\+ONE \[redacted\]/,
    );
    expect(textOf(request)).not.toMatch(/hush|\.env|Ada|customers/);
    expect(estimateTokens(textOf(request))).toBeLessThan(1700);
  }
  expect(textOf(model.requests[1])).toMatch(/Change a\n\nThe user says: louder/);
});

test('a failing hook is shown, the message outlasts it, and Esc stops a hook that hangs', async () => {
  const { git, write, model, ...world } = await project({ 'a.txt': 'one\n' }, { steps: [{ text: 'Mended.' }] });
  const hook = path.join(world.cwd, '.git/hooks/pre-commit');
  writeScript(hook, '#!/bin/sh\necho "a.txt:1 is untidy"; exit 1\n');
  write({ 'a.txt': 'two\n' });
  git('add', 'a.txt');
  const { run, answer, shown, tty } = await drive(world);

  await run('/commit Count to two', '│ Count to two');
  await answer('Commit a.txt to main?', 'y');
  await shown('│ a.txt:1 is untidy');
  await answer('The commit failed', 'm');
  await shown('Mended.');
  expect(textOf(model.requests[0])).toMatch(/<untrusted>\na\.txt:1 is untidy\n<\/untrusted>/);

  writeScript(hook, '#!/bin/sh\necho thinking; sleep 600\n');
  await run('/commit', '│ Count to two');
  await answer('Commit a.txt to main?', 'y');
  await shown('Committing: thinking');
  tty.type(KEYS.esc);
  await shown('Interrupted /commit');

  fs.rmSync(hook);
  await run('/commit', '│ Count to two');
  await answer('Commit a.txt to main?', 'y');
  await shown(/Committed \w+ Count to two/);
  await run('/commit', 'There is nothing to commit.');
});

test('from a subfolder, /commit makes the first commit of the whole repository, and ends a merge with git’s message', async () => {
  const world = await setUp({ steps: [{ text: 'Begin' }], env: GIT_ENV });
  const { git, write, commit } = repository(undefined, world.cwd);
  write({ 'top *.txt': 'top\n', 'sub/a.txt': 'one\n' });
  const { run, answer, shown } = await drive({ ...world, cwd: path.join(world.cwd, 'sub') });
  await run('/commit', '? top *.txt');
  await answer('Nothing is staged', 'a');
  await answer('Commit 2 files to main?', 'e', ' here');
  await answer('Commit 2 files to main?', 'y');
  await shown(/Committed \w+ Begin here/);
  expect(textOf(world.model.requests[0])).toContain('+top');

  git('switch', '-qc', 'topic');
  commit({ 'sub/a.txt': 'theirs\n' });
  git('switch', '-q', 'main');
  commit({ 'sub/a.txt': 'ours\n' });
  expect(() => git('merge', 'topic')).toThrow();
  await run('/commit', 'Resolve and stage the conflicts first: sub/a.txt.');
  git('checkout', 'HEAD', 'sub/a.txt');
  await run('/commit', "│ Merge branch 'topic'");
  await answer('to main?', 'y');
  await shown('Committed');
  expect(git('log', '-1', '--format=%B')).toBe("Merge branch 'topic'\n\n");
});
