import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { serverProgram } from './servers.ts';

/** Puts the program `name` on the PATH from conda-forge's package, unless it is there already. */
export async function needProgram(name, condaPackage = name) {
  if (!spawnSync(name, ['--version']).error) return;
  process.env.PATH += path.delimiter + path.dirname(await serverProgram(condaPackage));
}

export function installPackages(...names) {
  spawnSync('apt-get', ['update', '-qq']);
  const { status } = spawnSync('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...names]);
  if (status !== 0) throw new Error(`This test needs ${names.join(' and ')}, which apt-get could not install.`);
}
