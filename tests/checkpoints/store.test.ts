import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY_MS, KEPT } from '../../src/features/undo/store/limits.ts';
import { snapshot, workspace } from './support.ts';

/** Every write of file contents to the store fails, until the function that it gives is called. */
function fillDisk() {
  const spy = vi.spyOn(fs, 'writeSync').mockImplementation(() => {
    throw Object.assign(new Error('no space'), { code: 'ENOSPC', syscall: 'write' });
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

test('only the user can read the store', async () => {
  const ws = workspace({ a: 'a' });
  await ws.turn('rm a');
  await ws.undo();
  await ws.begin().run('rm a');
  const entries = Object.entries(snapshot(path.dirname(ws.options.storeDir)));
  expect(entries.filter(([name, entry]) => !name.includes('.lock/') && !/^\d+00 /.test(entry))).toEqual([]);
});

test('on a full disk no call runs and no restore starts, and both work once there is room', async () => {
  const ws = workspace({ a: 'a' });
  const turn = ws.begin();
  let free = fillDisk();
  await expect(turn.run('rm a')).rejects.toThrow(/^Nothing was changed.*no room left/);
  await expect(turn.write('a', 'b')).rejects.toThrow(/^Nothing was changed.*no room left/);
  expect(ws.read('a')).toBe('a');
  free();
  await turn.run('printf c >a');
  await turn.finish();
  free = fillDisk();
  await expect(ws.undo()).rejects.toThrow(/^Nothing was restored.*no room left/);
  free();
  await ws.undo();
  expect(ws.read('a')).toBe('a');
});

test('a turn that fills the disk can be undone once there is room', async () => {
  const ws = workspace({ a: 'a', b: 'b' });
  const turn = ws.begin();
  await turn.run('rm a; printf changed >b');
  const free = fillDisk();
  await expect(turn.finish()).rejects.toThrow(/cannot be undone until.*no room left/);
  free();
  await ws.undo();
  expect([ws.read('a'), ws.read('b')]).toEqual(['a', 'b']);
});

test('only the newest checkpoints are kept', async () => {
  const ws = workspace();
  for (let at = 0; at <= KEPT.records; at++) {
    const turn = ws.begin();
    await turn.write('a', String(at));
    await turn.finish();
  }
  const kept = await ws.store.list();
  expect([kept.length, kept[0].id]).toEqual([KEPT.records, 'turn-2']);
});

test('the store of a workspace that was long unused goes, and no other folder', async () => {
  const ws = workspace();
  const sibling = (name) => path.join(path.dirname(ws.options.storeDir), name);
  for (const name of ['old', 'recent']) await workspace({}, { storeDir: sibling(name) }).turn('touch a');
  fs.mkdirSync(sibling('foreign'));
  const longAgo = new Date(Date.now() - KEPT.ageMs - DAY_MS);
  for (const name of ['old/store.json', 'foreign']) fs.utimesSync(sibling(name), longAgo, longAgo);
  await ws.turn('touch a');
  expect(fs.readdirSync(sibling('.'))).toEqual(['foreign', 'one', 'recent']);
});

test('a store of a later format is refused, and left as it is', async () => {
  const ws = workspace({ a: 'a' });
  await ws.turn('touch b');
  const { storeDir } = ws.options;
  fs.writeFileSync(path.join(storeDir, 'store.json'), JSON.stringify({ oxbowCheckpoints: 2, workspace: ws.root }));
  const before = snapshot(storeDir);
  await expect(ws.turn('rm a')).rejects.toThrow('A newer Oxbow');
  expect(snapshot(storeDir)).toEqual(before);
});
