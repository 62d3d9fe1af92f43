import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { snapshot } from '../checkpoints/support.ts';
import { BIN, jsonLines } from '../support/cli.ts';
import { readTree } from '../support/folders.ts';
import { count, openTerminal } from '../support/terminal.ts';
import { bash, workspace, write } from './support.ts';

const FILES = { 'a.txt': 'one\ntwo\n', 'old.txt': 'old\n', 'gone.txt': 'gone\n' };
const MESS = bash('echo three >> a.txt; mv old.txt new.txt; rm gone.txt');

test('what a command changed, renamed and deleted is undone and redone by other processes', async () => {
  const { exec, run, tree } = await workspace(FILES);
  const { stdout } = await exec(['--json', 'make a mess'], MESS);
  const messy = tree();
  expect(jsonLines(stdout).at(-1).changes.files).toContainEqual({
    path: 'a.txt',
    kind: 'changed',
    added: 1,
    removed: 0,
  });

  const undone = await run(['undo', '--yes']);
  expect(undone.code).toBe(0);
  expect(undone.stdout).toMatch(/^Undid “make a mess”\n/);
  expect(undone.stdout).toMatch(/restored +gone\.txt \+1/);
  expect(tree()).toEqual(FILES);
  expect(await run(['undo', '--yes'])).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing to undo') });

  const redone = JSON.parse((await run(['undo', '--redo', '--yes', '--json'])).stdout);
  expect(redone).toMatchObject({ action: 'redo', applied: true, turns: [{ title: 'make a mess' }], left: [] });
  expect(tree()).toEqual(messy);
  expect((await run(['undo', '--redo', '--yes'])).stderr).toContain('nothing to redo');
});

test('what delete, move and mkdir did under other agents’ names is undone', async () => {
  const { exec, run, cwd } = await workspace({ ...FILES, 'src/b.txt': 'b\n' });
  fs.symlinkSync('src', path.join(cwd, 'link'));
  const before = snapshot(cwd);
  await exec(
    'tidy',
    ['delete_file', { target_file: 'gone.txt' }],
    ['rm', { path: 'link' }],
    ['move_file', { source: 'src', destination: 'lib/core' }],
    ['create_directory', { path: 'x/y' }],
  );
  expect(Object.keys(snapshot(cwd)).join(' ')).toBe('a.txt lib lib/core lib/core/b.txt old.txt x x/y');
  expect((await run(['undo', '--yes'])).code).toBe(0);
  expect(snapshot(cwd)).toEqual(before);
});

test('with nobody to ask, or --dry-run, it previews and changes nothing', async () => {
  const { exec, run, tree } = await workspace(FILES);
  await exec('make a mess', MESS);
  const messy = tree();
  const piped = await run(['undo'], { stdin: 'y\n' });
  expect(piped).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
  expect(piped.stdout).toMatch(/revert +a\.txt −1\n.*one\n.*two\n.*- three/);
  expect(await run(['undo', '--dry-run', '--yes'])).toMatchObject({ code: 0, stdout: piped.stdout });
  const report = JSON.parse((await run(['undo', '--dry-run', '--json'])).stdout);
  expect(report.applied).toBe(false);
  expect(report.files).toContainEqual(expect.objectContaining({ path: 'new.txt', kind: 'deleted' }));
  expect((await run(['undo', '--overwrite'])).code).toBe(2);
  expect(tree()).toEqual(messy);
});

test('on a terminal it asks, and Enter alone is no yes', async () => {
  const { exec, tree, cwd, environment, change } = await workspace(FILES);
  await exec('make a mess', MESS);
  change({ 'a.txt': 'mine\n' });
  const before = tree();
  async function answer(...replies) {
    const tty = openTerminal(process.execPath, [BIN, 'undo'], { cwd, env: environment(), rows: 50 });
    for (const [at, reply] of replies.entries()) {
      await tty.waitUntil(() => count(tty.all(), '[n] Cancel:') > at);
      tty.type(reply);
    }
    return (await tty.exited()).exitCode;
  }
  expect(await answer('\r')).toBe(1);
  expect(await answer('\x03')).toBe(130);
  expect(await answer('y\r', '\r')).toBe(1);
  expect(tree()).toEqual(before);
  expect(await answer('Yes\r', 'o\r')).toBe(0);
  expect(tree()).toEqual(FILES);
});

test('the user’s own edits, untracked and ignored files and repository are untouched', async () => {
  const files = { ...FILES, '.gitignore': '*.log\n', 'mine.txt': 'committed\n' };
  const { exec, run, tree, change, git, cwd } = await workspace(files);
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'first');
  change({ 'mine.txt': 'dirty\n', 'untracked.txt': 'u\n' });
  const repository = readTree(path.join(cwd, '.git'));
  await exec('make a mess', MESS);
  const mine = { 'a.txt': 'edited since\n', 'later.txt': 'l\n', 'run.log': 'log\n' };
  change(mine);
  const { code, stdout } = await run(['undo', '--yes']);
  expect(code).toBe(1);
  expect(stdout).toContain('Undid part of');
  expect(stdout).toMatch(/left +a\.txt \(changed since\)/);
  expect(tree()).toEqual({ ...files, 'mine.txt': 'dirty\n', 'untracked.txt': 'u\n', ...mine });
  expect(readTree(path.join(cwd, '.git'))).toEqual(repository);
});

