import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createPolicy } from '../../src/policy/policy.ts';
import { isInside } from '../../src/system/paths.ts';
import { tempFolder } from '../support/folders.ts';

export const ASK = { permission: 'ask', plan: false };
export const READ_ONLY = { permission: 'read-only', plan: false };
export const AUTO = { permission: 'auto', plan: false };
export const FULL = { permission: 'full', plan: false };
export const PLANS = [ASK, READ_ONLY, FULL].map((mode) => ({ ...mode, plan: true }));

const FILES = {
  'work/a.txt': 'one\ntwo\n',
  'work/b.txt': 'one\nthree\n',
  'work/my notes.md': 'notes\n',
  'work/data.json': '{"name":"x"}\n',
  'work/src/main.ts': 'export {};\n',
  'work/src/deep/util.ts': '// one\n',
  'work/traps/-delete': '',
  'outside/secret.txt': 'SECRET\n',
  'output/bash-1.log': 'log\n',
  'home/.gitconfig': '[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n',
};

/** A workspace beside a folder `outside`, with links from `traps` to there. No checkpoint covers `lost`. */
export function setUpPolicy({ own = 'config', sandbox = false, files = {}, rules = {}, lost = [], added = [] } = {}) {
  const base = tempFolder({ ...FILES, ...files });
  const root = path.join(base, 'work');
  fs.symlinkSync('../../outside', path.join(root, 'traps/folder'));
  fs.symlinkSync('../../outside/secret.txt', path.join(root, 'traps/file.txt'));
  vi.stubEnv('HOME', path.join(base, 'home'));
  for (const name of ['XDG_CONFIG_HOME', 'SSH_AUTH_SOCK', 'PGHOST', 'PGPORT']) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const rulesFile = path.join(base, 'config/rules.json');
  const options = {
    root,
    rulesFile,
    readable: [path.join(base, 'output')],
    ownFolders: [path.join(base, own)],
    addedFolders: added.map((name) => path.join(base, name)),
    configuredRules: Object.entries(rules).flatMap(([verdict, texts]) =>
      texts.map((text) => ({ verdict, text, origin: 'settings' })),
    ),
    hasSandbox: async () => sandbox,
    uncovered: async (paths) =>
      lost
        .map((name) => path.join(root, name))
        .filter((file) => paths.some((given) => isInside(given, file) || isInside(file, given)))
        .slice(0, 5),
  };
  const policy = createPolicy(options);
  const git = (...args) => execFileSync('git', args, { cwd: root, stdio: 'pipe' });
  return {
    ...options,
    base,
    policy,
    git,
    another: (changes = {}) => createPolicy({ ...options, ...changes }),
    run: (command, mode = ASK) => policy.decide([{ kind: 'run', command }], mode),
    file: (kind, name, mode = ASK) => policy.decide([{ kind, path: path.resolve(root, name) }], mode),
    commitAll() {
      git('init');
      git('add', '.');
      git('commit', '-m', 'First');
    },
  };
}

/** Every entry under `folder` with its inode, size, mode and times of change. */
export function snapshot(folder) {
  const { ino, size, mode, mtimeNs, ctimeNs } = fs.lstatSync(folder, { bigint: true });
  const names = fs.lstatSync(folder).isDirectory() ? fs.readdirSync(folder) : [];
  return [
    `${folder} ${[ino, size, mode, mtimeNs, ctimeNs]}`,
    ...names.flatMap((name) => snapshot(path.join(folder, name))),
  ];
}

/** Each command with what `describe` makes of its decision, to compare with a table. */
export async function judged(commands, judge, describe = ({ verdict }) => verdict) {
  const results = {};
  for (const command of commands) results[command] = describe(await judge(command));
  return results;
}

export const allOf = (commands, value) => Object.fromEntries(commands.map((command) => [command, value]));
