// Installs the package outside the checkout in every way that the README offers, and runs its main job there.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { readTree, tempFolder } from '../support/folders.ts';
import { openTerminal } from '../support/terminal.ts';

/** The environment without what `npm run` added to it. */
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(cache|registry)$)|^NODE_ENV$/i.test(name)),
);

/** What npm needs of it to reach its registry and its cache. */
const npmEnv = Object.fromEntries(
  Object.entries(userEnv).filter(([name]) => /^(HOME$|npm_|NODE_EXTRA)|_proxy$/i.test(name)),
);

async function sh(cwd, command, ...args) {
  const { stdout, stderr } = await promisify(execFile)(command, args, { cwd, env: userEnv });
  expect(stdout + stderr).not.toMatch(/EBADENGINE|gyp/);
  return stdout;
}

/** A git repository of the working tree as it is now. */
async function snapshot() {
  const folder = tempFolder();
  const files = (await sh('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files.filter((name) => fs.existsSync(name))) fs.cpSync(file, path.join(folder, file));
  await sh(folder, 'git', 'init', '-q');
  await sh(folder, 'git', 'add', '.');
  await sh(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Snapshot');
  return { folder, url: `git+${pathToFileURL(folder)}` };
}

async function expectMainJob(command, args = [], env = {}) {
  const calls = [
    ['grep', { pattern: 'a - b' }],
    ['edit', { path: 'sum.js', old_text: 'a - b', new_text: 'a + b' }],
    ['bash', { command: 'echo "got $(node sum.js)"' }],
  ];
  const steps = [{ calls }, { text: '```js\nreturn 1\n```\nFixed it.' }];
  const world = await setUp({ files: { 'sum.js': 'console.log(((a, b) => a - b)(2, 3));\n' }, steps });
  const flags = ['-C', world.cwd, '--permission-mode', 'full', 'task'];
  const tty = openTerminal(command, [...args, ...flags], { cwd: world.cwd, env: world.environment(env) });
  await expect.poll(() => tty.all(), { timeout: 600_000 }).toMatch(/Fixed it\.|npm error/);
  await tty.waitUntil(() => tty.cellOf('return 1')?.getFgColor() === 5);
  expect(world.model.results()).toEqual([
    expect.stringContaining('sum.js'),
    expect.any(String),
    expect.stringContaining('got 5'),
  ]);
  expect(readTree(world.cwd)['sum.js']).toContain('a + b');
  expect(tty.all()).not.toContain('EBADENGINE');
  tty.type('\x1d');
  await tty.waitFor('attach');
  tty.type('echo pty-$((6 * 7))\r');
  await tty.waitFor('pty-42');
  tty.type('exit\r');
  await tty.waitFor('Fixed it.');
  tty.type('\x04');
  expect((await tty.exited()).exitCode).toBe(0);
}

test('npm start in a fresh clone, then its tarball', async () => {
  const { folder } = await snapshot();
  await expectMainJob('npm', ['--prefix', folder, 'start', '--'], npmEnv);
  const prefix = tempFolder({ 'package.json': '{}' });
  await sh(folder, 'npm', 'pack', '--pack-destination', prefix);
  const tarball = fs.readdirSync(prefix).find((name) => name.endsWith('.tgz'));
  await sh(prefix, 'npm', 'install', '--ignore-scripts', `./${tarball}`);
  fs.rmSync(folder, { recursive: true });
  await expectMainJob(path.join(prefix, 'node_modules/.bin/oxbow'));
  const notices = fs.readFileSync(path.join(prefix, 'node_modules/oxbow-code/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['ink', 'react', 'openai', '@anthropic-ai/sdk', 'marked-terminal'])
    expect(notices).toContain(`\n${name} `);
});

test('npx from a git URL', async () => {
  await expectMainJob('npx', ['--yes', (await snapshot()).url], npmEnv);
});

test('npm install from a git URL', async () => {
  const prefix = tempFolder({ 'package.json': '{}' });
  await sh(prefix, 'npm', 'install', (await snapshot()).url);
  await expectMainJob(path.join(prefix, 'node_modules/.bin/oxbow'));
});

test('npm install --global --install-links from a git URL', async () => {
  const prefix = tempFolder();
  await sh(prefix, 'npm', 'install', '--global', '--install-links', '--prefix', prefix, (await snapshot()).url);
  await expectMainJob(path.join(prefix, 'bin/oxbow'));
});
