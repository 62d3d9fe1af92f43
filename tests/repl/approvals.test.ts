import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readTree } from '../support/folders.ts';
import { gate } from '../support/model-server.ts';
import { count, KEYS, repl } from '../support/terminal.ts';

const DONE = { text: 'All done.' };
const FILES = { 'a.txt': 'before\n' };
const EDIT = ['edit', { path: 'a.txt', old_text: 'before', new_text: 'after' }];

const ASK = ['--permission-mode', 'ask'];

async function asking(steps, title, { args = [], ...options } = {}) {
  const world = await repl({ files: FILES, steps, args: [...ASK, ...args], ...options });
  world.tty.send('task');
  await world.tty.asked(title);
  return world;
}

test('an edit shows its diff first, and happens only after a yes', async () => {
  const { tty, cwd } = await asking([{ calls: [EDIT] }, DONE], 'Allow edit a.txt?');
  expect(tty.screen()).toMatch(/1 - before\n +1 \+ after/);
  expect(tty.screen()).not.toContain('✓');
  expect(readTree(cwd)).toEqual(FILES);
  tty.type('y');
  await tty.waitFor('All done.');
  expect(readTree(cwd)).toEqual({ 'a.txt': 'after\n' });
  expect(count(tty.all(), '+ after')).toBe(1);
});

test('a diff taller than the window is shown whole, once', async () => {
  const content = Array.from({ length: 60 }, (_, at) => `row${at}.\n`).join('');
  const { tty } = await asking([{ calls: [['write', { path: 'new.txt', content }]] }, DONE], 'Allow write new.txt?');
  expect(tty.all().match(/row\d+\./g)).toHaveLength(60);
  tty.type(KEYS.enter);
  await tty.waitFor('All done.');
  expect(tty.all().match(/row\d+\./g)).toHaveLength(60);
});

test('a no with a reason goes to the model, which goes on', async () => {
  const { tty, cwd, model } = await asking([{ calls: [EDIT] }, DONE], 'Allow edit');
  tty.type('t');
  await tty.waitFor('What should it do instead?');
  tty.send('use another file');
  await tty.waitFor('All done.');
  expect(model.results()).toEqual([expect.stringContaining('use another file')]);
  expect(tty.all()).toContain('⊘ edit a.txt  declined: use another file');
  expect(readTree(cwd)).toEqual(FILES);
});

test('"always" shows its rule, spares the next question, and can be taken back', async () => {
  const touch = { calls: [['bash', { command: 'touch made.txt' }]] };
  const { tty } = await asking([touch, touch, DONE, touch], 'Run this command?');
  expect(tty.screen()).toMatch(/\$ touch made\.txt[\s\S]*Always in this workspace.*touch made\.txt/);
  tty.type('a');
  await tty.waitFor('All done.');
  await tty.idle();
  tty.send('/permissions');
  await tty.asked('Remove the allow rule');
  tty.type('5');
  await tty.waitFor('Removed the rule');
  tty.send('again');
  await tty.asked('Run this command?');
});

test('Esc on an approval stops the turn', async () => {
  const { tty, cwd, model } = await asking([{ calls: [EDIT] }, DONE], 'Allow edit');
  tty.type(KEYS.esc);
  await tty.waitFor('Interrupted.');
  expect([readTree(cwd), model.requests.length]).toEqual([FILES, 1]);
});

test('a file that changes during the approval is not overwritten', async () => {
  const { tty, cwd } = await asking([{ calls: [EDIT] }, DONE], 'Allow edit');
  fs.writeFileSync(path.join(cwd, 'a.txt'), 'before\nmine\n');
  tty.type('y');
  await tty.waitFor('All done.');
  expect(readTree(cwd)).toEqual({ 'a.txt': 'before\nmine\n' });
});

test('keys in flight cannot answer an approval, and the draft survives', async () => {
  const { closed, open } = gate();
  const { tty, cwd } = await repl({
    files: FILES,
    args: ASK,
    steps: [{ text: ['Wait.', closed], calls: [EDIT] }, DONE],
  });
  tty.send('task');
  await tty.waitFor('Wait.');
  const typing = setInterval(() => tty.type('y'), 40);
  await tty.waitFor('❯ y');
  open();
  await tty.waitFor('Allow edit');
  const typed = /kept: (y+)/.exec(tty.screen())?.[1].length ?? 0;
  await tty.waitFor(`kept: ${'y'.repeat(typed + 3)}`);
  clearInterval(typing);
  await tty.asked('Allow edit');
  expect(readTree(cwd)).toEqual(FILES);
  tty.type('n');
  await tty.waitFor('All done.');
  await tty.waitUntil(() => /^❯ y{4,}$/.test(tty.cursor().row));
});

const PLAN = { calls: [['exit_plan_mode', { plan: '# The plan\n\n1. Edit **a.txt**' }]] };

test('a message that is typed at an approval goes to the draft, and its Enter is no yes', async () => {
  const { tty, cwd } = await asking([{ calls: [EDIT] }, DONE], 'Allow edit');
  tty.send('stop that');
  await tty.waitFor('Your draft is kept: stop that');
  await tty.asked('Allow edit');
  expect(readTree(cwd)).toEqual(FILES);
});

