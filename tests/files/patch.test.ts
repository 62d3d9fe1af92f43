import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applySplices, encode } from '../../src/features/files/byte-string.ts';
import { parsePatch } from '../../src/features/files/patch/parse.ts';
import { planHunks } from '../../src/features/files/patch/splices.ts';
import { setUp } from '../support/cli.ts';
import { latin1, numbered, workspace } from './workspace.ts';

const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const update = (...lines) => patchOf('*** Update File: a', ...lines);
const apply = (ws, input) => ws.call('apply_patch', { input });
const namesIn = (ws) => fs.readdirSync(ws.root, { recursive: true }).sort();

const TWINS = 'class A:\n  def f():\n    pass\nclass B(A):\n  def f():\n    pass\n';

test.each([
  ['no @@', 'a\nb\n', [' a', '-b', '+$&'], 'a\n$&\n'],
  ['stacked anchors', TWINS, ['@@ class B', '@@ def f():', '-    pass', '+    go'], TWINS.replace(/pass\n$/, 'go\n')],
  ['the anchor as a kept line', 'f:\n x\ng:\n x\n', ['@@ g:', ' g:', '- x', '+ y'], 'f:\n x\ng:\n y\n'],
  ['one anchor for two hunks', 'f:\na\nb\nc\n', ['@@ f:', '-a', '@@ f:', '-c'], 'f:\nb\n'],
  ['a kept hunk as an anchor', 'x\nm\nx\nx\n', ['@@', ' m', '@@', '-x', '+y'], 'x\nm\ny\nx\n'],
  ['equal hunks in order', 'x\n-\nx\n', ['@@', '-x', '+1', '@@', '-x', '+2'], '1\n-\n2\n'],
  ['End of File', 'x\ny\nx\n', ['-x', '+z', '*** End of File'], 'x\ny\nz\n'],
  ['only added lines', 'a', ['@@', '+b', ''], 'a\nb'],
  ['an empty file', '', ['+a'], 'a\n'],
  ['line numbers', 'a\nb\n', ['@@ -7,1 +7,1 @@ f()', '-b', '+c'], 'a\nc\n'],
  ['a bare empty line', 'a\n\nb\nc\n', [' a', '', '-b', '', '@@', '-c'], 'a\n\n'],
  ['BOM and mixed endings', '\ufeffa\r\nb\nc\r\n', ['-a', '+A', ' b', '+B', ' c'], '\ufeffA\r\nb\nB\nc\r\n'],
  ['spaces for tabs', 'f {\n\ta\n}\n', [' f {', '     a', '+        b', ' }'], 'f {\n\ta\n\t\tb\n}\n'],
  ['straight quotes', '“a” \nb\n', [' "a"', '-b', '+"c"'], '“a” \n"c"\n'],
  ['a marker as a kept line', '*** End Patch\nb\n', [' *** End Patch', '-b'], '*** End Patch\n'],
])('a hunk with %s', async (_, before, lines, after) => {
  const ws = workspace({ a: before });
  expect((await apply(ws, update(...lines))).text).toMatch(/^Updated a/);
  expect(ws.text('a')).toBe(after);
});

test.each([
  [update('-x', '+y'), 'fits at line 1 and at line 3'],
  [update('-const value = 3;', '+y'), /nearest lines.*\n2:const value = 2;/s],
  [update('-const value = 1;', '+const value = 2;'), 'applied already'],
  [update('-end', '@@', '-const value = 2;'), /Hunk 2 fits at line 2.*order of the file/],
  [update('-const value = 2;', '*** End of File'), 'not the end of the file'],
  [update('@@ nowhere', '-end'), 'no line has "nowhere"'],
  [update('@@ end', '+y'), 'Give a kept line'],
  [update('-end', '+// ... rest unchanged'), 'would replace real code'],
  [patchOf('*** Add File: a', '+y'), 'Read it before you overwrite it'],
  [patchOf('*** Update File: a', '*** Move to: b'), 'never overwrites'],
  [patchOf('*** Delete File: aa.txt'), 'does not exist'],
  [patchOf('*** Update File: b', '+é'), 'not UTF-8'],
])('a patch that does not fit says why, and only reads: %j', async (input, message) => {
  const ws = workspace({ a: 'x\nconst value = 2;\nx\nend\n', b: latin1('é\n') });
  const call = await ws.prepare('apply_patch', { input: input.replace('\n', '\n*** Add File: new\n+1\n') });
  expect(call.effects.every(({ kind }) => kind === 'read')).toBe(true);
  expect((await ws.run(call)).text).toMatch(message);
  expect(namesIn(ws)).toEqual(['a', 'b']);
});

