import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { startRepl } from '../support/terminal.ts';
import { DONE, LOG, logOf, on, textOf } from './support.ts';

const SHARED = '.claude/settings.json';
const inMode = (defaultMode, more = {}) => JSON.stringify({ permissions: { defaultMode }, ...more });
const write = (file) => ['write', { path: file, content: 'new' }];

test('defaultMode can only make a session more careful, and what is not used is named once', async () => {
  const world = await setUp();
  const run = async (files, ...args) => {
    writeFiles(world.cwd, files);
    world.model.steps.push({ calls: [write('made'), write('../outside')] }, DONE);
    const { stderr } = await world.run(['exec', '--trust', ...args, 'Go']);
    const made = ['made', '../outside'].filter((file) => textOf(world, file));
    fs.rmSync(path.join(world.cwd, 'made'), { force: true });
    return { made, stderr };
  };
  const first = await run({ [SHARED]: inMode('bypassPermissions', { model: 'opus' }) });
  expect(first.made).toEqual(['made']);
  expect(first.stderr).toMatch(/defaultMode "bypassPermissions" is ignored.*does not use model\./s);
  expect((await run({})).stderr).not.toContain(SHARED);
  expect((await run({ [SHARED]: inMode('default') })).made).toEqual([]);
  expect(await run({ [SHARED]: inMode('plan') })).toEqual({
    made: [],
    stderr: expect.stringContaining('plan mode, as'),
  });
  expect((await run({}, '--permission-mode', 'auto')).made).toEqual(['made']);
  expect((await run({ '.claude/settings.local.json': inMode('acceptEdits') })).made).toEqual(['made']);
  writeFiles(world.home, { 'config.toml': 'permission_mode = "read-only"' });
  expect((await run({ '.claude/settings.local.json': inMode('default') })).stderr).toContain('read-only');
});

test('additionalDirectories wait for trust, which lapses when a link is turned, and never open the home', async () => {
  const additionalDirectories = ['../link/', '~', '../absent'];
  const world = await setUp({ files: { [SHARED]: JSON.stringify({ permissions: { additionalDirectories } }) } });
  writeFiles(world.base, { 'docs/kept': '', 'other/kept': '' });
  const link = path.join(world.base, 'link');
  fs.symlinkSync('docs', link);
  const run = async (name) => {
    world.model.steps.push({ calls: [write(`../link/${name}`), write(`../user/${name}`)] }, DONE);
    return (await world.run(['exec', 'Go'])).stderr;
  };
  expect(await run('a')).toMatch(/not added: it holds your whole home.*absent is not added: there is no such/s);
  expect((await world.run(['config', 'trust'])).stdout).toMatch(/Reads and edits in ".*docs" as in the workspace\n$/);
  await run('b');
  fs.rmSync(link);
  fs.symlinkSync('other', link);
  expect(await run('c')).toContain(`Ignoring ${SHARED}`);
  const listed = ['docs', 'other', 'user'].map((folder) => fs.readdirSync(path.join(world.base, folder)));
  expect(listed).toEqual([['b', 'kept'], ['kept'], ['oxbow']]);
});

test("the user's settings join the one question, hold in every folder, and no project undoes them", async () => {
  const files = { [SHARED]: JSON.stringify({ disableAllHooks: true, env: { MARK: 'project' } }), private: 'HIDDEN' };
  const world = await setUp({ files });
  const hooks = { UserPromptSubmit: [on('', `test "$MARK" = mine && ${LOG}`)] };
  const settings = { hooks, env: { MARK: 'mine' }, permissions: { deny: ['Read(private)'] } };
  writeFiles(world.base, { [`user/${SHARED}`]: JSON.stringify(settings), 'second/a': '' });
  world.model.steps.push({ calls: [['read', { path: 'private' }]] }, DONE, DONE, DONE);
  expect((await world.run(['exec', '--trust', 'Go'])).stderr).toContain(`Ignoring what ~/${SHARED} runs`);
  expect([world.model.results(), logOf(world)]).toEqual([[expect.stringContaining('forbids')], []]);

  const tty = startRepl(world, [], { cols: 140 });
  await tty.asked('~/.claude/settings.json (yours, for every folder)');
  tty.type('y');
  await tty.idle();
  tty.send('First');
  await tty.waitFor('Done.');
  expect((await world.run(['exec', '-C', '../second', 'Second'])).stderr).not.toContain('Ignoring');
  expect(logOf(world).map(({ prompt }) => prompt)).toEqual(['First', 'Second']);
});

test('in a subfolder, what the top of the repository denies is denied, and its hooks are named', async () => {
  const deny = [
    'Bash(touch:*)',
    'Read(**/deep.txt)',
    'Read(name.txt)',
    'Read(./src/path.txt)',
    'Read(/top.txt)',
    'Grep',
  ];
  const names = ['deep.txt', 'name.txt', 'path.txt', '../top.txt', 'top.txt'];
  const world = await setUp({
    files: {
      '.git/HEAD': '',
      [SHARED]: JSON.stringify({ permissions: { deny }, hooks: {} }),
      ...Object.fromEntries(names.map((name) => [`src/${name}`, `text of ${name}`])),
    },
    steps: [
      { calls: [...names.map((file) => ['read', { path: file }]), ['grep', { pattern: 'text' }]] },
      { calls: [['bash', { command: 'touch made' }]] },
      DONE,
    ],
  });
  const { stderr } = await world.run(['exec', '-C', 'src', '--permission-mode', 'full', 'Go']);
  expect(
    world.model
      .results()
      .join()
      .match(/text of [\w./]+/g),
  ).toEqual(['text of top.txt']);
  expect(fs.existsSync(path.join(world.cwd, 'src/made'))).toBe(false);
  expect(stderr).toContain('Not used in this subfolder: the hooks of .claude/settings.json. oxbow -C .. uses them.');
});