test('Shift+Tab, /plan, /act and /auto switch the mode', async () => {
  const { tty } = await repl();
  for (const [act, mode] of [
    [() => tty.type(KEYS.shiftTab), 'plan'],
    [() => tty.type(KEYS.shiftTab), 'auto'],
    [() => tty.send('/plan'), 'plan'],
    [() => tty.send('/act'), 'auto'],
    [() => tty.send('/auto off'), 'ask'],
    [() => tty.send('/auto'), 'auto'],
  ]) {
    act();
    await tty.waitUntil(() => tty.screen().includes(`  ${mode} · test-model`));
  }
});

test('a plan that is turned down keeps plan mode, and the model hears why', async () => {
  const { tty, cwd, model } = await asking([PLAN, { calls: [EDIT] }, DONE], 'Go ahead with this plan?', {
    args: ['--plan'],
  });
  expect(tty.screen()).toContain('1. Edit a.txt');
  tty.type('n');
  await tty.waitFor('What should change?');
  tty.send('add tests');
  await tty.waitFor('All done.');
  expect(model.results()[0]).toContain('add tests');
  expect(readTree(cwd)).toEqual(FILES);
});

test('Enter approves a plan under the permissions in force', async () => {
  const { tty } = await asking([PLAN, { calls: [EDIT] }, DONE], 'Go ahead with this plan?', { args: ['--plan'] });
  tty.type(KEYS.enter);
  await tty.asked('Allow edit a.txt?');
});

test('an approved plan can start in a fresh context, under the level just chosen', async () => {
  const { tty, cwd, model } = await asking([PLAN, { calls: [EDIT] }, DONE], 'Go ahead with this plan?', {
    args: ['--plan'],
  });
  tty.type('4');
  await tty.waitFor('All done.');
  await tty.waitFor('  auto · test-model');
  expect(readTree(cwd)).toEqual({ 'a.txt': 'after\n' });
  expect(model.requests[1].body.messages.slice(1)).toEqual([
    { role: 'user', content: expect.stringContaining('# The plan') },
  ]);
});

test('/plan sends its message in plan mode', async () => {
  const { tty, model } = await repl({ steps: [DONE] });
  tty.send('/plan add a test');
  await tty.waitFor('All done.');
  expect(model.requests[0].body.messages.at(-1).content).toMatch(/Plan mode is on.*\nadd a test$/);
});

test('a tiny window shows every choice, and the whole rule above them', async () => {
  const calls = [['bash', { command: 'touch a-file-with-a-long-name.txt' }]];
  const { tty } = await asking([{ calls }, DONE], 'Run this command?', { cols: 40, rows: 10 });
  expect(tty.screen()).toMatch(/y Yes\n.*a Always.*\n.*e Edit it first\n.*n No\n.*t No, and/);
  expect(tty.all()).toMatch(/run: touch\s+a-file-with-a-long-name\.txt/);
});

const TOUCH = { calls: [['bash', { command: 'touch one.txt' }]] };

test('a command can be edited before it runs, and the model is told', async () => {
  const { tty, cwd, model } = await asking([TOUCH, DONE], 'Run this command?');
  tty.type('e');
  await tty.waitFor('❯ touch one.txt');
  tty.send('.bak');
  await tty.waitFor('All done.');
  expect(Object.keys(readTree(cwd)).sort()).toEqual(['a.txt', 'one.txt.bak']);
  expect(model.results()[0]).toContain('The user changed the call to: touch one.txt.bak');
});

test('/approve runs the call that was declined, once, and the model gets its result', async () => {
  const { tty, cwd, model } = await asking([{ calls: [EDIT] }, DONE, { text: 'Noted.' }], 'Allow edit');
  tty.type('n');
  await tty.waitFor('All done.');
  await tty.idle();
  tty.send('/approve');
  await tty.waitFor('Noted.');
  expect(readTree(cwd)).toEqual({ 'a.txt': 'after\n' });
  expect(model.requests.at(-1).body.messages.at(-1).content).toMatch(/I approve.*edit a\.txt[\s\S]*Its result/);
  await tty.idle();
  tty.send('/approve');
  await tty.waitFor('No call has been denied');
});

test('/approve shows a call from an earlier turn again, and cannot get past plan mode', async () => {
  const steps = [{ calls: [EDIT] }, DONE, { text: 'Second.' }, { text: 'Third.' }, { text: 'Fourth.' }];
  const { tty, cwd } = await asking(steps, 'Allow edit');
  tty.type('n');
  await tty.waitFor('All done.');
  await tty.idle();
  tty.send('/plan something else');
  await tty.waitFor('Second.');
  await tty.idle();
  tty.send('/approve');
  await tty.waitFor('Third.');
  expect(readTree(cwd)).toEqual(FILES);
  await tty.idle();
  tty.send('/act');
  tty.send('/approve');
  await tty.asked('Allow edit a.txt?');
});

test('/permissions removes a rule from the user’s settings, a deny rule after a second question', async () => {
  const homeFiles = { 'config.toml': '# Mine\n[permissions]\ndeny = ["run: git push *", "read: private/**"]\n' };
  const { tty, home } = await repl({ homeFiles });
  tty.send('/permissions');
  await tty.asked('Remove the deny rule');
  tty.type('5');
  await tty.asked('Remove this deny rule?');
  tty.type('y');
  await tty.waitFor('Removed the rule run: git push *');
  expect(fs.readFileSync(path.join(home, 'config.toml'), 'utf8')).toMatch(/^# Mine\n[\s\S]*deny = \[ ?"read: private/);
});
