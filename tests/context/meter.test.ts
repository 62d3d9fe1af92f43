import { expect, test } from 'vitest';
import { Meter } from '../../src/context/meter.ts';

const SETUP = 600;
/** A template adds 200 tokens, and the messages are in a script that the tokenizer spells out in bytes. */
const countOf = (messages) => 200 + SETUP + Math.round(messages * 5.7);

test.each([[[800]], [[5000]], [[0, 5000]]])('dense messages of %j tokens are not blamed on the setup', (sizes) => {
  const meter = new Meter();
  for (const size of sizes) meter.observe(SETUP + size, countOf(size), SETUP);
  for (const size of [0, 200]) expect(Math.abs(meter.tokensOf(SETUP + size) - countOf(size))).toBeLessThan(150);
});

test('nor are they when two counts differ only in their setup', () => {
  const meter = new Meter();
  meter.observe(2 * SETUP + 800, SETUP + countOf(800), 2 * SETUP);
  meter.observe(SETUP + 800, countOf(800), SETUP);
  expect(Math.abs(meter.tokensOf(SETUP) - countOf(0))).toBeLessThan(150);
});

test("a template's own tokens in a first, short prompt do not make later text seem dense", () => {
  const meter = new Meter();
  meter.observe(SETUP + 20, SETUP + 20 + 700, SETUP);
  expect(meter.tokensOf(SETUP + 1020) - meter.tokensOf(SETUP + 20)).toBeLessThan(1700);
});
