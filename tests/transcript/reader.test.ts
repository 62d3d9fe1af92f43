import { expect, test } from 'vitest';
import { Journal } from '../../src/history/journal.ts';
import { LogReader } from '../../src/history/reader.ts';
import { SessionStore } from '../../src/history/store.ts';
import { tempFolder } from '../support/folders.ts';

function open() {
  const folder = tempFolder();
  const journal = new Journal(new SessionStore(folder, folder), () => {});
  const reader = new LogReader(() => journal);
  const say = (text, turn = text) => journal.append({ type: 'message', message: { role: 'user', text }, turn });
  const texts = async () => (await reader.items(0, (await reader.extent()).count)).flat().map(({ text }) => text);
  return { journal, reader, say, texts };
}

test('a very long message comes in pieces that add up to it, each of which can be read alone', async () => {
  const { reader, say, texts } = open();
  const long = `${'語'.repeat(300_000)}needle${'line\n'.repeat(20_000)}`;
  say(long, 'one');
  const pieces = await texts();
  expect(pieces.length).toBeGreaterThan(20);
  expect(pieces.join('') === long).toBe(true);
  expect((await reader.items(await reader.find('needle', 0, 1), 1))[0][0].text).toContain('needle');
});

test('it keeps up with a rename, a rewind and a redo, and searches round the ends', async () => {
  const { journal, reader, say, texts } = open();
  expect(await texts()).toEqual([]);
  for (const text of ['a1', 'b', 'a2']) say(text);
  expect([await reader.find('a', 3, 1), await reader.find('a', 1, -1), await reader.find('a', 1, 1)]).toEqual([
    1, 3, 3,
  ]);
  journal.rename('A title of another length');
  say('c');
  expect(await texts()).toEqual(['a1', 'b', 'a2', 'c']);
  journal.append({ type: 'rewind', id: 'r', turn: 'b' });
  expect(await texts()).toEqual(['a1']);
  journal.append({ type: 'redo', rewind: 'r' });
  expect(await texts()).toEqual(['a1', 'b', 'a2', 'c']);
});
