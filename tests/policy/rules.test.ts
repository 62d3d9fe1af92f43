import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { ASK, FULL, PLANS, READ_ONLY, setUpPolicy } from './support.ts';

const permit = expect.any(Object);
const ALLOW = { verdict: 'allow', permit };

const texts = (policy) => policy.rules().map(({ text }) => text);

describe('files', () => {
  test.each([ASK, READ_ONLY, ...PLANS])('reads are free inside, and ask outside, in %o', async (mode) => {
    const { file } = setUpPolicy();
    for (const name of ['.', 'a.txt', '..a', '../output/bash-1.log'])
      expect(await file('read', name, mode)).toEqual(ALLOW);
    for (const name of ['../outside/secret.txt', '../work-2/a.txt']) {
      expect(await file('read', name, mode)).toEqual({
        verdict: 'ask',
        permit,
        warning: expect.stringContaining('outside'),
      });
    }
  });

  test('full allows everything', async () => {
    const { file, run } = setUpPolicy();
    expect([await file('write', '../outside/x', FULL), await run('rm -r src', FULL)]).toEqual([ALLOW, ALLOW]);
  });

  test('"always" covers the edits of one session, but no protected file and nothing outside', async () => {
    const { file, policy, another } = setUpPolicy({ own: 'work/ours' });
    await policy.grant((await file('write', 'a.txt')).grant);
    for (const name of ['src/new.ts', '.gitignore', '.github/x.yml', '.env.example']) {
      expect(await file('write', name)).toEqual(ALLOW);
    }
    const guarded = [
      '.git',
      '.git/config',
      'src/.GIT/hooks/x',
      '.oxbow/config.toml',
      '.env',
      'src/.env.local',
      '.envrc',
    ];
    for (const name of [...guarded, 'ours/trust.json', '../outside/x', '../output/x']) {
      expect(await file('write', name), name).toEqual({ verdict: 'ask', permit, warning: expect.any(String) });
    }
    expect(another().rules()).toEqual([]);
    await policy.revoke(policy.rules()[0]);
    expect((await file('write', 'a.txt')).verdict).toBe('ask');
  });

  test("Oxbow's own folder counts as outside, also for a command that searches the folder above", async () => {
    const { file, run, root } = setUpPolicy({ own: 'work/ours' });
    writeFiles(root, { 'ours/.env': 'KEY=1' });
    expect((await file('read', 'ours/.env')).warning).toContain("Oxbow's own files");
    for (const command of ['cat ours/.env', 'cat */.e*', 'grep -r KEY', 'rg --hidden KEY .', 'cd ours']) {
      expect((await run(command)).warning, command).toContain("Oxbow's own files");
    }
    for (const command of ['ls | grep a', 'grep -r one src']) expect(await run(command)).toEqual(ALLOW);
  });
});

test.each([READ_ONLY, ...PLANS])('no rule lets anything change in %o', async (mode) => {
  const { file, run, policy, root } = setUpPolicy();
  for (const { grant } of [await file('write', 'a.txt'), await run('touch x')]) await policy.grant(grant);
  expect((await file('write', 'a.txt', mode)).verdict).toBe('deny');
  expect((await run('touch x', mode)).verdict).toBe('deny');
  const effects = [
    { kind: 'read', path: path.dirname(root) },
    { kind: 'write', path: path.join(root, 'x') },
  ];
  expect((await policy.decide(effects, mode)).verdict).toBe('deny');
});

