import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readChanges } from '../../src/features/git-flows/changes.ts';
import { pull } from '../../src/features/git-flows/pull.ts';
import { native } from '../../src/system/files/byte-names.ts';
import { Git } from '../../src/system/git/run.ts';
import { tempFolder } from '../support/folders.ts';
import { repository } from '../support/repository.ts';

const LATIN_1_NAME = 'caf\udce9.cfg';
const takesAnyName = process.platform === 'linux';

const hostAt = (root) => ({
  git: new Git(root, []),
  signal: new AbortController().signal,
  secrecy: async () => () => false,
  progress() {},
  tell() {},
});

/** A clone that ignores `ignored`, and whose upstream has since added the file `added`. */
function cloneBehind(added, ignored) {
  const theirs = repository({ 'a.txt': 'one\n' });
  const root = tempFolder();
  theirs.git('clone', '-q', theirs.root, root);
  fs.writeFileSync(path.join(root, '.git/info/exclude'), ignored);
  fs.mkdirSync(path.dirname(path.join(theirs.root, added)), { recursive: true });
  fs.writeFileSync(native(path.join(theirs.root, added)), 'theirs\n');
  theirs.commit({});
  return root;
}

test.each([
  ['of the same name', 'local.cfg', 'local.cfg'],
  ['where a folder is to be', 'local.cfg/inner.txt', 'local.cfg'],
  ...(takesAnyName ? [['whose name is not UTF-8', LATIN_1_NAME, LATIN_1_NAME]] : []),
])('/pull keeps an ignored file %s', async (_, added, mine) => {
  const root = cloneBehind(added, '*.cfg\n');
  const file = native(path.join(root, mine));
  fs.writeFileSync(file, 'mine\n');
  await expect(pull(hostAt(root), '')).rejects.toThrow(`it would overwrite ${mine},`);
  expect(fs.readFileSync(file, 'utf8')).toBe('mine\n');
});

test('/pull keeps an ignored link that leads nowhere', async () => {
  const root = cloneBehind('local.cfg', '*.cfg\n');
  fs.symlinkSync('../unmounted', path.join(root, 'local.cfg'));
  await expect(pull(hostAt(root), '')).rejects.toThrow('it would overwrite local.cfg,');
  expect(fs.readlinkSync(path.join(root, 'local.cfg'))).toBe('../unmounted');
});

test('/pull adds a file to an ignored folder', async () => {
  const root = cloneBehind('out/new.txt', 'out\n');
  fs.mkdirSync(path.join(root, 'out'));
  expect(await pull(hostAt(root), '')).toBe('Pulled 1 commit from origin/main.');
});

test.runIf(takesAnyName)('/review reads a new file whose name is not UTF-8', async () => {
  const { root } = repository({ 'a.txt': 'one\n' });
  fs.writeFileSync(native(path.join(root, LATIN_1_NAME)), 'new\n');
  const { files } = await readChanges(hostAt(root), ['HEAD'], [LATIN_1_NAME]);
  expect(files.map(({ hunks }) => hunks[0]?.lines)).toEqual([['+new']]);
});
