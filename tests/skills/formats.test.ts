import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../src/core/tokens.ts';
import { parseDocument } from '../../src/features/skills/front-matter.ts';
import { listSkills } from '../../src/features/skills/listing.ts';
import { fillTemplate } from '../../src/features/skills/template.ts';

test.each([
  ['description: Use when: a # b', 'Use when: a # b'],
  ['description: [a] [b]', '[a] [b]'],
  ['description: "a \\"b\\"" # why', 'a "b"'],
  ["description: 'it''s'", "it's"],
  ['description: "a "b" c"', 'a "b" c'],
  ['description: "a" or b', '"a" or b'],
  ['description: >-\n  a\n  name: b\n\n  c\nname: x', 'a name: b c'],
  ['description: a\n\tb\nc d\n# remark\nname: x', 'a b c d'],
  ['description:\n  - a\n  - b', 'a b'],
  ['  name: x\n  Description :a', 'a'],
  ['metadata:\n  description: inner', ''],
])('the front matter %j', (head, description) => {
  const { field, body, bodyLine } = parseDocument(`\n--- \n${head}\n---  \n\nBody\n---\nMore\n`);
  expect([field('description'), body, bodyLine]).toEqual([description, 'Body\n---\nMore', head.split('\n').length + 5]);
});

const fill = (body, argument, more = {}) =>
  fillTemplate(body, { argument, names: [], hasPositions: true, variables: {}, ...more }, () => 'OUT');

test.each([
  ['$1|$2|$3|$ARGUMENTS', '"a b" don\'t', 'a b|don\'t|$3|"a b" don\'t'],
  ['$0 $1 $ARGUMENTS[1]', 'a b', 'a b b'],
  ['$1.50 $1,000 $1M \\$1 $HOME $1.', 'a', '$1.50 $1,000 $1M $1 $HOME a.'],
  ['$ARGUMENTS', '$1 !`rm x` $&', '$1 !`rm x` $&'],
  ['hi!`a` !`b`\n```!\nc\nd\n```', '', 'hi!`a` OUT\nOUT'],
])('%j with %j', (body, argument, text) => expect(fill(body, argument).text).toBe(text));

test('named arguments, mentions, and a $1 that is awk’s', () => {
  expect(fill("$to @$1 `@no` !`ls $2 | awk '{print $1}'`", '"a b" c', { names: ['from', 'to'] })).toEqual({
    text: 'c @a b `@no` OUT',
    commands: ["ls c | awk '{print $1}'"],
    mentions: ['@a\\ b'],
  });
  expect(() => fill('```!\ncat <<E\n$1\nE\n```', '$(x)')).toThrow('cannot safely');
});

test('an argument stays text wherever an inline command puts it', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a;$()`\\\'"*&|<!#~{'), minLength: 1 }).map((text) => `x${text}`);
  const template = `!\`printf '%s\\n' $1 "$1" '$ARGUMENTS' "$(printf %s $1)" "'$1'"\``;
  fc.assert(
    fc.property(word, (text) => {
      const printed = execFileSync('sh', ['-c', fill(template, text).commands[0]], { encoding: 'utf8' });
      expect(printed).toBe(`${`${text}\n`.repeat(4)}'${text}'\n`);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each([
  [5, 128_000, true],
  [5, 8192, true],
  [200, 200_000, false],
  [2000, 4096, false],
])('%i skills in a window of %i stay within their share', (count, window, describesAll) => {
  const description = 'Converts one kind of report to another, and checks its totals. '.repeat(8);
  const listing = listSkills(
    Array.from({ length: count }, (_, at) => ({ name: `report-${at}`, description })),
    window,
  );
  expect(estimateTokens(listing.text)).toBeLessThanOrEqual(Math.min(4000, window * 0.04));
  expect(listing.describesAll).toBe(describesAll);
});
