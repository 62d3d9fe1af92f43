import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { holdingsOf, removeWorktree } from '../../src/features/worktrees/remove.ts';
import { catchUp, handBack } from '../../src/features/worktrees/transfer.ts';
import { filesOf, pair, stateOf } from './support.ts';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const TRACKED = ['a', 'b c', 'dir/d'];
const NAMES = [...TRACKED, 'new', 'dir', 'new/e', 'x.log'];
const baseText = (name) => Array.from({ length: 9 }, (_, at) => `${name} ${at}\n`).join('');
const FILES = { '.gitignore': '*.log\n', ...Object.fromEntries(TRACKED.map((name) => [name, baseText(name)])) };

const edits = fc.array(
  fc.record({
    verb: fc.constantFrom('line', 'line', 'line', 'line', 'delete', 'rename'),
    name: fc.constantFrom(...TRACKED, ...NAMES),
    other: fc.constantFrom(...NAMES),
    line: fc.constantFrom(0, 4, 8),
    record: fc.constantFrom('', '', 'stage', 'commit'),
  }),
  { minLength: 1, maxLength: 5 },
);

/** Each edit adds a line that is found nowhere else, so that a lost one shows. */
function apply(side, who, list) {
  const at = (name) => path.join(side.root, name);
  function makeRoom(name) {
    if (name.includes('/') && filesOf(side.root)[path.dirname(name)] !== undefined) fs.rmSync(at(path.dirname(name)));
    fs.rmSync(at(name), { recursive: true, force: true });
  }
  for (const [count, { verb, name, other, line, record }] of list.entries()) {
    const text = filesOf(side.root)[name];
    if (verb === 'line') {
      makeRoom(name);
      side.write({ [name]: (text ?? '').split('\n').toSpliced(line, 0, `${who}-${count}.`).join('\n') });
    } else if (text !== undefined) {
      fs.rmSync(at(name));
      if (verb === 'rename') makeRoom(other);
      if (verb === 'rename') side.write({ [other]: text });
    }
    if (record) side.git('add', '-A');
    if (record === 'commit') side.git('commit', '-qm', who, '--allow-empty');
  }
}

const marksIn = (...texts) => texts.join('\n').match(/(?:user|agent)-\d\./g) ?? [];
const marksOf = (files) => marksIn(...Object.values(files));
const stagedMarks = (side) => marksIn(side.git('diff', '--cached', '--no-renames').replace(/^[^+].*/gm, ''));
const unignored = ({ 'x.log': _, ...files }) => files;

/** Fails like a kill, at the `count`th file that is put in place. */
function failAt(count) {
  const { rename } = fs.promises;
  let left = count;
  vi.spyOn(fs.promises, 'rename').mockImplementation(async (from, to) => {
    if (String(from).includes('.oxbow-incoming') && left-- === 0) throw new Error('cut short');
    await rename(from, to);
  });
}

test('whatever both sides did, a hand-back and a removal lose none of it', { timeout: 900_000 }, async () => {
  const seen = new Set();
  const property = fc.asyncProperty(edits, edits, fc.constantFrom(0, 1, 9), async (mine, theirs, cutAt) => {
    const { user, agent, git, worktree } = await pair(FILES);
    apply(user, 'user', mine);
    apply(agent, 'agent', theirs);
    const [users, agents, staged, agentStaged] = [stateOf(user), stateOf(agent), stagedMarks(user), stagedMarks(agent)];

    failAt(cutAt);
    const outcome = await handBack(git, worktree).catch((error) => {
      expect(error.message).toBe('cut short');
      seen.add('cut');
      return handBack(git, worktree);
    });
    vi.restoreAllMocks();
    seen.add(outcome.kind);
    expect(stateOf(agent)).toEqual(agents);
    if (outcome.kind === 'done') {
      const all = [...marksOf(users.files), ...marksOf(unignored(agents.files))];
      expect(marksOf(filesOf(user.root)).sort()).toEqual(all.sort());
      expect(stagedMarks(user).sort()).toEqual(staged.sort());
      expect(user.git('rev-list', 'HEAD')).toContain(users.head);
      expect(user.git('rev-list', 'HEAD').includes(agents.head)).toBe(!outcome.areCommitsLeft);
      expect(await handBack(git, worktree)).toMatchObject({ kind: 'done', changes: [] });
    } else {
      expect(stateOf(user)).toEqual(users);
      if ((await catchUp(git, worktree)).kind === 'done')
        expect(marksOf(filesOf(agent.root))).toEqual(expect.arrayContaining(marksOf(unignored(users.files))));
      expect(stateOf(user)).toEqual(users);
    }

    const { folder } = await removeWorktree(git, worktree, await holdingsOf(git, worktree));
    const kept = marksIn(
      user.git('log', '--branches', '-p', '-m'),
      ...marksOf(filesOf(user.root)),
      ...marksOf(folder ? filesOf(folder) : {}),
    );
    expect(kept).toEqual(expect.arrayContaining([...marksOf(agents.files), ...agentStaged]));
  });
  await fc.assert(property, { seed: 8, numRuns: Number(process.env.RUNS ?? 4), endOnFailure: true });
  expect([...seen]).toEqual(expect.arrayContaining(['done', 'conflict', 'cut']));
});
