import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { workspaceKey } from '../../src/system/paths.ts';
import { isRunning } from '../shell/support.ts';
import { writeFiles } from '../support/folders.ts';
import { KEYS, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';
import { filesOf, project, stateOf } from './support.ts';

const SCRIPT = '.oxbow/worktree-setup.sh';
const writes = (file, content) => [{ calls: [['write', { path: file, content }]] }, { text: 'Written.' }];
const lastRequest = (world) => JSON.stringify(world.model.requests.at(-1).body);
const listed = async (world) => JSON.parse((await world.run(['worktree', 'list', '--json'])).stdout);

describe('exec --worktree', () => {
  test('works apart, resumes and undoes there, and its work goes back before it is removed', async () => {
    const world = await project({ steps: [...writes('b.txt', 'b'), ...writes('c.txt', 'c'), { text: 'Here.' }] });
    const first = await world.run(['exec', '--worktree', 'Job', 'write b']);
    expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('oxbow worktree back job') });
    expect(filesOf(world.cwd)).toEqual({ 'a.txt': 'one\n' });

    const [{ id }] = JSON.parse((await world.run(['sessions', 'list', '--all', '--json'])).stdout);
    expect((await world.run(['exec', '-r', id, 'write c'])).code).toBe(0);
    expect(await listed(world)).toMatchObject([{ name: 'job', holds: '2 changed files' }]);
    expect((await world.run(['undo', '--worktree', 'job', '--yes'])).code).toBe(0);
    expect(await world.run(['worktree', 'remove', 'job'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('still holds 1 changed file'),
    });
    expect((await world.run(['worktree', 'back'])).stdout).toBe('Handed 1 changed file back to main: b.txt.\n');
    expect((await world.run(['worktree', 'remove'])).stdout).toBe('Removed the worktree job.\n');
    expect(filesOf(world.cwd)).toEqual({ 'a.txt': 'one\n', 'b.txt': 'b' });

    expect((await world.run(['exec', '-r', id, 'where?'])).stdout).toBe('Here.\n');
    expect(lastRequest(world)).toMatch(new RegExp(`write b.*The workspace is now ${world.cwd},`));
  });

  test('has the project’s rules, memories and local settings, and cannot write the checkout', async () => {
    const world = await project({
      files: { private: 'Not for models', '.gitignore': '*.local.*\n', '.worktreeinclude': 'db.local.ini\n' },
      steps: [
        {
          calls: [
            ['read', { path: 'db.local.ini' }],
            ['read', { path: 'private' }],
            ['write', { path: 'allowed.txt', content: 'yes' }],
            ['write', { path: 'other.txt', content: 'no' }],
          ],
        },
        { text: 'Done.' },
      ],
    });
    world.user.write({ 'CLAUDE.local.md': 'Local advice.', 'db.local.ini': 'copied setting', 'x.local.ini': '' });
    writeFiles(world.home, {
      'config.toml': `memories = true\n[permissions]\ndeny = ["read: ${world.cwd}/private"]\n`,
    });
    writeFiles(path.join(world.home, 'workspaces', workspaceKey(world.cwd)), {
      'memories.md': '- A remembered fact.\n',
      'rules.json': JSON.stringify({ version: 1, workspaces: { [world.cwd]: { allow: ['edit: allowed.txt'] } } }),
    });
    await world.run(['exec', '--permission-mode', 'ask', '-w', 'job', 'go']);
    for (const text of ['A remembered fact', 'Local advice', 'copied setting'])
      expect(lastRequest(world)).toContain(text);
    expect(lastRequest(world)).not.toContain('Not for models');
    const names = Object.keys(filesOf(world.folderOf('job')));
    expect(names.sort()).toEqual([
      '.gitignore',
      '.worktreeinclude',
      'CLAUDE.local.md',
      'allowed.txt',
      'db.local.ini',
      'private',
    ]);

    world.model.steps.push(...writes(path.join(world.cwd, 'escaped.txt'), 'no'));
    expect((await world.run(['exec', '-w', '-c', 'go on'])).stderr).toContain('denied, as it needs approval');
    expect(fs.existsSync(path.join(world.cwd, 'escaped.txt'))).toBe(false);
  });

  test('runs the set-up script only once it is trusted, and leaves no unused worktree', async () => {
    const script = '\ufeff#!/bin/sh\r\necho "$OXBOW_CHECKOUT $API_KEY" > made\r\necho broke\r\nexit 3\r\n';
    const world = await project({ files: { [SCRIPT]: script }, steps: [{ text: 'One.' }, { text: 'Two.' }] });
    expect((await world.run(['exec', '--worktree', 'just a question'])).stderr).toContain('was not run');
    expect(await listed(world)).toEqual([]);
    expect(world.user.git('branch')).toBe('* main\n');

    expect((await world.run(['exec', '--trust', '-w', 'job', 'go'])).stderr).toMatch(/exit code 3\nbroke/);
    expect(filesOf(world.folderOf('job')).made).toBe(`${world.cwd} \n`);
    expect(await listed(world)).toMatchObject([{ holds: 'nothing to hand back' }]);
  });

  test('says why there can be none', async () => {
    const world = await project({ files: null });
    const failure = (text) => ({ code: 2, stderr: expect.stringContaining(text) });
    expect(await world.run(['exec', '-w', 'job', 'go'])).toMatchObject(failure('Commit first'));
    expect(await world.run(['exec', '-w', '../up', 'go'])).toMatchObject(failure('cannot name a worktree'));
    expect(await world.run(['exec', '-C', world.base, '-w', 'job', 'go'])).toMatchObject(failure('git init'));
  });
});

