import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scroller } from '../../src/frontends/tui/screens/scroller.ts';
import { unstyled } from '../../src/frontends/tui/terminal/matches.ts';

const press = (scroller, ...keys) =>
  keys.map((key) => scroller.press(/^(up|down|page\w+|enter|esc)$/.test(key) ? { name: key } : { text: key }));
const tall = (heights) => ({
  count: () => heights.length,
  draw: (item, _, isCurrent) =>
    Array.from({ length: heights[item] }, (_, row) => `${isCurrent ? '>' : ''}${item}.${row}`),
});

test('any keys leave a full page of consecutive rows, with the cursor on it', () => {
  const keys = fc.array(fc.constantFrom('up', 'down', 'j', 'pageup', 'pagedown', 'g', 'G'));
  const heights = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, size: 'medium' });
  const property = fc.property(heights, keys, fc.boolean(), (heights, keys, hasCursor) => {
    const scroller = new Scroller(tall(heights), { hasCursor });
    const all = heights.flatMap((_, item) => tall(heights).draw(item));
    for (const key of keys) {
      press(scroller, key);
      const rows = scroller.rows(20, 6).filter(Boolean);
      const first = all.indexOf(rows[0].replace('>', ''));
      expect(rows.map((row) => row.replace('>', ''))).toEqual(all.slice(first, first + 6));
      expect(rows).toHaveLength(Math.min(6, all.length));
      expect(rows.some((row) => row[0] === '>')).toBe(hasCursor);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([true, false])('going down shows every row, of items taller than the page too (cursor: %s)', (hasCursor) => {
  const scroller = new Scroller(tall([1, 15, 2, 8]), { hasCursor });
  const seen = new Set();
  for (let step = 0; step < 30; step++) {
    for (const row of scroller.rows(20, 5)) seen.add(row.replace('>', ''));
    press(scroller, 'down');
  }
  expect(seen.size).toBe(26);
});

test('a search goes round the ends, and draws only what is near the page', () => {
  const drawn = new Set();
  const text = (item) => (item % 400_000 === 7 ? `Needle ${item}` : 'hay');
  const draw = (item) => drawn.add(item) && text(item);
  const scroller = new Scroller({ count: () => 500_000, draw, text }, { hasCursor: true });
  press(scroller, '/needle', 'enter');
  expect(scroller.cursor).toBe(7);
  press(scroller, 'N');
  expect(scroller.rows(20, 10).map(unstyled)).toContain('Needle 400007');
  expect(drawn.size).toBeLessThan(60);
  press(scroller, '/NEEDLE', 'enter');
  expect(scroller.searchBar(60).rows[0]).toContain('not found');
  expect(press(scroller, 'esc', 'esc')).toEqual([true, false]);
});

test.each(['start', undefined])('a search takes text that spells the name of a key (paste: %s)', (paste) => {
  const lines = ['hay', 'the backspace key'];
  const text = (item) => lines[item];
  const scroller = new Scroller({ count: () => lines.length, draw: text, text }, { hasCursor: true });
  press(scroller, '/');
  scroller.press({ text: 'backspace', paste });
  press(scroller, 'enter');
  expect(scroller.cursor).toBe(1);
});

test('it follows new items until it is scrolled away', () => {
  const heights = [4, 4];
  const scroller = new Scroller(tall(heights), { follows: true });
  const last = () => scroller.rows(20, 3).at(-1);
  expect(last()).toBe('1.3');
  heights.push(2);
  expect(last()).toBe('2.1');
  press(scroller, 'up');
  heights.push(1);
  expect(last()).toBe('2.0');
  press(scroller, 'pagedown');
  heights.push(1);
  expect(last()).toBe('4.0');
});
