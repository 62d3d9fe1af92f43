import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { holdingsOf, isSpent, removeWorktree } from '../../src/features/worktrees/remove.ts';
import { catchUp, handBack } from '../../src/features/worktrees/transfer.ts';
import { repository } from '../support/repository.ts';
import { filesOf, pair, stateOf } from './support.ts';

afterEach(() => void vi.unstubAllEnvs());

const lines = (changes = {}) => Array.from({ length: 12 }, (_, at) => `${changes[at] ?? `line ${at}`}\n`).join('');

describe('a hand-back', () => {
  test('merges commits, and leaves what is staged, unstaged and untracked as that', async () => {
    const { user, agent, git, worktree } = await pair({ a: lines() });
    agent.commit({ a: lines({ 0: 'committed there' }) }, 'The agent’s commit');
    agent.write({ a: lines({ 0: 'committed there', 2: 'loose there' }), new: 'new\n' });
    user.commit({ a: lines({ 5: 'committed' }) });
    user.write({ a: lines({ 5: 'committed', 8: 'staged' }) });
    user.git('add', 'a');
    user.write({ a: lines({ 5: 'committed', 8: 'staged', 11: 'loose' }), mine: 'mine\n' });

    expect(await handBack(git, worktree)).toMatchObject({ kind: 'done', commits: 1, areCommitsLeft: false });
    const committed = { 0: 'committed there', 5: 'committed' };
    expect(user.git('show', 'HEAD:a')).toBe(lines(committed));
    expect(user.git('show', ':a')).toBe(lines({ ...committed, 8: 'staged' }));
    const a = lines({ ...committed, 2: 'loose there', 8: 'staged', 11: 'loose' });
    expect(filesOf(user.root)).toEqual({ a, mine: 'mine\n', new: 'new\n' });
    expect(user.git('log', '--format=%s')).toContain('The agent’s commit');

    user.write({ new: 'edited since\n' });
    expect(await handBack(git, worktree)).toMatchObject({ kind: 'done', changes: [] });
    expect(await removeWorktree(git, worktree, await holdingsOf(git, worktree))).toEqual({});
    expect(user.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\n');
    expect(user.git('worktree', 'list').trim().split('\n')).toHaveLength(1);
  });

  test('that conflicts is resolved in the worktree, with both versions of a binary file', async () => {
    const { user, agent, git, worktree } = await pair({ a: 'base\n', image: '\0base' });
    agent.commit({ a: 'theirs\n', image: '\0theirs' });
    user.commit({ a: 'mine\n' });
    user.write({ image: '\0mine' });
    const before = stateOf(user);
    expect(await handBack(git, worktree)).toEqual({ kind: 'conflict', files: ['a', 'image'] });
    await catchUp(git, worktree);
    expect(filesOf(agent.root)).toEqual({
      a: expect.stringMatching(/^<{7} .*worktree\ntheirs\n={7}\nmine\n>{7} .*checkout\n$/),
      image: '\0theirs',
      'image~checkout': '\0mine',
    });
    expect(await handBack(git, worktree)).toEqual({ kind: 'unresolved', files: ['a', 'image~checkout'] });
    expect(stateOf(user)).toEqual(before);

    agent.write({ a: 'both\n' });
    fs.renameSync(path.join(agent.root, 'image~checkout'), path.join(agent.root, 'image'));
    expect(await handBack(git, worktree)).toMatchObject({ kind: 'done', areCommitsLeft: true });
    expect(filesOf(user.root)).toEqual({ a: 'both\n', image: '\0mine' });
    expect(await removeWorktree(git, worktree, await holdingsOf(git, worktree))).toEqual({ branch: 'oxbow/job' });
  });

  test.each([
    ['an ignored file', { 'out/a': 'mine' }, { 'out/a': 'theirs' }],
    ['an ignored folder', { 'out/a': 'mine' }, { out: 'theirs' }],
    ['an untracked file where a folder goes', { b: 'mine' }, { 'b/c': 'theirs' }],
    ['an edit that git was told to overlook', { hidden: 'mine' }, { hidden: 'theirs' }],
  ])('never overwrites %s', async (_name, mine, theirs) => {
    const { user, agent, git, worktree } = await pair({ '.gitignore': 'out/\n', hidden: 'base' });
    user.git('update-index', '--assume-unchanged', 'hidden');
    user.write(mine);
    agent.commit({ ...theirs, '.gitignore': '' });
    const before = stateOf(user);
    expect(await handBack(git, worktree)).toMatchObject({ files: Object.keys(mine) });
    expect(stateOf(user)).toEqual(before);
  });

  test('keeps a file that the worktree only stopped tracking', async () => {
    const { user, agent, git, worktree } = await pair({ '.env': 'KEY=1' });
    agent.git('rm', '--cached', '.env');
    agent.commit({ '.gitignore': '.env\n' });
    await handBack(git, worktree);
    expect(filesOf(user.root)['.env']).toBe('KEY=1');
    expect(user.git('ls-files')).toBe('.gitignore\n');
  });

  test('carries links, modes, odd names and a folder that became a file, through the checkout’s line endings', async () => {
    const { user, agent, git, worktree } = await pair({
      'x/y': '1',
      run: '1',
      private: '1',
      '.gitattributes': '*.bat eol=crlf',
    });
    fs.chmodSync(path.join(user.root, 'private'), 0o600);
    fs.rmSync(path.join(agent.root, 'x'), { recursive: true });
    agent.write({ x: 'file', 'new\nline *': '2', private: '2', 'a.bat': 'a\r\n' });
    fs.chmodSync(path.join(agent.root, 'run'), 0o755);
    fs.symlinkSync('run', path.join(agent.root, 'link'));
    await handBack(git, worktree);
    expect(filesOf(user.root)).toEqual(filesOf(agent.root));
    const modeOf = (name) => fs.statSync(path.join(user.root, name)).mode;
    expect([modeOf('run') & 0o100, modeOf('private') & 0o777]).toEqual([0o100, 0o600]);
    expect(fs.readlinkSync(path.join(user.root, 'link'))).toBe('run');
  });

  test('does not bring back a commit that the user has amended', async () => {
    const { user, agent, git, worktree } = await pair({ a: '1', secret: '1' });
    agent.commit({ a: '2' });
    user.git('rm', '-q', 'secret');
    user.git('commit', '-q', '--amend', '-m', 'Amended');
    expect(await handBack(git, worktree)).toMatchObject({ kind: 'done', areCommitsLeft: true });
    expect(user.git('log', '--format=%s')).toBe('Amended\n');
    expect(filesOf(user.root)).toEqual({ a: '2' });
  });

  test('waits for a merge of the user’s, and for another git', async () => {
    const { user, agent, git, worktree } = await pair({ a: '1' });
    agent.commit({ a: '2' });
    user.write({ '.git/index.lock': '' });
    await expect(handBack(git, worktree)).rejects.toThrow('Nothing was changed');
    user.write({ '.git/MERGE_HEAD': user.git('rev-parse', 'HEAD') });
    await expect(handBack(git, worktree)).rejects.toThrow('A merge is under way');
    expect(filesOf(user.root)).toEqual({ a: '1' });
  });
});

describe('a removal', () => {
  test('counts neither what the set-up made nor what tools make again', async () => {
    const { user, agent, git, worktree } = await pair({ '.gitignore': '.env\nnode_modules/\n*.pyc\n' }, (root) => {
      fs.writeFileSync(path.join(root, '.env'), 'copied');
      fs.symlinkSync('/nowhere', path.join(root, 'shared'));
    });
    agent.write({ 'node_modules/a/index.js': '', 'src/a.pyc': '' });
    user.write({ shared: 'the user’s own' });
    expect(await catchUp(git, worktree)).toMatchObject({ kind: 'done', changes: [] });
    expect(isSpent(await holdingsOf(git, worktree))).toBe(true);
    agent.write({ '.env': 'edited since' });
    expect(await holdingsOf(git, worktree)).toMatchObject({ files: [], ignored: ['.env'] });
  });

  test('keeps staged versions, commits on no branch, ignored files and inner repositories', async () => {
    const { user, agent, git, worktree } = await pair({ '.gitignore': 'notes/\n', a: 'base' });
    agent.commit({ b: 'on the branch' }, 'On the branch');
    agent.git('checkout', '-q', '--detach', 'HEAD^');
    agent.commit({ c: 'adrift' }, 'Adrift');
    agent.write({ a: 'staged' });
    agent.git('add', 'a');
    agent.write({ a: 'base', loose: 'loose', 'notes/day': 'notes', 'inner/x': '' });
    repository({ x: 'inner' }, path.join(agent.root, 'inner'));

    const holdings = await holdingsOf(git, worktree);
    expect(holdings).toMatchObject({ files: ['c', 'loose', 'a'], isAdrift: true, ignored: ['inner/', 'notes/'] });
    const kept = await removeWorktree(git, worktree, holdings);
    expect(fs.existsSync(agent.root)).toBe(false);
    expect(user.git('show', `${kept.branch}:loose`, `${kept.branch}^:a`)).toBe('loosestaged');
    expect(user.git('log', '--format=%s', kept.branch)).toMatch(/Adrift.*On the branch|On the branch.*Adrift/s);
    expect(filesOf(kept.folder)).toMatchObject({ 'notes/day': 'notes', 'inner/x': 'inner' });
  });
});
