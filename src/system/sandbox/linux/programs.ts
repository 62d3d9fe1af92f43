import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../paths.ts';
import { NoSandbox } from '../contract.ts';
import { realPath } from '../rules.ts';

export type Programs = Record<'bwrap' | 'nsenter' | 'setsid' | 'mkfifo' | 'bash', string>;

const SYSTEM_FOLDERS = ['/usr/bin', '/bin'];

/** The program on the PATH, unless it is one that a project could have brought or a command could change. */
export function findProgram(name: string, root: string, firstFolders = SYSTEM_FOLDERS): string | undefined {
  const isTrusted = (file: string): boolean =>
    !file.includes('node_modules') && (root === '/' || !isInside(root, file));
  return [...firstFolders, ...(process.env.PATH ?? '').split(path.delimiter)]
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, name))
    .find((file) => {
      const real = realPath(file);
      return real && [real, realPath(path.dirname(file)) ?? file].every(isTrusted);
    });
}

export function findPrograms(root: string): Programs {
  function need(name: string, packageName: string, firstFolders?: string[]): string {
    const file = findProgram(name, root, firstFolders);
    if (file) return file;
    throw new NoSandbox(
      `${packageName} is not installed`,
      `Install it with your package manager, as in \`sudo apt install ${packageName}\`.`,
    );
  }
  return {
    bwrap: need('bwrap', 'bubblewrap', []),
    nsenter: need('nsenter', 'util-linux'),
    setsid: need('setsid', 'util-linux'),
    mkfifo: need('mkfifo', 'coreutils'),
    bash: need('bash', 'bash'),
  };
}

function kernelSetting(name: string): string | undefined {
  const file = `/proc/sys/${name.replaceAll('.', '/')}`;
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : undefined;
}

/** What the user can do about a bubblewrap that failed with the words `said`. */
export function wayPastBlock(said: string): string {
  if (/unknown option/i.test(said)) return 'Install bubblewrap 0.6 or later.';
  if (kernelSetting('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    return 'AppArmor restricts user namespaces: give bwrap a profile, as docs/sandbox.md shows.';
  }
  if (['/.dockerenv', '/run/.containerenv'].some((file) => fs.existsSync(file))) {
    return 'This container must allow user namespaces, as docs/sandbox.md shows.';
  }
  const off = ['kernel.unprivileged_userns_clone', 'user.max_user_namespaces'].find(
    (name) => kernelSetting(name) === '0',
  );
  return `Allow unprivileged user namespaces${off ? `: the kernel setting ${off} is 0` : ''}.`;
}
