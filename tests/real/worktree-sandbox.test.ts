import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { filesOf, project } from '../worktrees/support.ts';
import { needBubblewrap, visibleFolder } from './support/sandbox.ts';

await needBubblewrap();

test('in a worktree’s sandbox git works, and neither the checkout nor Oxbow’s files can be written', async () => {
  const base = visibleFolder();
  const world = await project({ env: { OXBOW_HOME: path.join(base, 'oxbow') } });
  writeFiles(path.join(base, 'oxbow'), { 'config.toml': '[permissions]\nallow = ["run: git commit *"]\n' });
  const checkout = path.join(base, 'checkout');
  world.user.git('clone', '-q', '.', checkout);
  const commands = [
    'echo two > a.txt && git status --short --branch',
    `node -e "fs.writeFileSync('${checkout}/' + 'a.txt', '')"`,
    `node -e "fs.readFileSync('..' + '/job.json')"`,
    'git commit -qam Two && git log --format=%s',
    'echo three > a.txt',
  ];
  world.model.steps.push(
    ...commands.map((command) => ({ calls: [['bash', { command }]] })),
    { calls: [['grep', { pattern: 'three' }]] },
    { text: 'Done.' },
  );
  const oxbow = (...args) => world.run(['-C', checkout, ...args]);
  expect(await oxbow('exec', '-w', 'job', 'go')).toMatchObject({ code: 0 });
  expect(world.model.results()).toEqual([
    expect.stringContaining('## oxbow/job\n M a.txt'),
    expect.stringContaining('EROFS'),
    expect.stringContaining('ENOENT'),
    expect.stringContaining('Two\nFirst'),
    expect.anything(),
    expect.stringContaining('a.txt'),
  ]);
  expect(filesOf(checkout)).toEqual({ 'a.txt': 'one\n' });
  expect((await oxbow('worktree', 'back')).stdout).toContain('1 commit and 1 changed file');
  expect(fs.readFileSync(path.join(checkout, 'a.txt'), 'utf8')).toBe('three\n');
});
