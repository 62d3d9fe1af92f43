import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeBody } from '../../src/providers/transport/encode.ts';

const LONG = 'é'.repeat(30_000);
const message = fc.record(
  { text: fc.constantFrom('', 'a', LONG), parts: fc.constantFrom([], {}, [1], [null], [{ a: 1 }], [{ a: 1, b: 2 }]) },
  { requiredKeys: ['text'] },
);
const change = fc.record({ at: fc.nat(12), removed: fc.nat(2), added: fc.array(message, { maxLength: 5 }) });

test('a body is its own JSON, however it differs from those before it', () => {
  fc.assert(
    fc.property(fc.array(change, { maxLength: 8, size: 'max' }), (changes) => {
      const sender = {};
      let messages = [];
      for (const { at, removed, added } of changes) {
        messages = structuredClone(messages.toSpliced(at, removed, ...added));
        const body = { limit: at, messages };
        expect(Buffer.concat(encodeBody(sender, body)).toString() === JSON.stringify(body)).toBe(true);
      }
    }),
    { seed: 5, numRuns: 100 },
  );
});

test('what a request shares with the one before it is not encoded again', () => {
  const sender = {};
  const bodyOf = (length) => ({ messages: Array.from({ length }, () => ({ text: LONG })) });
  const [, block] = encodeBody(sender, bodyOf(4));
  expect(encodeBody(sender, bodyOf(5))[1]).toBe(block);
});
