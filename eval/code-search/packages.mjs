// Fetches the pinned packages with npm and pip. None of their code runs.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const run = (program, ...args) =>
  execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/** The folder with the files of `npm:NAME@VERSION` or `pypi:NAME==VERSION`. */
export function fetchPackage(spec, cache) {
  const [registry, name] = spec.split(':');
  const folder = path.join(cache, name.replace('/', '+'));
  if (fs.existsSync(folder)) return folder;
  const draft = `${folder}.part`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { recursive: true });
  if (registry === 'npm') {
    const archive = path.join(
      cache,
      run('npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', cache, name).trim(),
    );
    run('tar', 'xzf', archive, '-C', draft, '--strip-components=1');
    fs.rmSync(archive);
  } else {
    run(
      'python3',
      '-m',
      'pip',
      'install',
      '-q',
      '--no-deps',
      '--no-compile',
      '--only-binary=:all:',
      '--target',
      draft,
      name,
    );
  }
  fs.renameSync(draft, folder);
  return folder;
}
