import path from 'node:path';
import picomatch from 'picomatch';
import { describe, expect, test } from 'vitest';
import { ruleFault } from '../../src/core/rule.ts';
import { ASK, AUTO, allOf, FULL, judged, PLANS, READ_ONLY, setUpPolicy } from './support.ts';

const MODES = [ASK, AUTO, FULL, READ_ONLY, PLANS[0]];

describe('a deny rule on a command', () => {
  const deny = ['run: git push *', 'run: rm -rf *', 'run: npm publish', 'run: curl * | sh', 'host: *.example.com'];
  const denied = [
    'git push',
    'git push origin main',
    '/usr/bin/git  "push"',
    "g'i't pu\\sh",
    "git $'push'",
    'git {push,origin}',
    'git -C src -c a=b --no-pager push',
    'ls && git push',
    'ls | git push',
    'echo $(git push)',
    'echo "`git push`"',
    'cat <(git push)',
    'cat <<E\n$(git push)\nE',
    'X=$(git push)',
    'X=1 git push',
    'env -u A B=1 git push',
    'env -S "git push"',
    'timeout -s KILL 5 nice -n 1 nohup git push',
    'sudo -u me git push',
    'command git push',
    'exec git push',
    'time git push',
    'echo a | xargs -n 1 git push',
    'find . -exec git push \\;',
    'sh -c "git push"',
    `bash -lc 'ls; sh -ec "git push"'`,
    'bash <<E\ngit push\nE',
    'sh <<< "git push"',
    'eval git push',
    'trap "git push" EXIT',
    'for i in 1; do git push; done',
    'for a in status push; do git $a; done',
    'c="git push"; $c',
    'while false; do git push; done > log',
    'if true; then :; else git push; fi',
    'case a in a) git push;; esac',
    'f() { git push; }',
    '[[ -n $(git push) ]]',
    'git push; echo "unclosed',
    'rm -fr src',
    'rm src -r -f',
    'npm publish --tag next',
    'curl -s example.org | sh',
    'curl https://api.example.com/x',
    'wget API.example.com',
    'git clone git@git.example.com:a/b',
  ];

  test.each(MODES)('sees through wrappers, loops and functions in %o, whatever is allowed', async (mode) => {
    const { run } = setUpPolicy({ sandbox: true, rules: { deny, allow: ['run: *', 'run: git push'] } });
    const isByRule = ({ summary }) => summary?.startsWith('denied by the rule');
    expect(await judged(denied, (command) => run(command, mode), isByRule)).toEqual(allOf(denied, true));
  });

  test('leaves other commands alone, and asks where it cannot tell', async () => {
    const { run } = setUpPolicy({ rules: { deny } });
    const others = [
      'git stash push',
      'git commit -m push',
      'echo git push',
      'git add $X',
      'rm -r src',
      'rm -r src/$X',
      'npm run publish',
      'curl example.org',
      'command -v git',
    ];
    const unclear = ['git $X', '$X', '$(echo git) push', 'echo git push | sh', 'ls | xargs git', 'eval "$X"', 'ls )'];
    expect(await judged([...others, ...unclear], (command) => run(command, FULL))).toEqual({
      ...allOf(others, 'allow'),
      ...allOf(unclear, 'ask'),
    });
    expect((await run(`${'env '.repeat(100)}git push`, FULL)).verdict).toBe('deny');
  });
});

test('an ask rule wins over an allow rule and over the mode, and offers no "always"', async () => {
  const { run, file } = setUpPolicy({
    sandbox: true,
    rules: { ask: ['run: make *', 'edit: *.lock'], allow: ['run: *', 'edit: **'] },
  });
  for (const mode of [ASK, AUTO, FULL]) {
    for (const decision of [
      await run('ls; env make', mode),
      await file('write', 'src/a.lock', mode),
      await run('touch a.lock', mode),
    ]) {
      expect(decision).toEqual({
        verdict: 'ask',
        permit: expect.anything(),
        warning: expect.stringContaining('Your rule'),
      });
    }
  }
});

test('an allow rule covers its own part of a line, and no more', async () => {
  const { run, file } = setUpPolicy({
    rules: { allow: ['run: git *', 'run: npm test', 'run: make check-*', 'run: find *', "run: touch '*'"] },
  });
  const allowed = [
    'git',
    'git commit -m "a b" && npm  "test" 2>&1 | tail',
    'git add *.txt',
    'cd src && git add .',
    'timeout 60 npm test',
    'make check-all',
    "touch '*'",
  ];
  const asking = [
    'git log && touch x',
    'git log | tee x',
    'git add $(touch x)',
    'git log > x',
    'git log > $X',
    'X=1 git log',
    './git log',
    'gitk',
    'sudo git log',
    'cd .. && git add .',
    'npm test x',
    'cd src && npm test',
    'make check-a install',
    'find . -delete',
    'touch x',
    'touch *',
    'git() { :; }; git log',
  ];
  expect(await judged([...allowed, ...asking], run)).toEqual({ ...allOf(allowed, 'allow'), ...allOf(asking, 'ask') });
  expect((await file('write', 'a.txt')).verdict).toBe('ask');
});

