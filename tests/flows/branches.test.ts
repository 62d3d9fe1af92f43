import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { KEYS } from '../support/terminal.ts';
import { drive, project } from './support.ts';

test('/branch creates and switches, and loses no staged, untracked or ignored work', async () => {
  const { git, write, read, pushFromElsewhere, ...world } = await project({ 'a.txt': 'one\n' });
  pushFromElsewhere({ 'a.txt': 'theirs\n', 'local.cfg': 'theirs\n' }, 'other');
  write({ 'a.txt': 'staged\n', '.git/info/exclude': 'local.cfg\n', 'local.cfg': 'mine\n' });
  git('add', 'a.txt');
  write({ 'a.txt': 'unstaged\n', 'new.txt': 'new\n' });
  const before = git('status', '--short');
  const { run, answer, choose, shown } = await drive(world);

  await run('/branch --force', 'There is no branch');
  await answer('There is no branch', 'y');
  await shown('cannot name a branch');
  await run('/branch fix/it', 'There is no branch');
  await answer('There is no branch', 'y');
  await shown(/Switched to the new branch fix\/it[\s\S]*\(?fix\/it/);
  await run('/fetch', 'Fetched origin.');
  await run('/branch other', 'in the way');
  await answer('in the way', 'y');
  await shown(/git switch failed[\s\S]*local\.cfg/);
  expect([git('status', '--short'), read('local.cfg'), git('stash', 'list')]).toEqual([before, 'mine\n', '']);

  fs.rmSync(path.join(world.cwd, 'local.cfg'));
  await run('/branch', 'origin/other');
  await choose('Switch to a branch', 'other');
  await answer('in the way', 'y');
  await shown('Switched to other.');
  expect([read('a.txt'), git('rev-parse', '--abbrev-ref', '@{u}')]).toEqual(['theirs\n', 'origin/other\n']);
  await run('/branch -', 'You set changes aside on fix/it');
  await answer('You set changes aside', 'y');
  await shown('are back');
  expect([git('status', '--short'), git('show', ':a.txt'), read('a.txt')]).toEqual([before, 'staged\n', 'unstaged\n']);
});

test('/push never forces, and /pull keeps uncommitted work through a conflict, a rebase and a fast-forward', async () => {
  const { git, write, read, commit, pushFromElsewhere, atOrigin, ...world } = await project({
    'a.txt': 'one\n',
    'b.txt': 'b\n',
  });
  git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
  pushFromElsewhere({ 'a.txt': 'theirs\n' });
  commit({ 'a.txt': 'mine\n' }, 'Mine');
  write({ 'b.txt': 'unfinished\n' });
  const { run, answer, shown } = await drive(world);

  await run('/push --force', 'never forces');
  await run('/push', 'origin/main has commits that main lacks');
  expect(atOrigin('main')).toBe('Theirs');
  await run('/pull', 'main has 1 commit to pull from origin/main, and 1 to push.');
  await answer('to pull', 'm');
  await answer('in the way', 'y');
  await answer('The merge has conflicts in a.txt', 'u');
  await shown('The pull is undone.');
  expect([read('a.txt'), git('status', '--short')]).toEqual(['mine\n', ' M b.txt\n']);

  git('reset', '-q', '--keep', 'HEAD~');
  git('commit', '-qam', 'Mine');
  await run('/pull', 'to pull');
  await answer('to pull', 'r');
  await shown('Pulled 1 commit');
  await run('/push', 'Pushed main to origin.');
  expect(git('log', '--format=%s', 'origin/main')).toBe('Mine\nTheirs\nFirst\n');

  pushFromElsewhere({ 'local.cfg': 'theirs\n' });
  write({ '.git/info/exclude': 'local.cfg\n', 'local.cfg': 'mine\n' });
  await run('/pull', 'it would overwrite local.cfg');
  fs.rmSync(path.join(world.cwd, 'local.cfg'));
  await run('/pull', 'Pulled 1 commit');

  git('switch', '-qc', 'topic', '--track', 'origin/main');
  commit({ 'c.txt': 'c\n' }, 'Topic');
  await run('/push', 'Its upstream is now origin/topic.');
  expect([atOrigin('main'), atOrigin('topic')]).toEqual(['Theirs', 'Topic']);
});

test('a password prompt fails at once, and Esc ends the wait for a silent remote while typing goes on', async () => {
  const { git, ...world } = await project({ 'a.txt': 'one\n' });
  const server = http.createServer((request, response) => {
    if (request.url.startsWith('/locked')) response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const { run, shown, tty } = await drive(world);

  git('remote', 'set-url', 'origin', `${url}/locked`);
  await run('/push', 'Git cannot ask for a password');
  git('remote', 'set-url', 'origin', `${url}/silent`);
  const arrived = once(server, 'request');
  await run('/fetch', 'Fetching origin');
  const [{ socket }] = await arrived;
  tty.type('meanwhile');
  await shown('❯ meanwhile');
  tty.type(KEYS.esc);
  await Promise.all([new Promise((resolve) => socket.once('close', resolve)), shown('Interrupted /fetch')]);
});
