import { createRequire } from 'node:module';
import fc from 'fast-check';
import { parse } from 'unbash';
import { expect, test } from 'vitest';
import { shellPatches } from '../../scripts/build/shell-patches.mjs';
import { patchedBundle } from '../providers/bundle.ts';

const bundle = patchedBundle("export { parse } from 'unbash';", shellPatches);

test('each here-document gets the body that it got before', () => {
  const patched = createRequire(import.meta.url)(bundle).parse;
  const lines = fc
    .array(fc.constantFrom(' <<A', " <<-'B'", ' <<', '; cat', ' | cat', ' $(cat', ')', '\none\nA', '\ntwo\nB', '\n'), {
      maxLength: 10,
    })
    .map((pieces) => `cat <<A${pieces.join('')}\nthree\nA\nfour\nB\n`);
  fc.assert(
    fc.property(lines, (line) => void expect(JSON.stringify(patched(line))).toBe(JSON.stringify(parse(line)))),
    { seed: 1, numRuns: 300 },
  );
});