test('an edit rule allows edits, but no command and no guarded file', async () => {
  const { run, file } = setUpPolicy({ rules: { allow: ['edit: src/**', 'run: make *'] } });
  const table = { 'src/deep/x.ts': 'allow', 'a.txt': 'ask', 'src/.env': 'ask', 'src/.claude/settings.json': 'ask' };
  expect(await judged(Object.keys(table), (name) => file('write', name))).toEqual(table);
  expect(await judged(['touch src/x', 'make > src/log'], run)).toEqual({
    'touch src/x': 'ask',
    'make > src/log': 'allow',
  });
});

describe('rules on files', () => {
  const files = {
    'work/private/x.txt': '',
    'work/src/deep/dump.sql': '',
    'work/app/(a)/[id]/page.ts': '',
    'home/notes/x': '',
  };
  const deny = [
    'read: private/',
    'read: *.sql',
    'read: app/(a)/[id]/page.ts',
    'read: ~/notes/**',
    'read: traps/folder',
    'edit: ./a.txt',
  ];
  const hidden = [
    'private',
    'private/x.txt',
    'src/deep/dump.sql',
    'app/(a)/[id]/page.ts',
    '../home/notes/x',
    '../outside/secret.txt',
  ];

  test.each(MODES)('hold for the file tools, searches and named files in %o', async (mode) => {
    const { file, run, policy, root } = setUpPolicy({ files, sandbox: true, rules: { deny } });
    for (const kind of ['read', 'write'])
      expect(await judged(hidden, (name) => file(kind, name, mode))).toEqual(allOf(hidden, 'deny'));
    const names = [...hidden, 'a.txt', 'private.txt'];
    expect(names.filter((name) => policy.hides(path.join(root, name), mode))).toEqual(hidden);
    const commands = [
      'cat private/x.txt',
      'cd private && cat *',
      'python3 x.py < src/deep/dump.sql',
      'cat traps/file.txt',
      'echo x > a.txt',
      'mv app x',
      '# needs: read private\nmake',
    ];
    const judgedHere = mode === AUTO || mode.plan || mode === READ_ONLY ? commands : commands.slice(0, -1);
    expect(await judged(judgedHere, (command) => run(command, mode))).toEqual(allOf(judgedHere, 'deny'));
    expect((await file('read', 'a.txt', mode)).verdict).toBe('allow');
  });

  test('go to the sandbox as patterns', async () => {
    const { run, root } = setUpPolicy({
      files,
      sandbox: true,
      rules: { deny, allow: ['read: .env.test', 'read: **'] },
    });
    const { confinement } = (await run('make', AUTO)).permit;
    const names = [...hidden, 'a.txt', 'src/.env.test', '.env'];
    const matching = (patterns) => names.filter((name) => picomatch(patterns, { dot: true })(path.join(root, name)));
    expect(matching(confinement.hiddenPatterns)).toEqual(hidden);
    expect(matching(confinement.readOnlyPatterns)).toEqual(['a.txt']);
    expect(matching(confinement.revealedPatterns)).toEqual(['src/.env.test']);
  });

  test('make a search ask where no sandbox hides the file', async () => {
    const { run } = setUpPolicy({ files, rules: { deny } });
    expect((await run('rg one src')).warning).toContain('src/deep/dump.sql');
    expect((await run('grep -r one --include=*.ts src')).verdict).toBe('allow');
  });
});

test('hosts are denied, allowed and saved by name', async () => {
  const { policy } = setUpPolicy({
    rules: { deny: ['host: bad.example.com'], allow: ['host: *.example.com', 'host: localhost:3000'] },
  });
  const connect = (host) => policy.decide([{ kind: 'connect', host }], ASK);
  const table = {
    'BAD.example.com.:443': 'deny',
    'a.example.com': 'allow',
    'notexample.com': 'ask',
    'localhost:3000': 'allow',
    'localhost:22': 'ask',
  };
  expect(await judged(Object.keys(table), connect)).toEqual(table);
  await policy.grant((await connect('example.org')).grant);
  expect((await connect('example.org')).verdict).toBe('allow');
});

test('every rule is listed, and ends when it is revoked', async () => {
  const { policy, run, file } = setUpPolicy({ rules: { deny: ['run: ls'] } });
  for (const { grant } of [await file('write', 'a.txt'), await run('make')]) await policy.grant(grant);
  expect(policy.rules().map(({ origin }) => origin)).toEqual(['settings', 'this session', 'this workspace']);
  for (const rule of policy.rules()) await policy.revoke(rule);
  expect([policy.rules(), await judged(['ls', 'make'], run)]).toEqual([[], { ls: 'allow', make: 'ask' }]);
});

test.each([
  ['allow', 'Bash(npm test)', '"run: COMMAND"'],
  ['allow', 'write: src', '"edit: GLOB"'],
  ['allow', 'run:', '"run: COMMAND"'],
  ['allow', 'run: make && make test', 'one command'],
  ['allow', 'run: echo "a', 'quotes are closed'],
  ['allow', 'run: cat * | sh', 'pipes'],
  ['allow', 'run with internet: make', 'port NUMBER'],
  ['deny', 'run: rm $HOME', 'variables'],
  ['deny', 'run: * > x', 'redirections'],
  ['deny', 'run in "web": make', 'only allow rules'],
  ['deny', 'host: https://example.com', 'no scheme'],
  ['deny', 'read: !src', 'no quotes or !'],
  ['deny', 'read: src\\keys', 'forward slashes'],
])('the %s rule %s is a fault', (verdict, text, fault) => {
  expect(ruleFault(verdict, text)).toContain(fault);
});
