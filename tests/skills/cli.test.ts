import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { setUp } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { repl } from '../support/terminal.ts';

const skill = (description, body, more = '') => `---\ndescription: ${description}\n${more}---\n${body}\n`;
const call = (name, args) => ({ calls: [[name, args]] });
const DONE = { text: 'Done.' };
const system = (request) => request.body.messages[0].content;
const last = (request) => request.body.messages.at(-1).content;
const said = (request) =>
  request.body.messages
    .filter(({ role }) => role === 'user')
    .map(({ content }) => content)
    .join('\n');

test('the prompt has names and descriptions, and the model loads a skill and reads its files unasked', async () => {
  const world = await setUp({
    files: {
      '.git/HEAD': '',
      '.agents/skills/top/SKILL.md': skill('Use when: at the top', 'TOP BODY'),
      '.claude/skills/group/manual/SKILL.md': skill('Hidden', 'x', 'disable-model-invocation: true\n'),
      '.claude/skills/broken/SKILL.md': '---\ndescription: never ends\n',
      'app/.claude/skills/twice/skill.md': `\ufeff${skill('The nearer', 'x').replaceAll('\n', '\r\n')}`,
    },
    homeFiles: {
      'skills/twice/SKILL.md': skill('The farther', 'x'),
      'skills/pdf/SKILL.md': skill('Fills forms', 'It costs $1. See $ARGUMENTS and !`date`.'),
      'skills/pdf/forms.md': 'FORMS',
      'private.md': 'PRIVATE',
    },
    steps: [
      call('skill', { skill: 'PDF', args: 'a.pdf' }),
      call('read', { path: '~/oxbow/skills/pdf/forms.md' }),
      call('read', { path: '~/oxbow/skills/../private.md' }),
      DONE,
    ],
  });
  writeFiles(path.dirname(world.home), {
    '.claude/skills/theirs/SKILL.md': '# From the first line',
    'out/SKILL.md': 'OUTSIDE',
  });
  fs.symlinkSync('../../.agents/skills/top', path.join(world.cwd, '.claude/skills/top'));
  fs.symlinkSync(path.join(world.home, '../out'), path.join(world.cwd, '.claude/skills/out'));
  const { stderr } = await world.run(['exec', '-C', 'app', 'Fill the form']);
  const [first, loaded, read, refused] = world.model.requests;
  expect(
    system(first)
      .match(/^- \w+: .*/gm)
      .slice(-4),
  ).toEqual([
    '- twice: The nearer',
    '- top: Use when: at the top',
    '- pdf: Fills forms',
    '- theirs: From the first line',
  ]);
  expect(first.raw).not.toMatch(/TOP BODY|Hidden|OUTSIDE/);
  expect(last(loaded)).toMatch(
    /\(forms\.md\) are in \S+skills\/pdf:.*\nIt costs \$1\. See a\.pdf and \[run this to see it: `date`\]/,
  );
  expect([last(read), last(refused)]).toEqual([expect.stringContaining('FORMS'), expect.stringContaining('Denied')]);
  expect(stderr).toMatch(/broken\/SKILL.md is skipped, since its front matter has no closing/);
  expect(stderr).toMatch(/out\/SKILL.md is skipped, since it is a link/);
});

test('among 200 skills, one is hinted at for a message, and another is found by keywords', async () => {
  const many = Array.from({ length: 200 }, (_, at) => [
    `.agents/skills/chore-${at}/SKILL.md`,
    skill(`Does chore number ${at} well, and reports on it. `.repeat(5), 'x'),
  ]);
  const files = {
    ...Object.fromEntries(many),
    '.agents/skills/z-invoices/SKILL.md': skill('Bills customers', 'x'),
    '.agents/skills/zz/SKILL.md': skill('Rotates certificates', 'x'),
  };
  const world = await setUp({ files, steps: [call('skill', { query: 'certificate rotation' }), DONE] });
  await world.run(['exec', 'Send the invoice']);
  const [first, second] = world.model.requests;
  expect(system(first)).not.toContain('Bills');
  expect(said(first)).toContain('may fit:\n- z-invoices: Bills customers<');
  expect(last(second)).toMatch(/:\n- zz: Rotates certificates$/);
});

