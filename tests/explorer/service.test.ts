import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { substitute } from '../../src/features/explorer/matching.ts';
import { filesService } from '../../src/features/explorer/service.ts';
import { Document } from '../../src/frontends/tui/screens/files/document.ts';
import { readTree, tempFolder } from '../support/folders.ts';
import { repository } from '../support/repository.ts';

const literal = (pattern) => ({ pattern, isRegex: false, matchesCase: true });
const regex = (pattern) => ({ pattern, isRegex: true, matchesCase: true });

function explorer(files) {
  const [root, keptFolder, told] = [tempFolder(files), tempFolder(), []];
  const tell = (text) => told.push(text);
  const service = filesService({ root, folders: () => [root], keptFolder, secretEnvNames: [], tell });
  onTestFinished(() => service.dispose());
  const at = (name) => path.join(root, name);
  async function replace(name, query, replacement, only) {
    const { version } = await service.read(at(name));
    return service.replace({ file: at(name), version, query, replacement, only });
  }
  return { root, service, at, told, replace, bytes: (name) => fs.readFileSync(at(name), 'latin1') };
}

test('a replace keeps the BOM, endings, mode, links and bytes that are not UTF-8, and is taken back', async () => {
  const { service, at, replace, bytes } = explorer({
    'run.sh': '\ufeffa one \r\nb é\nc one',
    old: Buffer.from('caf\xe9 one\x85\n', 'latin1'),
  });
  const before = bytes('run.sh');
  fs.chmodSync(at('run.sh'), 0o751);
  fs.linkSync(at('run.sh'), at('hard'));
  fs.symlinkSync('run.sh', at('soft'));
  expect(await replace('soft', literal('one'), '$&1')).toEqual({ count: 2, grewBy: 0 });
  await replace('soft', regex('^(\\w)|\\s+$'), '<$1>\\n', [0]);
  expect(fs.readFileSync(at('hard'), 'utf8')).toBe('\ufeff<a>\r\n $&1 \r\nb é\nc $&1');
  expect([fs.readlinkSync(at('soft')), fs.statSync(at('run.sh')).mode & 0o777]).toEqual(['run.sh', 0o751]);
  await service.undo();
  await service.undo();
  expect(bytes('hard')).toBe(before);

  await expect(replace('old', literal('one'), 'ü')).rejects.toThrow('not UTF-8');
  await replace('old', literal('one'), 'two');
  expect(bytes('old')).toBe('caf\xe9 two\x85\n');
  fs.appendFileSync(at('old'), 'later');
  expect(await service.undo()).toMatchObject({ beside: at('old.reverted') });
  expect([bytes('old'), bytes('old.reverted')]).toEqual(['caf\xe9 two\x85\nlater', 'caf\xe9 one\x85\n']);
});

test('a replace is refused when the file has changed, is read-only or huge, or would cut an emoji', async () => {
  const { service, at, replace, bytes } = explorer({ a: 'one 😀', huge: 'é'.repeat(4_000_001) });
  const { version } = await service.read(at('a'));
  fs.writeFileSync(at('a'), 'ONE 😀');
  const stale = { file: at('a'), version, query: literal(' '), replacement: '' };
  await expect(service.replace(stale)).rejects.toThrow('has changed on disk');
  await expect(replace('a', regex('\\-?.$'), 'x')).rejects.toThrow('cuts a character');
  await expect(replace('a', regex('('), 'x')).rejects.toThrow('Unterminated group');
  await expect(replace('huge', literal('é'), 'e')).rejects.toThrow('over 8 MB');
  expect((await service.read(at('huge'))).traits).toEqual(['first 8 MB of 8 MB']);
  expect([bytes('a').slice(0, 4), await service.lastChange()]).toEqual(['ONE ', undefined]);
});

test('a literal replace is a split and a join, and no regex touches a line ending', () => {
  const text = fc.array(fc.constantFrom('a', 'b', '.', '$', ' ', '😀', '\n', '\r\n')).map((parts) => parts.join(''));
  const [pattern, replacement] = [fc.constantFrom('a', 'aa', '.', '$', '😀 '), fc.constantFrom('', '$1', '\\n', 'aa')];
  const source = fc.constantFrom('^', '$', '\\s*', '.*', '[^a]+');
  const endings = (content) => content.match(/\r?\n|\r/g);
  fc.assert(
    fc.property(text, pattern, replacement, source, (content, from, to, expression) => {
      expect(substitute(content, { query: literal(from), replacement: to }).text).toBe(content.split(from).join(to));
      expect(endings(substitute(content, { query: regex(expression), replacement: 'x' }).text)).toEqual(
        endings(content),
      );
    }),
    { seed: 1 },
  );
});