describe('"always" on a command', () => {
  test.each([
    ['git status && rm -r tmp', ['run: rm -r tmp']],
    ['node   test.js 2>&1 | tail -5', ['run: node test.js']],
    ['npm ci && npm test; npm ci', ['run: npm ci', 'run: npm test']],
    ['cd src && make', ['run in "src": make']],
    ['CI=1 npm test > out.txt', ['run: CI=1 npm test > out.txt']],
    ['cat a.txt | sh', ['run: cat a.txt | sh']],
    ['git commit -m "a; b"', ['run: git commit -m *']],
    ['echo "$(make)"', ['run: make']],
  ])('%s saves %o', async (command, rules) => {
    const { run, policy, another } = setUpPolicy();
    const { grant } = await run(command);
    expect(grant).toEqual({ rules, scope: 'workspace' });
    await policy.grant(grant);
    expect(await another().decide([{ kind: 'run', command }], ASK)).toEqual(ALLOW);
  });

  test.each([
    'rm *',
    'rm -r $DIR',
    'rm "$(cat a.txt)"',
    'ls * | xargs rm',
    'echo "$(cat a.txt)" | sh',
    'cat a.txt | (sh)',
    'sh <<E\nls\nE',
    'make > "$OUT"',
    'for f in a; do rm $f; done',
    'make && rm *.o',
  ])('is not offered for %s, whose meaning can change', async (command) => {
    expect(await setUpPolicy().run(command)).toEqual({ verdict: 'ask', permit });
  });

  test('allows those parts in any combination, and nothing more', async () => {
    const { run, policy } = setUpPolicy();
    await policy.grant((await run('rm -r tmp; make; sh')).grant);
    expect(await run('make 2>&1 | tail && ls && rm -r tmp')).toEqual(ALLOW);
    for (const command of [
      'rm -r tmp src',
      'rm -r src',
      'cd src && rm -r tmp',
      'make > x',
      'X=1 make',
      'echo ls | sh',
    ]) {
      expect((await run(command)).verdict, command).toBe('ask');
    }
    expect((await run('make && touch x')).grant.rules).toEqual(['run: touch x']);
  });

  test('warns of a path outside', async () => {
    const { run } = setUpPolicy();
    for (const command of ['cp a.txt traps/file.txt', 'echo x > ../new.txt']) {
      expect((await run(command)).warning).toContain('outside the workspace');
    }
  });
});

describe('the rules file', () => {
  const grantOf = (rule) => ({ rules: [rule], scope: 'workspace' });

  test('is private, keeps concurrent grants, and keeps workspaces apart', async () => {
    const { policy, another, base, rulesFile } = setUpPolicy();
    const elsewhere = another({ root: path.join(base, 'outside') });
    await Promise.all([
      policy.grant(grantOf('run: a')),
      another().grant(grantOf('run: b')),
      elsewhere.grant(grantOf('run: c')),
    ]);
    expect([texts(policy).sort(), texts(elsewhere)]).toEqual([['run: a', 'run: b'], ['run: c']]);
    await another().revoke({ verdict: 'allow', text: 'run: a', origin: 'this workspace' });
    expect(texts(policy)).toEqual(['run: b']);
    expect(fs.statSync(rulesFile).mode & 0o777).toBe(0o600);
  });

  test('may be saved with a BOM and CRLF', async () => {
    const { policy, run, rulesFile } = setUpPolicy();
    await policy.grant(grantOf('run: make'));
    fs.writeFileSync(rulesFile, `\ufeff${fs.readFileSync(rulesFile, 'utf8').replaceAll('\n', '\r\n')}`);
    expect(await run('make')).toEqual(ALLOW);
  });

  test.each(['{"version": 1,', '[]', '{"version": 1, "workspaces": 3}', '{"version": 2, "workspaces": {}}'])(
    'is named and left alone when it holds %s',
    async (text) => {
      const { policy, run, base, rulesFile } = setUpPolicy();
      writeFiles(base, { 'config/rules.json': text });
      expect(await run('make')).toEqual({ verdict: 'ask', permit, warning: expect.stringContaining(rulesFile) });
      await expect(policy.grant(grantOf('run: make'))).rejects.toThrow(rulesFile);
      expect(fs.readFileSync(rulesFile, 'utf8')).toBe(text);
    },
  );

  test('of a cloned repository is never read', async () => {
    const { run, root } = setUpPolicy();
    writeFiles(root, {
      '.oxbow/rules.json': JSON.stringify({ version: 1, workspaces: { [root]: { allow: ['run: make'] } } }),
    });
    expect((await run('make')).verdict).toBe('ask');
  });
});