test.each([
  ['--- a\n+++ b', 'has this form'],
  ['*** Begin Patch\n*** Add File: a\n+1', 'cut off'],
  [update('@@', 'x'), 'Line 4 of the patch, "x": every line of a hunk'],
  [update(' x'), 'changes nothing'],
  [patchOf('*** Add File: a', '+1', '2'), 'starts with "+"'],
  [patchOf('*** Edit File: a'), 'expected "*** Add File'],
  [`apply_patch <<EOF\n${update('+x')}\nEOF\nnpm test`, 'alone'],
])('a malformed patch is refused: %j', (input, message) => {
  expect(() => parsePatch(input)).toThrow(message);
});

const MANY = patchOf(
  ...['*** Add File: new/deep/n', '+n', '*** Delete File: gone', '*** Delete File: link'],
  ...['*** Update File: run.sh', '*** Move to: bin/run', '-1', '+2', '*** Update File: bin/run', '-2', '+3'],
  ...['*** Delete File: crlf', '*** Add File: crlf', '+new'],
);

function many() {
  const ws = workspace({ gone: 'g\n', 'run.sh': '1\n', crlf: 'old\r\n', kept: 'k' });
  fs.chmodSync(ws.at('run.sh'), 0o755);
  fs.symlinkSync('kept', ws.at('link'));
  return ws;
}

test('one call adds, deletes, moves and rewrites, with the effects of each and one preview', async () => {
  const ws = many();
  const call = await ws.prepare('apply_patch', { input: MANY });
  expect(call.effects.map((effect) => ({ ...effect, path: path.relative(ws.root, effect.path) }))).toEqual([
    { kind: 'write', path: 'new/deep/n' },
    { kind: 'write', path: 'gone', removes: true },
    { kind: 'write', path: 'link', removes: true },
    { kind: 'write', path: 'run.sh', removes: true, moves: true },
    { kind: 'write', path: 'bin/run' },
    { kind: 'write', path: 'bin/run' },
    { kind: 'write', path: 'crlf' },
  ]);
  expect(call.preview.files[3]).toMatchObject({ movedFrom: 'run.sh', diff: { hunks: [{ lines: ['-1', '+2'] }] } });
  expect((await ws.run(call)).summary).toBe('+4 -4');
  expect(namesIn(ws)).toEqual(['bin', 'bin/run', 'crlf', 'kept', 'new', 'new/deep', 'new/deep/n']);
  expect([ws.text('bin/run'), ws.text('crlf')]).toEqual(['3\n', 'new\r\n']);
  expect(fs.statSync(ws.at('bin/run')).mode & 0o777).toBe(0o755);
});

test('a failure on the disk puts back every earlier step', async () => {
  const ws = many();
  const names = namesIn(ws);
  const result = await apply(ws, MANY.replace('*** End Patch', '*** Add File: kept/below\n+x\n$&'));
  expect(result.text).toMatch(/is a file, not a folder\. No file was changed\.$/);
  expect(namesIn(ws)).toEqual(names);
  expect(['gone', 'run.sh', 'crlf', 'link'].map((name) => ws.text(name))).toEqual(['g\n', '1\n', 'old\r\n', 'k']);
});

test('a file that changed since it was read, or during the approval, stops the whole patch', async () => {
  const ws = many();
  const call = await ws.prepare('apply_patch', { input: MANY });
  await ws.read('crlf');
  fs.writeFileSync(ws.at('crlf'), 'own\r\n');
  expect((await ws.run(call)).text).toMatch('crlf changed while this call waited');
  expect((await apply(ws, MANY)).text).toMatch('crlf has changed since you read it');
  expect(ws.text('gone')).toBe('g\n');
  await ws.read('crlf');
  await apply(ws, MANY);
  expect((await ws.edit('crlf', 'new', 'newer')).isError).toBeUndefined();
});

test('a path through a link that the patch deletes is refused', async () => {
  const ws = many();
  await ws.read('kept');
  expect((await apply(ws, patchOf('*** Delete File: link', '*** Add File: link', '+x'))).text).toMatch('symbolic link');
  expect(ws.text('link')).toBe('k');
});

