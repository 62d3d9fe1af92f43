import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { gitService } from '../../src/features/git/service.ts';
import { tempFolder } from '../support/folders.ts';
import { GIT_ENV, repository } from '../support/repository.ts';

beforeEach(() => {
  for (const [name, value] of Object.entries(GIT_ENV)) vi.stubEnv(name, value);
  return () => vi.unstubAllEnvs();
});

function open(root, revertsFolder = tempFolder()) {
  const service = gitService({ root, secretEnvNames: [], revertsFolder, turns: undefined, tell() {} });
  const find = async (area, name) =>
    (await service.changes()).files.find((file) => file.area === area && file.path === name);
  async function shown(area, name, hunk = undefined) {
    const file = await find(area, name);
    return { file, version: (await service.diff(file)).version, hunk };
  }
  return {
    ...service,
    shown,
    diffOf: async (area, name) => service.diff(await find(area, name)),
    listed: async () => (await service.changes()).files.map((file) => `${file.area} ${file.letter} ${file.path}`),
    restarted: () => open(root, revertsFolder),
    bytes: (name) => fs.readFileSync(path.join(root, name), 'latin1'),
  };
}

const latin1 = (text) => Buffer.from(text, 'latin1');
const SAME = 'same\r\n'.repeat(20);

test('hunks of a Latin-1 CRLF file with no last line break move byte for byte, in a subfolder', async () => {
  const name = '-é "x"*.txt';
  const version = (top, middle, end) => `${top}${SAME}${middle}${SAME}${end}`;
  const { root, git, write } = repository({ [`app/${name}`]: latin1(version('', '', 'café')), outside: '' });
  git('config', 'diff.noprefix', 'true');
  git('config', 'diff.context', '0');
  const changed = version('new\r\n'.repeat(9), 'größe \r\n', 'thé');
  write({ [`app/${name}`]: latin1(changed), outside: 'x' });
  const review = open(path.join(root, 'app'));
  const staged = (text) => {
    write({ expected: latin1(text) });
    expect(git('rev-parse', `:app/${name}`)).toBe(git('hash-object', 'expected'));
  };
  expect(await review.listed()).toEqual([`unstaged M ${name}`]);
  await review.stage(await review.shown('unstaged', name, 1));
  staged(version('', 'größe \r\n', 'café'));
  await review.stage(await review.shown('unstaged', name, 1));
  await review.unstage(await review.shown('staged', name, 0));
  staged(version('', '', 'thé'));
  await review.revert(await review.shown('unstaged', name, 1));
  expect(review.bytes(name)).toBe(version('new\r\n'.repeat(9), '', 'thé'));
  await review.undoRevert();
  expect(review.bytes(name)).toBe(changed);
});

test('with autocrlf, a reverted hunk gets CRLF and a staged one does not', async () => {
  const { root, git, write } = repository({ a: `one\n${SAME.replaceAll('\r', '')}two\n` });
  git('config', 'core.autocrlf', 'true');
  write({ a: `1\r\n${SAME}2\r\n` });
  const review = open(root);
  await review.revert(await review.shown('unstaged', 'a', 0));
  expect(review.bytes('a')).toBe(`one\r\n${SAME}2\r\n`);
  await review.stage(await review.shown('unstaged', 'a', 0));
  expect(git('show', ':a')).toBe(`one\n${SAME.replaceAll('\r', '')}2\n`);
});

test('reverts of a binary, a deletion, a script and a link are undone after a restart', async () => {
  const { root, write } = repository({ 'b.bin': '\0old', gone: 'x\n' });
  write({ 'b.bin': '\0new', 'new/run.sh': 'echo\n' });
  fs.chmodSync(path.join(root, 'new/run.sh'), 0o750);
  fs.rmSync(path.join(root, 'gone'));
  fs.symlinkSync('b.bin', path.join(root, 'link'));
  const review = open(root);
  const before = await review.listed();
  expect((await review.diffOf('unstaged', 'b.bin')).notes).toEqual(['A binary file.']);
  for (const { area, path: name } of (await review.changes()).files)
    await review.revert(await review.shown(area, name));
  expect(await review.listed()).toEqual([]);
  const later = review.restarted();
  while (await later.undoRevert());
  expect(await later.listed()).toEqual(before);
  expect(later.bytes('b.bin')).toBe('\0new');
  expect(fs.statSync(path.join(root, 'new/run.sh')).mode & 0o777).toBe(0o750);
  expect(fs.readlinkSync(path.join(root, 'link'))).toBe('b.bin');
});

