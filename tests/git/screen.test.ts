import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { GIT_ENV, repository } from '../support/repository.ts';
import { KEYS, pasted, startRepl } from '../support/terminal.ts';

const MIDDLE = 'keep\n'.repeat(12);
const FILES = { 'a.txt': `first\n${MIDDLE}last\n` };

async function inRepository({ cols = 120, steps = [], env = {} } = {}) {
  const world = await setUp({ steps, env: { ...GIT_ENV, ...env } });
  const repo = repository(FILES, world.cwd);
  repo.write({ 'a.txt': `FIRST\n${MIDDLE}LAST\n`, 'new.txt': 'fresh \x1b]0;title\x07\n' });
  const tty = startRepl(world, [], { cols, rows: 30 });
  await tty.idle();
  return { ...world, ...repo, tty, read: (name) => fs.readFileSync(path.join(world.cwd, name), 'utf8') };
}

async function press(tty, keys, expected) {
  tty.type(keys);
  await tty.waitFor(expected);
}

test('/diff stages and reverts hunks, follows the disk, and deletes an untracked file so that it comes back', async () => {
  const { tty, git, write, read, cwd } = await inRepository();
  tty.send('/diff');
  await tty.waitFor(/M a\.txt[\s\S]*❯ +1 - first/);
  await press(tty, 's', /Staged 1[\s\S]*❯ 14 - last/);
  expect(git('show', ':a.txt')).toBe(`FIRST\n${MIDDLE}last\n`);
  await press(tty, 'x', 'Reverted a hunk of a.txt');
  expect(read('a.txt')).toBe(`FIRST\n${MIDDLE}last\n`);
  await press(tty, 'z', 'as it was before the revert');
  expect(read('a.txt')).toBe(`FIRST\n${MIDDLE}LAST\n`);

  await press(tty, KEYS.left, 'enter diff');
  await press(tty, 'G', 'fresh ␛]0;title');
  await press(tty, 'x', 'Delete new.txt?');
  write({ 'new.txt': 'written meanwhile\n' });
  await tty.waitFor('+ written meanwhile');
  await press(tty, 'y', 'has changed since it was shown');
  await press(tty, 'x', 'Delete new.txt?');
  await press(tty, 'y', 'Deleted new.txt');
  expect(fs.existsSync(path.join(cwd, 'new.txt'))).toBe(false);
  await press(tty, 'z', 'new.txt is as it was');
  expect(read('new.txt')).toBe('written meanwhile\n');
});

test('a paste is no key in /diff, even if it spells one', async () => {
  const { tty, read } = await inRepository();
  tty.send('/diff');
  await tty.waitFor(/M a\.txt[\s\S]*❯ +1 - first/);
  await press(tty, `${pasted('x')}${pasted('esc')}${pasted('q')}c`, '✎ a.txt:1');
  await press(tty, KEYS.enter, 'stage hunk');
  await press(tty, 's', 'Staged 1');
  expect(read('a.txt')).toBe(`FIRST\n${MIDDLE}LAST\n`);
});

test('comments on a change and on a commit outlast the screen, and reach the model as one message', async () => {
  const { tty, model, git } = await inRepository({ cols: 50, steps: [{ text: 'Noted.' }] });
  tty.send('/git');
  await tty.waitFor('? new.txt');
  expect(tty.screen()).not.toContain('FIRST');
  await press(tty, KEYS.enter, '+ FIRST');
  await press(tty, 'v', '❯');
  await press(tty, KEYS.down, /┃ +1 - first/);
  await press(tty, 'c', '✎ a.txt:1');
  await press(tty, `${pasted('Why shout?')}${KEYS.enter}`, /FIRST\n.*✎ Why shout\?/);
  await press(tty, 'q', '1 comment not sent');
  tty.send('/git log');
  await tty.waitFor(/❯ \w{7} First/);
  await press(tty, KEYS.enter, 'A a.txt');
  await press(tty, KEYS.enter, '+ first');
  await press(tty, 'c', '✎ a.txt:1');
  await press(tty, `${pasted('This was fine.')}${KEYS.enter}`, '✎2');
  await press(tty, 'm', 'Send 2 comments');
  await press(tty, 'y', 'Noted.');
  const sent = JSON.stringify(model.requests[0].body.messages.at(-1).content);
  const commit = git('rev-parse', 'HEAD').slice(0, 10);
  for (const part of [
    '1. a.txt:1\n```diff\n-first\n+FIRST\n```\nWhy shout?',
    `2. a.txt:1 (in commit ${commit})\n\`\`\`diff\n+first\n\`\`\`\nThis was fine.`,
  ]) {
    expect(sent).toContain(JSON.stringify(part).slice(1, -1));
  }
});

