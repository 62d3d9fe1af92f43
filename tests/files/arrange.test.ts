import fs from 'node:fs';
import { expect, test } from 'vitest';
import { snapshot } from '../checkpoints/support.ts';
import { readTree } from '../support/folders.ts';
import { workspace } from './workspace.ts';

function linked() {
  const place = workspace({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'src/c.txt': 'c\n', '../out/d.txt': 'd\n' });
  fs.symlinkSync('../out', place.at('link'));
  fs.symlinkSync('nowhere', place.at('dangling'));
  return place;
}

test('delete takes a file, an empty folder, or a symlink and never what it leads to', async () => {
  const { call, prepare, run, at, root, text } = linked();
  const link = await prepare('delete', { path: 'link/' });
  expect(link.effects).toEqual([{ kind: 'write', path: at('link'), removes: true }]);
  expect(link.preview.text).toBe('Deletes the symbolic link link (not ../out, which it leads to).');
  await run(link);
  for (const path of ['dangling', 'a.txt', 'src/c.txt', 'src']) {
    expect((await call('delete', { path })).summary).toBe('deleted');
  }
  expect([fs.readdirSync(root), text('../out/d.txt')]).toEqual([['b.txt'], 'd\n']);
});

test('move makes the folders that it needs, and takes a symlink as it is', async () => {
  const { call, prepare, at, root } = linked();
  expect((await prepare('move', { from: 'link/d.txt', to: '.' })).effects).toEqual([
    { kind: 'write', path: at('../out/d.txt'), removes: true, moves: true },
    { kind: 'write', path: at('d.txt') },
  ]);
  await call('move', { from: 'a.txt', to: 'x/y/z.txt' });
  await call('move', { from: 'b.txt', to: 'src/' });
  await call('move', { from: 'src/', to: 'lib/' });
  await call('move', { from: 'link', to: 'other' });
  expect(readTree(root)).toEqual({ 'x/y/z.txt': 'a\n', 'lib/b.txt': 'b\n', 'lib/c.txt': 'c\n' });
  expect(fs.readlinkSync(at('other'))).toBe('../out');
});

test('a file that was read can be overwritten under its new name', async () => {
  const { call, read, write } = linked();
  await read('a.txt');
  await call('move', { from: 'a.txt', to: 'e.txt' });
  expect((await write('e.txt', 'new\n')).text).toMatch(/^Overwrote/);
});

test('mkdir makes parents, and an existing folder is no error', async () => {
  const { call, at } = linked();
  expect((await call('mkdir', { path: 'x/y/' })).summary).toBe('created');
  expect(fs.statSync(at('x/y')).isDirectory()).toBe(true);
  expect((await call('mkdir', { path: 'src' })).summary).toBe('no change');
});

test.each([
  ['delete', { path: 'src' }, 'not empty'],
  ['delete', { path: '.' }, 'is the workspace'],
  ['delete', { path: 'A.txt' }, 'Did you mean a.txt?'],
  ['delete', { path: '*.txt' }, 'not a pattern'],
  ['move', { from: 'a.txt', to: 'b.txt' }, 'never overwrites'],
  ['move', { from: 'a.txt', to: 'dangling' }, 'never overwrites'],
  ['move', { from: 'a.txt', to: 'src' }, 'give src/a.txt'],
  ['move', { from: 'a.txt', to: './a.txt' }, 'already there'],
  ['move', { from: 'src', to: 'src/deep/src' }, 'into itself'],
  ['move', { from: 'a.txt', to: 'b.txt/a.txt' }, 'a part of the path is a file'],
  ['move', { from: '..', to: 'up' }, 'is the workspace, or holds it'],
  ['mkdir', { path: 'a.txt' }, 'is a file'],
  ['mkdir', { path: 'a.txt/b' }, 'a part of the path is a file'],
])('%s %j changes nothing, and says why', async (name, input, why) => {
  const { call, root } = linked();
  const before = snapshot(root);
  expect(await call(name, input)).toEqual({ isError: true, text: expect.stringContaining(why) });
  expect(snapshot(root)).toEqual(before);
});

test('outside the workspace, the effects do not tell whether a file exists', async () => {
  const { prepare, at } = linked();
  for (const path of ['../out/d.txt', '../out/missing']) {
    expect((await prepare('delete', { path })).effects).toEqual([{ kind: 'write', path: at(path), removes: true }]);
  }
});

test('what changed during the approval is left alone', async () => {
  const { prepare, run, at, text } = linked();
  const calls = [
    await prepare('delete', { path: 'a.txt' }),
    await prepare('move', { from: 'b.txt', to: 'e.txt' }),
    await prepare('move', { from: 'b.txt', to: 'new/b.txt' }),
  ];
  fs.writeFileSync(at('a.txt'), 'the user’s\n');
  fs.writeFileSync(at('e.txt'), 'the user’s\n');
  fs.symlinkSync('../out', at('new'));
  for (const call of calls) expect((await run(call)).isError).toBe(true);
  expect(['a.txt', 'e.txt', 'b.txt'].map((name) => text(name))).toEqual(['the user’s\n', 'the user’s\n', 'b\n']);
});
