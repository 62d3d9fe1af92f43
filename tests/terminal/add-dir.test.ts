import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { repl } from '../support/terminal.ts';

test('an added folder counts at once, is undone and remembered, and can be removed', async () => {
  const write = (file) => ['write', { path: file, content: 'new' }];
  const search = [
    ['grep', { pattern: 'needle', path: '../my lib' }],
    ['glob', { pattern: '*.txt', path: '../my lib' }],
  ];
  const steps = [
    ...[{ calls: [write('first.txt')] }, { text: 'One.' }],
    ...[{ calls: [...search, write('../my lib/new.txt')] }, { text: 'Two.' }],
    ...[{ calls: [search[0]] }, { text: 'Three.' }],
    { calls: [write('../my lib/new.txt')] },
  ];
  const { tty, base, model, run } = await repl({ steps, cols: 160 });
  const lib = path.join(base, 'my lib');
  writeFiles(lib, { 'a.txt': 'a needle\n' });
  const sent = (at) => model.requests[at].body.messages;
  const say = async (text, expected) => {
    tty.send(text);
    await tty.waitFor(expected);
    await tty.idle();
  };
  await say('one', 'One.');
  expect(JSON.stringify(sent(1))).not.toContain('Folders added');
  await say('/add-dir ~', 'cannot be added: it holds your whole home folder');
  await say('/add-dir ../nowhere', 'There is no folder');
  await say('/add-dir ../my\\ lib', `Added ${lib}.`);
  await say('two', 'Two.');
  expect(sent(2).slice(0, sent(1).length)).toEqual(sent(1));
  expect(sent(2).at(-1).content).toContain(`Folders added to the workspace: "${lib}"`);
  expect(sent(3).at(-3).content).toContain('a needle');
  expect(sent(3).at(-2).content).toContain('a.txt');
  expect(fs.existsSync(path.join(lib, 'new.txt'))).toBe(true);
  tty.send('/undo');
  await tty.asked('new.txt');
  tty.type('\r');
  await tty.waitFor('/redo reverses');
  expect(fs.readdirSync(lib)).toEqual(['a.txt']);

  await run(['exec', 'three']);
  expect(JSON.stringify(sent(4))).toContain('Folders added');
  expect(sent(5).at(-1).content).toContain('a needle');

  tty.send('/add-dir');
  await tty.asked(`Remove ${lib}`);
  tty.type('2');
  await tty.waitFor(`Removed ${lib}`);
  tty.send('four');
  await tty.asked('Allow write');
  expect(sent(6).at(-1).content).toContain('none any more');
});