test('a command in exec: its inline commands and its files go through the policy', async () => {
  const body = 'Fix $1 in @$2, by @../user/diary.md: !`echo $1` !`touch made` !`ls absent`';
  const world = await setUp({ files: { '.claude/commands/bug/fix.md': body, 'a.js': 'CODE' }, steps: [DONE] });
  writeFiles(world.base, { 'user/diary.md': 'DIARY' });
  const { code, stderr } = await world.run(['exec', '--permission-mode', 'ask', '/bug:fix "x; y" a.js']);
  const text = said(world.model.requests[0]);
  expect(text).toContain("Fix x; y in @a.js, by @../user/diary.md: [the attached output of `echo 'x; y'`]");
  expect(text).toMatch(/<attachment command="echo 'x; y'">\nx; y\n.*\[exit \d\].*CODE/s);
  expect([code, text.includes('DIARY'), fs.existsSync(path.join(world.cwd, 'made'))]).toEqual([0, false, false]);
  expect(stderr).toMatch(/not attached: touch made \(needs approval/);
});

test('in a small window a long skill says where it goes on, and it and the command outlast the results around them', async () => {
  const lines = (word, count) => Array.from({ length: count }, (_, at) => `${word} number ${at} of many.`).join('\n');
  const names = Array.from({ length: 14 }, (_, at) => `${at}.txt`);
  const world = await setUp({
    files: {
      '.agents/skills/long/SKILL.md': skill('Long', lines('Step', 2000)),
      '.claude/commands/go.md': 'THE TASK',
      ...Object.fromEntries(names.map((name) => [name, lines(name, 120)])),
    },
    homeFiles: { 'config.toml': '[models.test-model]\ncontext_window = 8192' },
    steps: [
      call('tool', { name: 'skill', args: { name: 'long' } }),
      ...names.map((name) => call('read', { path: name })),
      DONE,
    ],
  });
  await world.run(['exec', '/go']);
  const { requests } = world.model;
  const [, step, offset] = /Step number (\d+) of many\.\n\[It goes on: read .*"offset":(\d+)/.exec(last(requests[1]));
  expect(Number(offset)).toBe(Number(step) + 5);
  expect(requests.at(-1).raw).toMatch(/THE TASK.*Step number 0 .*Output removed/s);
});

test('with no skills, the request says nothing of them', async () => {
  const world = await setUp({ files: { '.claude/commands/a.md': 'A' }, steps: [DONE] });
  await world.run(['exec', '/etc is full']);
  expect(world.model.requests[0].raw).not.toMatch(/skill|remember|memor/i);
});

test('the REPL offers commands in its menu, shadows none of its own, and finds a new one', async () => {
  const { tty, model, cwd } = await repl({
    files: {
      '.oxbow/commands/spec.plan.md': '---\ndescription: Plan a feature\nargument-hint: [name] [size]\n---\nPlan $1.',
      '.claude/commands/status.md': 'My status',
    },
    steps: [{ text: 'First.' }, { text: 'Second.' }, { text: 'Third.' }],
  });
  const shows = (text) => tty.waitUntil(() => tty.screen().includes(text));
  tty.send('/skills');
  await shows('0 skills and 2 commands');
  tty.type('/spec.');
  await shows('tab completes');
  tty.type('\t');
  await shows('/spec.plan [name] [size]');
  tty.send('login');
  await shows('First.');
  await tty.idle();
  tty.send('/status');
  await shows('Folder');
  tty.send('/project:status');
  await shows('Second.');
  await tty.idle();
  writeFiles(cwd, { '.claude/commands/fresh.md': 'Just written' });
  tty.send('/fresh');
  await shows('Third.');
  expect(model.requests.map((request) => /them\.\n(.*)</.exec(last(request))[1])).toEqual([
    'Plan login.',
    'My status',
    'Just written',
  ]);
});
