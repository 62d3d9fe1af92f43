import { expect, onTestFinished, test } from 'vitest';
import { Journal } from '../../src/history/journal.ts';
import { SessionStore } from '../../src/history/store.ts';
import { tempFolder } from '../support/folders.ts';

function sessionOf(...prompts) {
  const store = new SessionStore(tempFolder(), '/project');
  let journal = new Journal(store, () => {});
  onTestFinished(() => journal.close());
  const say = (text) => journal.append({ type: 'message', message: { role: 'user', text }, turn: text });
  prompts.forEach(say);
  return {
    say,
    now: () => journal,
    texts: () => journal.context.messages.map(({ text }) => text),
    restart() {
      journal.close();
      journal = Journal.resume(store, () => {}, journal.id).journal;
    },
  };
}

test('rewinds hold after a restart, and are reversed newest first', () => {
  const session = sessionOf('one', 'two', 'three');
  session.now().append({ type: 'rewind', id: 'a', turn: 'three' });
  session.now().append({ type: 'rewind', id: 'b', turn: 'two' });
  session.restart();
  expect([session.texts(), session.now().lastRewind()]).toEqual([['one'], 'b']);
  session.now().append({ type: 'redo', rewind: 'b' });
  expect([session.texts(), session.now().lastRewind()]).toEqual([['one', 'two'], 'a']);
  session.say('other');
  expect(session.now().lastRewind()).toBeUndefined();
  session.restart();
  expect(session.texts()).toEqual(['one', 'two', 'other']);
});

test('a rewind does not end plan mode', () => {
  const session = sessionOf('one');
  session.now().append({ type: 'plan', on: true });
  session.now().append({ type: 'rewind', id: 'a', turn: 'one' });
  expect([session.texts(), session.now().context.plan]).toEqual([[], true]);
});