test('a file that --overwrite replaced comes back with --redo', async () => {
  const { exec, run, tree, change } = await workspace(FILES);
  await exec('make a mess', MESS);
  change({ 'a.txt': 'mine\n' });
  expect((await run(['undo', '--yes', '--overwrite'])).code).toBe(0);
  expect(tree()).toEqual(FILES);
  await run(['undo', '--redo', '--yes']);
  expect(tree()['a.txt']).toBe('mine\n');
});

test('work that `git checkout -- .` threw away comes back', async () => {
  const { exec, run, tree, change, git } = await workspace(FILES);
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'first');
  change({ 'a.txt': 'a day of work\n' });
  await exec('clean up', bash('git checkout -- .'));
  expect(tree()).toEqual(FILES);
  await run(['undo', '--yes']);
  expect(tree()['a.txt']).toBe('a day of work\n');
});

test('an ignored secrets file is restored and named, and its content is never shown or stored in the session', async () => {
  const files = { '.gitignore': '.env\n', '.env': 'TOKEN=made-up-first\n', 'tls.key': 'made-up-key\n' };
  const { exec, run, tree, home } = await workspace(files);
  await exec('rotate', bash('sed -i.bak s/first/second/ .env; mv tls.key moved.txt'));
  const outputs = [await run(['undo']), await run(['undo', '--json']), await run(['undo', '--yes'])];
  for (const { stdout } of outputs) expect(stdout).toContain('.env');
  expect(tree()).toEqual(files);
  expect(JSON.stringify([outputs, readTree(path.join(home, 'sessions'))])).not.toContain('made-up');
  expect((await run(['sessions', 'export'])).stdout).not.toContain('made-up');
});

test('what no checkpoint covers is named', async () => {
  const { exec, run, cwd } = await workspace({ 'a.txt': 'a\n', 'data.bin': '' });
  fs.truncateSync(path.join(cwd, 'data.bin'), 2e9);
  await exec('tidy', bash('rm a.txt data.bin'));
  const { stdout } = await run(['undo', '--yes']);
  expect(stdout).toContain('Undid part of');
  expect(stdout).toMatch(/No checkpoint covers .*data\.bin/);
});

test('in auto, what a checkpoint can keep goes unasked and comes back, and the rest asks', async () => {
  const { exec, run, cwd } = await workspace({ '.gitignore': 'data\n', 'data/small.csv': 'row\n', 'data/big.bin': '' });
  const [small, big] = ['data/small.csv', 'data/big.bin'].map((name) => path.join(cwd, name));
  fs.truncateSync(big, 2e9);
  const calls = [
    ['delete', { path: 'data/small.csv' }],
    ['delete', { path: 'data/big.bin' }],
    ['move', { from: 'data/big.bin', to: 'big.bin' }],
  ];
  const { stderr } = await exec(['--permission-mode', 'auto', 'tidy'], ...calls);
  expect(stderr.match(/needs approval: \w+ \S+/g)).toEqual(['needs approval: delete data/big.bin']);
  expect(fs.existsSync(small)).toBe(false);
  await run(['undo', '--yes']);
  expect(fs.readFileSync(small, 'utf8')).toBe('row\n');
  expect(fs.statSync(path.join(cwd, 'big.bin')).size).toBe(2e9);
});

test('a turn that only reads leaves no store', async () => {
  const { exec, home } = await workspace(FILES);
  await exec(['--permission-mode', 'auto', 'look'], ['read', { path: 'a.txt' }], ['grep', { pattern: 'one' }]);
  expect(fs.existsSync(path.join(home, 'checkpoints'))).toBe(false);
  await exec('write', write('b.txt', 'b\n'));
  expect(fs.existsSync(path.join(home, 'checkpoints'))).toBe(true);
});

test('started in the home folder, a turn never records Oxbow’s own files', async () => {
  const { exec, run, home } = await workspace();
  const inHome = ['-C', path.dirname(home)];
  for (const name of ['a', 'b']) await exec([...inHome, 'note'], bash(`echo text > ${name}.txt`));
  const { files } = JSON.parse((await run(['undo', ...inHome, '--yes', '--json'])).stdout);
  expect(files.map((file) => file.path)).toEqual(['b.txt']);
});

test('a resumed session hears once of an undo from outside, and of the redo', async () => {
  const { exec, run, told } = await workspace(FILES);
  await exec('make a mess', MESS);
  await run(['undo', '--yes']);
  await exec(['-c', 'what now']);
  expect(told()).toMatch(/undid your changes.*"make a mess".*"a\.txt"/);
  await run(['undo', '--redo', '--yes']);
  await exec(['-c', 'and now']);
  await exec(['-c', 'and then']);
  expect([count(told(), 'undid your changes'), count(told(), 'brought back')]).toEqual([1, 1]);
  await exec('another session');
  expect(told()).not.toContain('The user');
});

test('a file’s name cannot steer the terminal', async () => {
  const { exec, run } = await workspace();
  await exec('odd \x1b[2J name', bash(String.raw`touch "$(printf 'a\033[2J\nb')"`));
  const { stdout } = await run(['undo', '--dry-run']);
  expect(stdout).toContain('a␛[2J␊b');
  expect(stdout).not.toContain('\x1b');
});
