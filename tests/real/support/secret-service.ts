// A Secret Service of the test's own: GNOME Keyring on a private bus, with a temporary home. It stops with the test.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { userPaths } from '../../../src/system/paths.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { until } from '../../support/until.ts';

const PACKAGES = ['gnome-keyring', 'dbus-daemon', 'dbus-bin'];
const PROGRAMS = ['gnome-keyring-daemon', 'dbus-daemon', 'dbus-send'];

/** conda-forge has no GNOME Keyring, so Debian's packages are unpacked into the cache, which takes no root. */
function programsEnvironment() {
  const { PATH } = process.env;
  if (PROGRAMS.every((name) => !spawnSync(name, ['--help']).error)) return { PATH };
  const prefix = path.join(userPaths().cache, 'test-real', 'gnome-keyring');
  if (!fs.existsSync(path.join(prefix, 'installed'))) {
    const plan = spawnSync('apt-get', ['-s', 'install', '--no-install-recommends', ...PACKAGES], { encoding: 'utf8' });
    if (plan.status !== 0)
      throw new Error(`This test needs ${PROGRAMS.join(', ')} on PATH, or apt-get with its lists.`);
    const downloads = tempFolder();
    execFileSync('apt-get', ['download', '-qq', ...plan.stdout.match(/(?<=^Inst )\S+/gm)], { cwd: downloads });
    fs.mkdirSync(prefix, { recursive: true });
    for (const file of fs.readdirSync(downloads)) execFileSync('dpkg', ['-x', file, prefix], { cwd: downloads });
    fs.writeFileSync(path.join(prefix, 'installed'), '');
  }
  const libraries = ['usr/lib', 'lib'].flatMap((folder) =>
    ['x86_64-linux-gnu', 'aarch64-linux-gnu'].map((triplet) => path.join(prefix, folder, triplet)),
  );
  return { PATH: `${PATH}:${prefix}/usr/bin`, LD_LIBRARY_PATH: libraries.join(':') };
}

/** Without `hasKeyring` it runs as on a server where nobody has logged in to a desktop. */
export async function startSecretService({ hasKeyring = true } = {}) {
  const home = tempFolder();
  const address = `unix:path=${home}/bus`;
  // It names no service folders, so the bus starts nothing by itself.
  const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  writeFiles(home, {
    'bus.conf': `<busconfig><listen>${address}</listen><policy context="default">${policy}</policy></busconfig>`,
  });
  const env = { ...programsEnvironment(), HOME: home, XDG_RUNTIME_DIR: home, DBUS_SESSION_BUS_ADDRESS: address };
  function start(program, args) {
    const child = spawn(program, args, { env, stdio: ['pipe', 'ignore', 'ignore'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  }
  const call = (destination, object, ...args) =>
    spawnSync('dbus-send', ['--session', '--print-reply', `--dest=${destination}`, object, ...args], {
      env,
      encoding: 'utf8',
    }).stdout;
  const service = (method, argument) =>
    call('org.freedesktop.secrets', '/org/freedesktop/secrets', `org.freedesktop.Secret.Service.${method}`, argument);

  start('dbus-daemon', [`--config-file=${home}/bus.conf`]);
  await until(() => call('org.freedesktop.DBus', '/', 'org.freedesktop.DBus.GetId'));
  const daemon = start('gnome-keyring-daemon', [
    '--foreground',
    '--components=secrets',
    ...(hasKeyring ? ['--unlock'] : []),
  ]);
  daemon.stdin.end('made-up-password');
  await until(() => service('ReadAlias', 'string:default').includes(hasKeyring ? 'collection' : 'path'));
  return {
    home,
    daemon,
    /** For Oxbow. */
    env: { DBUS_SESSION_BUS_ADDRESS: address, OXBOW_KEY_STORE: undefined },
    count: () => service('SearchItems', 'dict:string:string:service,oxbow').split('object path').length - 1,
    lock: () => service('Lock', 'array:objpath:/org/freedesktop/secrets/collection/login'),
  };
}