test('nothing is made or renamed over something, or outside the project', async () => {
  const { service, at, root, told } = explorer({ a: 'a', A: 'A', 'src/b': 'b' });
  const outside = tempFolder({ theirs: '' });
  fs.symlinkSync('nowhere', at('dangling'));
  fs.symlinkSync(outside, at('out'));
  for (const taken of ['A', 'src', 'dangling']) {
    await expect(service.rename(at('a'), at(taken))).rejects.toThrow('exists already');
    await expect(service.create(at(taken), false)).rejects.toThrow('exists already');
  }
  await expect(service.rename(at('src'), at('src/inner'))).rejects.toThrow('into itself');
  await expect(service.delete(at('out/theirs'))).rejects.toThrow('outside the project');
  await expect(service.create(at('.git/hooks/pre-commit'), false)).rejects.toThrow("git's own");
  await expect(service.delete(root)).rejects.toThrow("project's folders");
  await service.rename(at('a'), at('new/deep/a'));
  expect(told).toEqual(['The user renamed "a" to "new/deep/a".']);
  await service.delete(at('out'));
  expect(fs.readdirSync(outside)).toEqual(['theirs']);
  await service.undo();
  expect(await service.undo()).toEqual({ path: at('a'), movedFrom: at('new/deep/a') });
  expect([await service.undo(), fs.readlinkSync(at('out'))]).toEqual([undefined, outside]);
});

test.each(['the same disk', 'another disk'])(
  'a deleted folder comes back whole from %s, beside a newer one',
  async (disk) => {
    const { service, at, root } = explorer({ 'src/a': 'a', 'src/deep/b': 'b' });
    fs.chmodSync(at('src/a'), 0o700);
    fs.symlinkSync('../a', at('src/deep/link'));
    const rename = fs.renameSync;
    const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
      const crosses = disk === 'another disk' && from.startsWith(root) !== to.startsWith(root);
      if (crosses) throw Object.assign(new Error('cross-device link'), { code: 'EXDEV' });
      rename(from, to);
    });
    onTestFinished(() => spy.mockRestore());
    await service.delete(at('src'));
    expect(fs.readdirSync(root)).toEqual([]);
    await service.create(at('src/new'), false);
    expect(await service.undo()).toMatchObject({ beside: at('src.reverted') });
    expect(readTree(root)).toEqual({ 'src/new': '', 'src.reverted/a': 'a', 'src.reverted/deep/b': 'b' });
    expect(fs.readlinkSync(at('src.reverted/deep/link'))).toBe('../a');
    expect(fs.statSync(at('src.reverted/a')).mode & 0o777).toBe(0o700);
  },
);

test.runIf(process.platform === 'linux')(
  'odd names are listed and can be renamed, and a pipe is not opened',
  async () => {
    const { service, at, root } = explorer({ b10: '', B2: '', 'a:1': '', 'z/in': '' });
    fs.writeFileSync(Buffer.from(at('caf\xe9'), 'latin1'), 'text');
    execFileSync('mkfifo', [at('pipe')]);
    expect(await service.list(root)).toMatchObject({
      folders: ['z'],
      files: ['a:1', 'B2', 'b10', 'caf\udce9', 'pipe'],
    });
    expect((await service.read(at('pipe'))).problem).toMatch(/pipe/);
    await service.rename(at('caf\udce9'), at('café'));
    expect((await service.read(at('café'))).text).toBe('text');
    expect(await service.locate('a:1')).toEqual({ path: at('a:1'), isFolder: false });
    for (const typed of ['B2:7', 'B2:7:3:', '@"B2":7-9']) expect((await service.locate(typed)).line).toBe(7);
  },
);

test('changed lines are those that differ from the last commit, staged or not', async () => {
  const { service, at, root } = explorer({});
  const { write, git } = repository({ a: '1\n2\n3\n4\n5\n6\n' }, root);
  write({ a: 'one\n2\n4\n5\n6\n' });
  git('add', 'a');
  write({ a: 'one\n2\n4\n5\nx\ny\n6\n' });
  expect(await service.changedLines(at('a'))).toEqual([
    { kind: 'changed', first: 1, last: 1 },
    { kind: 'removed', first: 2, last: 2 },
    { kind: 'added', first: 5, last: 6 },
  ]);
});

test('a large folder is listed in part at first, then whole, and then only when it changes', async () => {
  const { service, root } = explorer(Object.fromEntries(Array.from({ length: 2001 }, (_, at) => [`f${at}`, ''])));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const first = await service.list(root);
  const whole = await service.list(root, first.stamp);
  expect([first.isPartial, whole.isPartial, whole.files.length, whole.files[10]]).toEqual([
    true,
    undefined,
    2001,
    'f10',
  ]);
  expect(await service.list(root, whole.stamp)).toBeUndefined();
});

test('a place follows its line through changes above and below it', () => {
  const older = new Document('a\n}\nb\n}\nc\n');
  expect(new Document('new\nnew\na\n}\nb\n}\nc\nend\n').placeOf(older, 3)).toBe(5);
  expect(new Document('b\n}\nc\n').placeOf(older, 3)).toBe(1);
});
