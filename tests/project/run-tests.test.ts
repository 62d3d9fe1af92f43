import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { manifest, ODD_NAME, setUpProject } from './support.ts';

const HEAD = "import test from 'node:test'; import assert from 'node:assert/strict';\n";
const FILES = {
  'package.json': manifest('node --test test/*.js'),
  'test/sum.js': `${HEAD}test('adds', () => {\n  assert.equal(1 + 1, 3);\n});\ntest('later', { skip: true }, () => {});`,
  'test/odd.js': `${HEAD}test(${JSON.stringify(ODD_NAME)}, () => {});`,
};

test.each(['tap', 'spec'])('node:test failures come first, then the counts (%s)', async (reporter) => {
  const { run } = setUpProject({
    ...FILES,
    'package.json': manifest(`node --test --test-reporter ${reporter} test/*.js`),
    'test/broken.js': "import './gone.js';",
  });
  const { text, isError, summary } = await run();
  expect(text).toMatch(/^FAIL test\/broken.js at test\/broken.js:1\n.*Cannot find module 'test\/gone.js'/);
  expect(text).toMatch(
    /\nFAIL adds at test\/sum.js:3\n.*\n {2}2 !== 3\n\[2 failed, 1 passed, 1 skipped\. Command: npm test]$/,
  );
  expect([isError, summary]).toEqual([true, '2 failed, 1 passed, 1 skipped']);
});

test.each(['tap', 'spec'])('a failure is placed by its path, which Node prints as a URL (%s)', async (reporter) => {
  const { run } = setUpProject({
    'package.json': manifest(`node --test --test-reporter ${reporter} tests/*/*.js`),
    'tests/été 100%/sum.js': FILES['test/sum.js'],
    'tests/été 100%/broken.js': 'nothing();',
  });
  const { text } = await run();
  expect(text).toContain('FAIL adds at tests/été 100%/sum.js:3\n');
  expect(text).toContain('nothing is not defined\n  tests/été 100%/broken.js:1\n');
});

test('path and filter narrow the run and stay text, and a filter that matches nothing is no pass', async () => {
  const { run, root } = setUpProject({ ...FILES, "$(touch pwned)'/a.test.js": FILES['test/odd.js'] });
  expect(await run({ filter: ODD_NAME })).toMatchObject({
    isError: false,
    summary: expect.stringMatching(/^1 passed/),
  });
  expect(await run({ path: "$(touch pwned)'" })).toMatchObject({ isError: false, summary: '1 passed' });
  expect(await run({ filter: '.*' })).toMatchObject({ isError: true, summary: 'no tests ran' });
  expect(fs.existsSync(path.join(root, 'pwned'))).toBe(false);
});

test.each(['tap', 'spec'])(
  'a file without tests is no pass, while a suite may have its name (%s)',
  async (reporter) => {
    const { run } = setUpProject({
      'package.json': manifest(`node --test --test-reporter=${reporter}`),
      'sum.js': 'export const sum = 0;',
      'sum.test.js': "import { describe, it } from 'node:test'; describe('sum.js', () => it('works', () => {}));",
    });
    expect(await run({ path: 'sum.js' })).toMatchObject({ isError: true, summary: 'no tests ran' });
    expect(await run()).toMatchObject({ isError: false, summary: '1 passed' });
  },
);

test('failures amid much output fit maxChars, and the rest is in a file', async () => {
  const noise = "test('noise', () => console.log('noise '.repeat(20).concat('\\n').repeat(2500)));";
  const failing = "for (let n = 0; n < 80; n++) test('case ' + n, () => assert.equal(n, -1));";
  const { run, outputDir } = setUpProject({
    'a.test.mjs': HEAD + noise,
    'b.test.mjs': HEAD + failing,
    'c.test.mjs': HEAD + noise,
  });
  const { text, stored } = await run({}, { maxChars: 1500 });
  expect(text.length).toBeLessThanOrEqual(1500);
  expect(text).toMatch(/^FAIL case 0 at b.test.mjs:2\n.*… and \d+ more\n\[80 failed, 2 passed\. /s);
  expect(fs.readFileSync(path.join(outputDir, stored[0].name), 'utf8')).toContain('79 !== -1');
});

test.each([
  ['no-such-runner run', true, 'No tests ran: no-such-runner is not installed'],
  ['node --test test/sum.js || true', true, 'FAIL adds'],
  ['node --test test/odd.js && echo lint failed && exit 3', true, 'The run failed with exit 3 (1 passed)'],
  ['echo fine', false, 'no count of tests'],
])('the script "%s" is not called a pass', async (script, isError, said) => {
  const { run } = setUpProject({ ...FILES, 'package.json': manifest(script) });
  expect(await run()).toMatchObject({ isError, text: expect.stringContaining(said) });
});

test('in a mixed workspace the failing project comes first', async () => {
  const { run } = setUpProject({
    'a/package.json': manifest('node --test'),
    'a/a.test.js': FILES['test/odd.js'],
    'b/package.json': manifest('node --test'),
    'b/b.test.js': FILES['test/sum.js'],
  });
  const { text, isError } = await run();
  expect(text).toMatch(/^FAIL adds at b\/b.test.js:3\n.*\n\n1 passed\. Command: cd a && npm test$/s);
  expect(isError).toBe(true);
  expect((await run({ filter: ODD_NAME })).isError).toBe(false);
});

test('a run that hangs is stopped by the time-out, or by the user once it shows output', async () => {
  const files = { 'package.json': manifest('echo started && sleep 600') };
  expect((await setUpProject(files, { timeoutS: 0.2 }).run()).text).toContain('so the tests did not finish');
  const control = new AbortController();
  const output = await setUpProject(files).run({}, { signal: control.signal, onOutput: () => control.abort() });
  expect(output).toMatchObject({ isError: true, text: expect.stringContaining('Interrupted by the user') });
});

test('through the CLI it takes the policy, and the tests see no key', async () => {
  const steps = () => [{ calls: [['run_tests', {}]] }, { text: 'Done.' }];
  const { run, model, cwd } = await setUp({
    files: { 'package.json': manifest('echo "[$API_KEY]" > ran') },
    steps: [...steps(), ...steps(), ...steps()],
  });
  expect((await run(['exec', '--permission-mode', 'ask', 'go'])).stderr).toContain('npm test');
  await run(['exec', '--plan', '--permission-mode', 'full', 'go']);
  expect(fs.existsSync(path.join(cwd, 'ran'))).toBe(false);
  await run(['exec', '--permission-mode', 'full', 'go']);
  expect(fs.readFileSync(path.join(cwd, 'ran'), 'utf8')).toBe('[]\n');
  expect(model.requests[0].body.messages[0].content).toContain('Project: Node.');
});
