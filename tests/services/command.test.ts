import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { filesOf } from '../../src/features/services/files.ts';
import { checkService } from '../../src/features/services/service.ts';
import { setUp } from '../support/cli.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { bareRepository, git, inFolder, webService } from './support.ts';

const SHOP = webService('shop', ['shop.example'], { list: ['read', 'return 1\n'] }, { auth: { type: 'bearer' } });

async function home(homeFiles = {}) {
  const cli = await setUp({ homeFiles });
  const code = path.join(cli.home, 'services/shop/actions/list.js');
  return {
    ...cli,
    services: (...args) => cli.run(['services', ...args]),
    code: () => fs.readFileSync(code, 'utf8'),
    edit: (text) => fs.writeFileSync(code, text),
  };
}

test('a service is published, added, updated after a new review, reverted and removed, and no version is lost', async () => {
  const [author, user, repository] = [await home(inFolder('services/shop', SHOP)), await home(), bareRepository()];
  expect((await author.services('publish', 'shop', repository)).stdout).toContain('Published shop');
  expect(JSON.parse(git(repository, 'show', 'main:repository.json'))).toEqual({
    format: 1,
    services: [{ name: 'shop', path: 'services/shop', description: 'The shop.' }],
  });
  expect((await user.services('add', repository, '--yes')).stdout).toBe(
    'shop is installed. It needs a key: oxbow services login shop\n',
  );
  await user.run(['services', 'login', 'shop'], { stdin: 'a-key-0123456789\n' });
  expect(JSON.parse((await user.services('list', '--json')).stdout)).toMatchObject([{ state: 'ready', repository }]);

  author.edit('return 2\n');
  await author.services('publish', 'shop');
  expect(await user.services('update')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('-return 1\n+return 2'),
  });
  expect(user.code()).toBe('return 1\n');

  user.edit('return "mine"\n');
  expect((await user.services('update', '--yes')).stderr).toContain('changed both here and there');
  expect((await user.services('publish', 'shop')).stderr).toContain('a version of shop that you do not');
  await user.services('update', '--yes', '--overwrite');
  expect(user.code()).toBe('return 2\n');
  await user.services('remove', 'shop');
  expect(fs.existsSync(path.join(user.home, 'services/shop'))).toBe(false);
  expect(fs.readFileSync(path.join(user.home, 'credentials.json'), 'utf8')).not.toContain('a-key');
  const log = JSON.parse((await user.services('log', 'shop', '--json')).stdout);
  expect(log.map(({ subject }) => subject.split(' ')[1])).toEqual(['Remove', 'Update', 'Record', 'Add']);
  await user.services('revert', 'shop', '--yes');
  expect(user.code()).toBe('return 2\n');
  await user.services('revert', 'shop', log[2].id, '--yes');
  expect(user.code()).toBe('return "mine"\n');

  user.edit('return (');
  await user.services('revert', 'shop', '--yes');
  expect(user.code()).toBe('return "mine"\n');
  await user.services('revert', 'shop', '--yes');
  expect(user.code()).toBe('return 2\n');
});

test('a checked-out repository takes a service, and one with a link or a path that leads out gives none', async () => {
  const [user, folder] = [await home(inFolder('services/shop', SHOP)), tempFolder()];
  const commit = (files) => {
    writeFiles(folder, files);
    git(folder, 'add', '-A');
    git(folder, 'commit', '-qm', 'Change');
  };
  expect((await user.services('publish', 'shop', folder)).stderr).toContain('is not the top of a git repository');
  git(folder, 'init', '-q');
  commit({ 'README.md': 'Ours' });
  expect((await user.services('add', folder)).stderr).toContain('has no repository.json');
  await user.services('publish', 'shop', folder);
  expect(fs.readdirSync(folder).sort()).toEqual(['.git', 'README.md', 'repository.json', 'services']);
  fs.symlinkSync('../../README.md', path.join(folder, 'services/shop/shared.js'));
  commit({});
  expect((await user.services('add', folder, '--yes')).stderr).toContain('shared.js is a link');
  commit({ 'repository.json': '{"services": [{"name": "shop", "path": "../shop"}]}' });
  expect((await user.services('add', folder, '--yes')).stderr).toContain('services.0.path must be a folder within');
});

const check = (files) => checkService('shop', filesOf(Object.entries({ ...SHOP, ...files })));
const changed = (fields) => ({ 'service.json': JSON.stringify({ ...JSON.parse(SHOP['service.json']), ...fields }) });

test.each([
  [changed({ format: 2 }), 'of a newer Oxbow'],
  [changed({ hosts: ['*.example.com'] }), 'no path, wildcard'],
  [changed({ Hosts: [] }), 'has no key "Hosts"'],
  [changed({ actions: { list: { description: '' } } }), 'actions.list.access is missing'],
  [
    changed({ actions: { list: { description: '', access: 'read', input: { q: 'string' } } } }),
    'must be a JSON Schema',
  ],
  [
    changed({ actions: { list: { description: '', access: 'read', output: { type: 'text' } } } }),
    'type must be one of',
  ],
  [{ 'actions/other.js': '1' }, 'is no action of'],
  [{ 'actions/list.js': 'export default 1' }, 'no import or export'],
  [{ 'actions/list.js': 'async function run(input) { return await ox.fetch("/") }' }, 'neither returns nor awaits'],
  [{ 'actions/list.js': '(async () => { return 1 })()' }, 'neither returns nor awaits'],
  [{ '../outside.js': '' }, 'is no name for'],
  [{ 'Service.json': '' }, 'has the name of another file'],
])('a faulty service is refused with its cause: %#', (files, cause) => {
  expect(() => check(files)).toThrow(cause);
});

test('a BOM and CRLF do not make another content', () => {
  expect(check({ 'actions/list.js': '\ufeffreturn 1\r\n' }).digest).toBe(check({}).digest);
});
