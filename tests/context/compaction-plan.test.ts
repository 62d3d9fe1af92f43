import fc from 'fast-check';
import { expect, test } from 'vitest';
import { leastSizeWith, planCompaction } from '../../src/context/compaction.ts';
import { planPrune } from '../../src/context/prune.ts';
import { sizeOfAll } from '../../src/context/size.ts';
import { Context } from '../../src/history/context.ts';
import { reduced } from '../../src/history/reduce.ts';

const text = fc
  .tuple(fc.constantFrom('word ', '汉字', 'a9F', '😀\n', '{"a":1},'), fc.constantFrom(1, 5, 40, 300, 4000))
  .map(([unit, count]) => unit.repeat(count));
const step = fc.record({
  user: fc.option(fc.record({ text, startsTurn: fc.boolean() }), { freq: 2 }),
  said: text,
  thinking: fc.option(text),
  results: fc.array(fc.record({ text, hasImage: fc.boolean(), pin: fc.option(text, { freq: 2 }) }), { maxLength: 4 }),
});

function contextOf(prompt, steps) {
  const context = new Context([{ type: 'message', message: { role: 'user', text: prompt }, turn: 'first' }]);
  const add = (message, rest = {}) => context.apply({ type: 'message', message, ...rest });
  for (const [at, { user, said, thinking, results }] of steps.entries()) {
    const calls = results.map((_, index) => ({
      type: 'call',
      id: `c${at}x${index}`,
      name: 'read',
      args: { at, index },
    }));
    const parts = [...(thinking ? [{ type: 'thinking', text: thinking }] : []), { type: 'text', text: said }, ...calls];
    add({ role: 'assistant', model: 'm', parts });
    for (const [index, { text, hasImage, pin }] of results.entries()) {
      const images = hasImage ? [{ mediaType: 'image/png', base64: 'AA' }] : undefined;
      add({ role: 'tool', callId: calls[index].id, name: 'read', text, images }, pin ? { pins: { [index]: pin } } : {});
    }
    if (user) add({ role: 'user', text: user.text }, user.startsTurn ? { turn: `t${at}` } : {});
  }
  return context;
}

function expectValid(messages) {
  expect(messages[0].role).toBe('user');
  const calls = messages.flatMap(({ parts = [] }) => parts.flatMap(({ id }) => id ?? []));
  expect(messages.flatMap(({ callId }) => callId ?? [])).toEqual(calls);
  expect(messages.every(({ role, text }) => role !== 'tool' || (text !== '' && text.isWellFormed()))).toBe(true);
}

const history = [text, fc.array(step, { maxLength: 8 }), fc.integer({ min: 200, max: 30_000 })] as const;

test('any history compacts to a valid one that fits, with any summary or none, and keeps a request that can fit', () => {
  fc.assert(
    fc.property(...history, fc.option(text, { nil: undefined }), (prompt, steps, room, summary) => {
      const context = contextOf(prompt, steps);
      const messages = reduced(context.messages, planCompaction(context, room).revision(summary));
      expectValid(messages);
      expect(sizeOfAll(messages)).toBeLessThanOrEqual(room);
      const request = [
        context.usersWords.findLast(({ startsTurn }) => startsTurn).text,
        context.usersWords.at(-1).text,
      ];
      if (leastSizeWith(request) > room * 0.7) return;
      const sent = messages.map(({ role, text, notes }) => (role === 'user' ? text + notes : '')).join();
      for (const words of request) expect(sent.includes(words)).toBe(true);
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('a prune keeps every message and never makes a history larger', () => {
  fc.assert(
    fc.property(...history, (prompt, steps, room) => {
      const context = contextOf(prompt, steps);
      const messages = reduced(context.messages, planPrune(context, room));
      expectValid(messages);
      expect(messages).toHaveLength(context.messages.length);
      expect(sizeOfAll(messages)).toBeLessThanOrEqual(sizeOfAll(context.messages));
    }),
    { seed: 6, numRuns: 200 },
  );
});
