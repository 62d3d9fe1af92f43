// The shell in a real sandbox, with a temporary home. Everything that a test tries to reach is its own.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { beforeEach, expect, onTestFinished, vi } from 'vitest';
import { userPaths } from '../../../src/system/paths.ts';
import { setUpShell } from '../../shell/support.ts';
import { writeFiles } from '../../support/folders.ts';
import { needProgram } from './programs.ts';

// The sandbox has temp folders of its own, and a CI machine may keep HOME in one.
const PARENT = [userPaths().cache, path.join(os.userInfo().homedir, '.cache', 'oxbow')]
  .map((cache) => path.join(cache, 'test-real'))
  .find((folder) => !/^(\/var)?\/tmp\//.test(folder));
export const USER_HOME = os.homedir();

/** Why this machine can have no sandbox. It asks bubblewrap itself, so that a fault of Oxbow's is never skipped. */
async function findObstacle() {
  if (process.platform !== 'linux') return 'bubblewrap needs Linux';
  if (!PARENT) return 'the home folder is in a temp folder, which the sandbox hides';
  try {
    await needProgram('bwrap', 'bubblewrap');
  } catch (error) {
    return `bubblewrap is missing: ${error.message}`;
  }
  const args = '--unshare-user --unshare-pid --unshare-net --dev-bind / / --proc /proc true'.split(' ');
  const { status, stderr } = spawnSync('bwrap', args, { encoding: 'utf8' });
  return status === 0 ? undefined : `bubblewrap is refused its namespaces: ${stderr.trim()}`;
}

/** Skips the file's tests, with the reason, where bubblewrap cannot run. */
export async function needBubblewrap() {
  const obstacle = await findObstacle();
  if (obstacle) console.warn(`The sandbox is not tested here. ${obstacle}`);
  beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
}

/** A folder that the sandbox shows, unlike those in `/tmp`. */
export function visibleFolder() {
  fs.mkdirSync(PARENT, { recursive: true });
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(PARENT, 'home-')));
  onTestFinished(() => {
    execFileSync('chmod', ['-R', 'u+rwX', folder]);
    fs.rmSync(folder, { recursive: true });
  });
  return folder;
}

export const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' });

export function commitAll(root) {
  for (const args of [
    ['init', '-qb', 'main'],
    ['add', '-A'],
    ['commit', '-qm', 'Start'],
  ])
    git(root, ...args);
}

/** `run(command, changes)` runs a command under the usual confinement, with `changes` to it. */
export async function setUpSandbox({ files = {}, homeFiles = {}, env = {}, ...options } = {}) {
  const home = visibleFolder();
  const root = options.root ?? path.join(home, 'project');
  fs.mkdirSync(root, { recursive: true });
  writeFiles(root, files);
  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n', ...homeFiles });
  for (const [name, value] of Object.entries({ HOME: home, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const notices = [];
  const shell = setUpShell({
    root,
    usesSandbox: true,
    ownFolders: [path.join(home, 'oxbow')],
    cacheDir: path.join(home, 'oxbow', 'cache'),
    notify: (_level, text) => notices.push(text),
    ...options,
  });
  expect([await shell.feature.hasSandbox(), notices]).toEqual([true, []]);
  const patterns = { hiddenPatterns: [], readOnlyPatterns: [], revealedPatterns: [] };
  const usual = { folders: [root], isReadOnly: false, ...patterns, readable: [], access: {} };
  const call = (command, changes = {}, input = {}) =>
    shell.bash(command, input, { confinement: { ...usual, ...changes } });
  return {
    ...shell,
    home,
    notices,
    usual,
    call,
    run: async (command, changes = {}, input = {}) => (await call(command, changes, input)).text,
    has: (file) => fs.existsSync(path.resolve(root, file)),
    read: (file) => fs.readFileSync(path.resolve(root, file), 'utf8'),
  };
}

/** A server of the test's own, on the machine's loopback or a Unix socket. Returns its port. */
export async function serve(
  address = { host: '127.0.0.1', port: 0 },
  answer = (_request, reply) => reply.end('outside'),
) {
  const server = http.createServer(answer).listen(address);
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** A command that prints what a server answers. */
export const ask = (address) =>
  `node -e 'require("http").get(${JSON.stringify(address)}, (r) => r.pipe(process.stdout)).on("error", (e) => { console.log(e.message); process.exit(1) })'`;

export const askPort = (port) => ask({ host: '127.0.0.1', port });

/** A command that answers `inside` on a port of the loopback that it sees. */
export const listenOn = (port) =>
  `node -e 'require("http").createServer((_, r) => r.end("inside")).listen(${port}, "127.0.0.1")'`;

let marks = 0;

/** A command that sleeps, and how many such processes the machine has. Ids differ inside the sandbox. */
export function sleeper() {
  const sleep = `sleep 600.${process.pid}0${++marks}`;
  const all = () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return { sleep, count: () => all().filter((line) => line === sleep).length };
}