test('a patch of a secrets file counts as a read, and tells nothing of its lines', async () => {
  const ws = workspace({ '.env': 'TOKEN=hunter2\nPORT=1\n' });
  for (const old of ['TOKEN=hunter', 'PORT=1']) {
    const call = await ws.prepare('apply_patch', { input: patchOf('*** Update File: .env', `-${old}`, '+PORT=2') });
    expect(call.effects.map(({ kind }) => kind)).toEqual(['write', 'read']);
    expect(JSON.stringify([call.preview, await ws.run(call)])).not.toMatch('hunter2');
  }
  expect(ws.text('.env')).toBe('TOKEN=hunter2\nPORT=2\n');
});

const patched = (bytes, input) =>
  applySplices(bytes, planHunks({ bytes, isUtf8: true }, parsePatch(input)[0].hunks).splices);

test('any patch gives its lines, and every kept line keeps its bytes', () => {
  const row = fc.record({
    mark: fc.constantFrom(' ', ' ', ' ', '-', '+'),
    text: fc.constantFrom('x', '\t“é” ', '  $& -', '@@', '*** End Patch', '+'),
    ending: fc.constantFrom('\n', '\r\n'),
  });
  const property = fc.property(
    fc.array(row, { maxLength: 40 }),
    fc.boolean(),
    fc.boolean(),
    (drawn, hasBom, isOpen) => {
      const rows = drawn.map((each, at) => ({ ...each, text: `${each.text}${at}` }));
      fc.pre(rows.some(({ mark }) => mark !== ' '));
      const old = rows.filter(({ mark }) => mark !== '+');
      if (isOpen && old.length > 0) old.at(-1).ending = '';
      const bom = hasBom ? '\ufeff' : '';
      const isShown = (at) => [at - 1, at, at + 1].some((near) => (rows[near]?.mark ?? ' ') !== ' ');
      const lines = rows.flatMap(({ mark, text }, at) => (isShown(at) ? mark + text : '@@'));
      const bytes = patched(encode(bom + old.map(({ text, ending }) => text + ending).join('')), update(...lines));
      const result = Buffer.from(bytes, 'latin1').toString();
      expect(result.startsWith('\ufeff')).toBe(hasBom);
      const made = result.slice(bom.length).match(/[^\n]+\n?/g) ?? [];
      const wanted = rows.filter(({ mark }) => mark !== '-');
      expect(made.map((line) => line.replace(/\r?\n$/, ''))).toEqual(wanted.map(({ text }) => text));
      for (const [at, { mark, text, ending }] of wanted.entries()) {
        if (mark === ' ' && (ending || at === wanted.length - 1)) expect(made[at]).toBe(text + ending);
      }
    },
  );
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test('10,000 inexact hunks in 100,000 lines stay within the limit of comparisons', () => {
  const hunks = Array.from({ length: 10_000 }, (_, at) => `@@\n-line  ${at * 10 + 1}\n+new`);
  expect(patched(numbered(100_000), update(hunks.join('\n'))).match(/^new$/gm)).toHaveLength(10_000);
});

test('GPT models get it in the place of edit; others are not told of it, yet it answers, through bash too', async () => {
  const heredoc = `cd src && apply_patch <<EOF\n${update('-two', '+$HOME', '*** Add File: b', '+b')}\nEOF`;
  const calls = [
    ['apply_patch', { patch: patchOf('*** Update File: src/a', '-one', '+two') }],
    ['shell', { command: ['bash', '-lc', heredoc] }],
    ['tool', {}],
  ];
  const steps = [{ calls }, { text: 'Done.' }, { text: 'Done.' }];
  const { run, model, cwd } = await setUp({ files: { 'src/a': 'one\n' }, steps });
  await run(['exec', '--permission-mode', 'full', 'go']);
  expect(fs.readFileSync(path.join(cwd, 'src/a'), 'utf8')).toBe('$HOME\n');
  expect(JSON.stringify([model.requests[0].body, model.results()])).not.toMatch('apply_patch');

  expect((await run(['undo', '--yes'])).code).toBe(0);
  expect(fs.readdirSync(path.join(cwd, 'src'))).toEqual(['a']);
  expect(fs.readFileSync(path.join(cwd, 'src/a'), 'utf8')).toBe('one\n');

  await run(['exec', 'go'], { env: { MODEL: 'openai/gpt-5.1-codex' } });
  const names = model.requests.at(-1).body.tools.map((tool) => tool.function.name);
  expect(names.slice(0, 3)).toEqual(['read', 'write', 'apply_patch']);
  expect(names).not.toContain('edit');
});