test('neither a revert nor its undo replaces what the user has not seen', async () => {
  const { root, write } = repository({ a: 'old\n', was: 'file\n', 'dir/b': 'b\n' });
  write({ a: 'mine\n' });
  const review = open(root);
  const stale = await review.shown('unstaged', 'a');
  write({ a: 'more\n' });
  await expect(review.revert(stale)).rejects.toThrow('has changed since it was shown');
  await review.revert(await review.shown('unstaged', 'a'));
  write({ a: 'later\n' });
  expect(await review.undoRevert()).toEqual({ path: 'a', beside: 'a.reverted' });
  expect([review.bytes('a'), review.bytes('a.reverted')]).toEqual(['later\n', 'more\n']);

  for (const name of ['was', 'dir']) fs.rmSync(path.join(root, name), { recursive: true });
  write({ 'was/work': 'work', dir: 'work' });
  await expect(review.revert(await review.shown('unstaged', 'was'))).rejects.toThrow('no longer a file');
  await expect(review.revert(await review.shown('unstaged', 'dir/b'))).rejects.toThrow('no longer a folder');
  expect([review.bytes('was/work'), review.bytes('dir')]).toEqual(['work', 'work']);
});

test.runIf(process.platform === 'linux')('an unborn branch, and a name that is not UTF-8', async () => {
  const { root, git } = repository();
  const file = latin1(`${root}/café`);
  fs.writeFileSync(file, 'one\n');
  const review = open(root);
  expect(await review.history(0, 10)).toEqual([]);
  await review.stageAll();
  await review.unstage(await review.shown('staged', 'caf\udce9'));
  await review.stage(await review.shown('untracked', 'caf\udce9'));
  git('commit', '-qm', 'First');
  fs.writeFileSync(file, 'two\n');
  expect((await review.diffOf('unstaged', 'caf\udce9')).hunks[0].lines).toEqual(['-one', '+two']);
  await review.revert(await review.shown('unstaged', 'caf\udce9', 0));
  expect(fs.readFileSync(file, 'utf8')).toBe('one\n');
});

test('a rename, a conflict, a submodule and the history of a merge', async () => {
  const { root, git, write, commit } = repository({ a: 'base\n', old: SAME });
  git('switch', '-qc', 'side');
  git('mv', 'old', 'new name');
  commit({ a: 'theirs\n', 'new name': `${SAME}end\n` }, 'Side\n\nWhy.');
  git('switch', '-q', 'main');
  fs.mkdirSync(path.join(root, 'sub'));
  const sub = repository({ x: '1' }, path.join(root, 'sub'));
  commit({ a: 'ours\n' });
  expect(() => git('merge', 'side')).toThrow();
  sub.commit({ x: '2' });
  const review = open(root);
  expect(await review.listed()).toEqual(['conflict U a', 'staged R new name', 'unstaged M sub']);
  expect((await review.diffOf('conflict', 'a')).hunks[0].lines).toContain('+<<<<<<< HEAD');
  await expect(review.revert(await review.shown('unstaged', 'sub'))).rejects.toThrow('is a repository');
  await review.unstage(await review.shown('staged', 'new name', 0));
  expect(await review.listed()).toEqual(['conflict U a', 'staged R new name', 'unstaged M new name', 'unstaged M sub']);
  await review.unstageAll();
  await review.stageAll();
  expect(await review.listed()).toEqual(['conflict U a', 'staged R new name', 'staged M sub']);
  write({ a: 'both\n' });
  await review.stage(await review.shown('conflict', 'a'));
  git('commit', '-qm', 'Merge');

  const commits = await review.history(0, 10);
  expect(commits).toContainEqual(expect.objectContaining({ subject: 'Side', body: 'Why.', refs: 'side' }));
  const { files } = await review.commitFiles(commits[0].id);
  expect(files.map((file) => file.path)).toEqual(['a', 'new name', 'sub']);
  expect(await review.diff(files[1])).toMatchObject({ notes: ['Renamed from old'], hunks: [{ newStart: 18 }] });
  expect(await review.lineCounts(commits[0].id)).toContainEqual({
    area: 'commit',
    path: 'new name',
    added: 1,
    removed: 0,
  });
  expect((await review.commitFiles(commits.at(-1).id)).files).toHaveLength(2);
});

test('a hunk of a file that a filter converts is never staged raw', async () => {
  const { root, git, write, commit } = repository();
  git('config', 'filter.up.clean', 'tr a-z A-Z');
  commit({ '.gitattributes': 'a filter=up\n', a: 'one\n' });
  write({ a: 'two\n' });
  const review = open(root);
  expect((await review.diffOf('unstaged', 'a')).notes[0]).toContain('was not run');
  await expect(review.stage(await review.shown('unstaged', 'a', 0))).rejects.toThrow('Act on the whole file');
  await review.stage(await review.shown('unstaged', 'a'));
  expect(git('show', ':a')).toBe('TWO\n');
});