test('a conflict asks before it is staged with its markers, and is mended in the editor', async () => {
  const EDITOR = 'mend() { echo "mended at $1" > "$2"; }; mend';
  const { tty, git, commit } = await inRepository({ env: { EDITOR } });
  commit({});
  git('switch', '-qc', 'side', 'HEAD~1');
  commit({ 'a.txt': `other\n${MIDDLE}last\n` });
  expect(() => git('merge', 'main')).toThrow();
  tty.send('/diff');
  await tty.waitFor(/side \(merge under way\)[\s\S]*both changed it[\s\S]*<<<<<<< HEAD/);
  await press(tty, 'e', 'mended at +1');
  await press(tty, 's', 'Staged 2');
  expect(git('show', ':a.txt')).toBe('mended at +1\n');
  git('checkout', '--merge', 'a.txt');
  await tty.waitFor('Conflicts 1');
  await press(tty, 'K', '<<<<<<< ours');
  await press(tty, 's', 'still has conflict markers');
});

test("without a repository, /diff shows each turn's changes", async () => {
  const steps = [
    { calls: [['write', { path: 'b.txt', content: 'one\n' }]] },
    { text: 'Made.' },
    { calls: [['bash', { command: 'echo two > b.txt' }]] },
    { text: 'Changed.' },
  ];
  const tty = startRepl(await setUp({ steps }), ['--permission-mode', 'full']);
  for (const [prompt, answer] of [
    ['make it', 'Made.'],
    ['change it', 'Changed.'],
  ]) {
    await tty.idle();
    tty.send(prompt);
    await tty.waitFor(answer);
  }
  await tty.idle();
  tty.send('/diff');
  await tty.waitFor(/2\/2 change it[\s\S]*1 - one\n.*1 \+ two/);
  await press(tty, '<', /1\/2 make it[\s\S]*1 \+ one/);
  await press(tty, '1', /not in a git\s+repository/);
});

test('a line that is not UTF-8 shows its change, and the keys of /git commit it and push it', async () => {
  const { tty, git, write, base } = await inRepository({ steps: [{ text: 'Change the accent' }] });
  write({ 'a.txt': Buffer.concat([Buffer.from('caf\xe8\n', 'latin1'), Buffer.from('naïve 日本\n')]) });
  git('init', '-q', '--bare', path.join(base, 'remote'));
  git('remote', 'add', 'origin', path.join(base, 'remote'));
  git('push', '-qu', 'origin', 'main');
  tty.send('/git');
  await tty.waitFor(/as Latin-1[\s\S]*\+ cafè[\s\S]*\+ naïve 日本/);
  await press(tty, 's', 'Staged 1');
  tty.type('C');
  await tty.asked('Change the accent');
  await press(tty, 'y', 'Committed');
  await tty.idle();
  tty.send('/git');
  await tty.waitFor('P push');
  await press(tty, 'P', 'Pushed');
  expect(git('log', '-1', '--format=%s', 'origin/main')).toBe('Change the accent\n');
});

test('/git stages and unstages everything, a hunk and a file, and reverts a whole file', async () => {
  const { tty, git, read } = await inRepository();
  tty.send('/git');
  await tty.waitFor(/❯ M a\.txt/);
  await press(tty, 'a', /Staged 2[\s\S]*❯ M a\.txt/);
  await press(tty, KEYS.enter, /❯ +1 - first[\s\S]*unstage hunk/);
  await press(tty, 'u', /Unstaged 1/);
  expect(git('show', ':a.txt')).toBe(`first\n${MIDDLE}LAST\n`);
  await press(tty, KEYS.left, 'enter diff');
  await press(tty, 'u', 'Staged 1');
  expect(git('status', '-s')).toBe(' M a.txt\nA  new.txt\n');
  await press(tty, 'A', 'Untracked 1');
  await press(tty, 'g', /❯ M a\.txt/);
  await press(tty, 'x', 'Revert the unstaged changes in a.txt?');
  await press(tty, 'y', 'Reverted a.txt');
  expect(read('a.txt')).toBe(FILES['a.txt']);
  expect(git('status', '-s')).toBe('?? new.txt\n');
});
