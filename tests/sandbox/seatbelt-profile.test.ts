// The profile is read here as Seatbelt is known to read it. That is no proof that macOS accepts it.
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { rulesOf, standingRules } from '../../src/system/sandbox/rules.ts';
import { profileText } from '../../src/system/sandbox/seatbelt-profile.ts';
import { tempFolder } from '../support/folders.ts';

function parse(text) {
  const stack = [[]];
  for (const [token] of text.matchAll(/[()]|"(?:\\.|[^"\\])*"|[^\s()]+/g)) {
    if (token === '(') stack.push([]);
    else if (token === ')') stack.at(-2).push(stack.pop());
    else stack.at(-1).push(token.startsWith('"') ? token.slice(1, -1).replace(/\\(.)/g, '$1') : token);
  }
  expect(stack).toHaveLength(1);
  return stack[0];
}

function matches([kind, ...args], target) {
  const filters = {
    literal: () => target === args[0],
    subpath: () => `${target}/`.startsWith(`${args[0]}/`),
    regex: () => new RegExp(args[0]).test(target),
    remote: () => !target.startsWith('/') && new RegExp(`^${args[1].replaceAll('*', '.*')}$`).test(target),
    'require-not': () => !matches(args[0], target),
    'require-all': () => args.every((filter) => matches(filter, target)),
    'require-any': () => args.some((filter) => matches(filter, target)),
    'vnode-type': () => false,
  };
  return filters[kind]?.() ?? false;
}

/** The last rule for the operation itself, or failing that for its family. */
function allows(profile, operation, target) {
  const holds = (name) => (rule) => {
    const filters = rule.filter(Array.isArray);
    return rule.includes(name) && (filters.length === 0 || filters.some((filter) => matches(filter, target)));
  };
  const family = operation.replace(/-\w+$/, '*');
  return (profile.findLast(holds(operation)) ?? profile.findLast(holds(family)))?.[0] === 'allow';
}

/** `changes(root)` gives what differs from the usual confinement. Paths are relative to the workspace. */
function setUp(changes = (_root) => ({})) {
  const name = 'my "app" (1)';
  const home = tempFolder({ [`${name}/.git/HEAD`]: 'ref: refs/heads/main' });
  const root = path.join(home, name);
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const patterns = { hiddenPatterns: [], readOnlyPatterns: [], revealedPatterns: [] };
  const confinement = { folders: [root], isReadOnly: false, ...patterns, readable: [], access: {}, ...changes(root) };
  const options = { ownFolders: [`${home}/oxbow`], cacheDir: `${home}/oxbow/cache` };
  const scratch = ['/temp/own'];
  const rules = [
    ...rulesOf('hide', ['/temp']),
    ...standingRules(confinement, options, []),
    ...rulesOf('write', scratch),
  ];
  const profile = parse(profileText({ confinement, rules, scratch, machinePorts: [5432, 6379] }));
  const can = (operation) => (file) => allows(profile, operation, path.resolve(root, file));
  return {
    readable: (...files) => files.filter(can('file-read-data')),
    writable: (...files) => files.filter(can('file-write-data')),
    movable: (...files) => files.filter(can('file-write-unlink')),
    reachable: (...addresses) => addresses.filter((address) => allows(profile, 'network-outbound', address)),
  };
}

describe.skipIf(process.platform === 'win32')('a Seatbelt profile', () => {
  test('lets the workspace and the private folder be written, but for protected names', () => {
    const open = ['src/a.ts', '.gitignore', 'node_modules/a/.vscode/b', '/temp/own/a'];
    const shut = ['../a', '/temp/a', '.git/index', '.oxbow/config.toml', 'a/.Claude/b', '.mcp.json', '.env'];
    expect(setUp().writable(...open, ...shut)).toEqual(open);
  });

  test('hides credentials, secrets files and the shared temp folder', () => {
    const shown = ['src/a.ts', '.git/HEAD', '../notes', '.env.example', '/temp/own/a', '/temp/own/.env'];
    const hidden = ['../.ssh/config', '../oxbow/keys', '.env', 'a/.ENV.local', '../other/a.key', '/temp/a'];
    expect(setUp().readable(...shown, ...hidden)).toEqual(shown);
  });

  test('`git` opens the history, and keeps .git in place', () => {
    const { writable, movable } = setUp(() => ({ access: { git: true } }));
    expect(writable('.git/index', '.git/config', '.git/hooks/a', '.git/commondir', 'a/.git/b')).toEqual(['.git/index']);
    expect(movable('.git', '.git/index.lock', 'a')).toEqual(['.git/index.lock', 'a']);
  });

  test('`write` opens its path, and no protected name below it', () => {
    const write = (root) => ['../out', 'src', '.claude/a'].map((name) => path.resolve(root, name));
    const { writable } = setUp((root) => ({ access: { write: write(root) } }));
    const open = ['../out/a', 'src/a', '.claude/a'];
    expect(writable(...open, '../other', '../out/.git/config', 'src/.oxbow/a', '.claude/b')).toEqual(open);
  });

  test('`read` shows its path, for reading', () => {
    const { readable, writable } = setUp((root) => ({
      access: { reveal: [`${root}/.env`, path.join(root, '../.ssh')] },
    }));
    expect(readable('.env', '../.ssh/id_rsa', 'a/.env', '../.aws/config')).toEqual(['.env', '../.ssh/id_rsa']);
    expect(writable('../.ssh/config')).toEqual([]);
  });

  test("follows the user's patterns", () => {
    const { readable, writable } = setUp(() => ({
      hiddenPatterns: ['/**/*.{sql,dump}'],
      readOnlyPatterns: ['/**/v[0-9]/*'],
      revealedPatterns: ['/**/.env.test'],
    }));
    expect(readable('a/b.sql', 'b.dump', 'b.sqlite', '.env.test', '.env')).toEqual(['b.sqlite', '.env.test']);
    expect(writable('v1/a', 'vx/a')).toEqual(['vx/a']);
  });

  test('a read-only command writes no project file, and reaches no server', () => {
    const { readable, writable, reachable } = setUp(() => ({ isReadOnly: true }));
    expect([readable('a'), writable('a', '.git/index'), reachable('localhost:3000')]).toEqual([['a'], [], []]);
  });

  test.each([
    [{}, ['localhost:3000']],
    [{ ports: [5432] }, ['localhost:3000', 'localhost:5432']],
    [{ network: true }, ['localhost:3000', 'localhost:5432', 'localhost:6379', 'far:443']],
  ])('with %j it reaches %j', (access, reached) => {
    const all = ['localhost:3000', 'localhost:5432', 'localhost:6379', 'far:443', '/var/run/a.sock'];
    expect(setUp(() => ({ access })).reachable(...all)).toEqual(reached);
  });
});