/** Kills its process at the first write of a file, or the first git command, that `KILL_AT` matches. */
const KILLER = `
const [fs, child] = [require('fs'), require('child_process')];
for (const [owner, name] of [[fs.promises, 'rename'], [child, 'spawn']]) {
  const real = owner[name];
  owner[name] = (first, second, ...rest) => {
    if (new RegExp(process.env.KILL_AT).test([second].flat().join(' '))) process.kill(process.pid, 'SIGKILL');
    return real(first, second, ...rest);
  };
}`;

test('a hand-back that is killed, again and again, leaves whole files and is finished by the next', async () => {
  const world = await project({ files: { a: '1\n2\n3\n4\n', old: 'moved\n' }, steps: [{ text: 'Hello.' }] });
  await world.run(['exec', '-w', 'job', 'hello']);
  const agent = world.agentIn('job');
  agent.git('mv', 'old', 'renamed');
  agent.commit({ a: 'theirs\n1\n2\n3\n4\n', b: 'new\n' });
  world.user.write({ a: '1\n2\n3\n4\nmine\n', old: 'moved\nand edited\n', staged: 'staged\n' });
  world.user.git('add', 'staged');
  const agents = stateOf(agent);
  writeFiles(world.base, { 'killer.cjs': KILLER });
  const NODE_OPTIONS = `--require ${path.join(world.base, 'killer.cjs')}`;

  for (const KILL_AT of ['project/b$', 'update-ref refs/oxbow/job/base', 'update-ref -m']) {
    expect((await world.run(['worktree', 'back'], { env: { NODE_OPTIONS, KILL_AT } })).signal).toBe('SIGKILL');
    expect(filesOf(world.cwd).a).toMatch(/^(theirs\n)?1\n2\n3\n4\nmine\n$/);
  }
  expect((await world.run(['worktree', 'back'])).code).toBe(0);
  expect(filesOf(world.cwd)).toEqual({
    a: 'theirs\n1\n2\n3\n4\nmine\n',
    b: 'new\n',
    renamed: 'moved\nand edited\n',
    staged: 'staged\n',
  });
  expect(world.user.git('status', '--short')).toBe(' M a\n M renamed\nA  staged\n');
  expect(world.user.git('rev-parse', 'HEAD')).toBe(agents.head);
  expect(stateOf(agent)).toEqual(agents);
});

describe('the REPL', () => {
  test('takes a conversation into a worktree, through a conflict, and home again', async () => {
    const world = await project({
      files: { 'a.txt': 'one\n', [SCRIPT]: 'touch made' },
      steps: [{ text: 'Noted.' }],
    });
    const tty = startRepl(world, [], { cols: 120, rows: 40 });
    await tty.asked('Runs in each new worktree');
    tty.type('y');
    await tty.idle();
    tty.send('remember the heron');
    await tty.waitFor('Noted.');
    await tty.idle();
    tty.send('/worktree new job');
    await tty.waitFor('On the branch oxbow/job');
    const agent = world.agentIn('job');
    expect(filesOf(agent.root).made).toBe('');

    agent.write({ 'a.txt': 'theirs\n' });
    world.user.write({ 'a.txt': 'mine\n' });
    world.model.steps.push({ calls: [['read', { path: 'a.txt' }]] }, ...writes('a.txt', 'both\n'), { text: 'Home.' });
    tty.send('/worktree back');
    await tty.asked('The work conflicts with main');
    tty.type('y');
    await tty.asked('Have the agent resolve them');
    tty.type('y');
    await tty.waitFor('Written.');
    await tty.idle();
    expect(filesOf(world.cwd)['a.txt']).toBe('mine\n');
    expect((await world.run(['worktree', 'remove', '--keep-work'])).stderr).toContain('is open in the worktree job');

    tty.send('/worktree back');
    await tty.asked('Remove the worktree job?');
    tty.type('y');
    await tty.waitFor('Removed the worktree job.');
    expect(filesOf(world.cwd)).toEqual({ 'a.txt': 'both\n', [SCRIPT]: 'touch made' });
    tty.send('and now?');
    await tty.waitFor('Home.');
    expect(lastRequest(world)).toMatch(/heron.*these files conflict.*as the worktree is removed/);
  });

  test('ends a set-up that is cancelled, and finishes one that was killed', async () => {
    const script = 'echo $$ > "$OXBOW_CHECKOUT/../pid"; [ -e "$OXBOW_CHECKOUT/../go" ] || exec sleep 600; touch made';
    const world = await project({ files: { [SCRIPT]: script } });
    const pidFile = path.join(world.base, 'pid');
    async function started() {
      const pid = await until(() => fs.existsSync(pidFile) && Number(fs.readFileSync(pidFile, 'utf8')));
      fs.rmSync(pidFile);
      return () => until(() => !isRunning(pid));
    }
    const tty = startRepl(world, ['--trust']);
    await tty.idle();
    tty.send('/worktree new job');
    let ended = await started();
    tty.type(KEYS.esc);
    await tty.waitFor('Interrupted /worktree.');
    await ended();
    expect(await listed(world)).toEqual([]);

    const run = world.start(['exec', '--trust', '-w', 'job', 'go']);
    ended = await started();
    run.child.kill('SIGKILL');
    await ended();
    writeFiles(world.base, { go: '' });
    await startRepl(world, ['--trust', '-w', 'job']).waitFor('On the branch oxbow/job');
    expect(filesOf(world.folderOf('job')).made).toBe('');
  });
});
