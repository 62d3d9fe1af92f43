import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { KEY, setUp } from '../support/cli.ts';
import { readTree, writeFiles } from '../support/folders.ts';
import { gate, startModel } from '../support/model-server.ts';
import { ctrl, KEYS, repl, startRepl } from '../support/terminal.ts';

const NO_MODEL = { API_KEY: undefined, BASE_URL: undefined, MODEL: undefined };

async function say(tty, text, answer) {
  tty.send(text);
  await tty.waitFor(answer);
  await tty.idle();
}

test('/help names every command', async () => {
  const { tty } = await repl({ cols: 120 });
  await say(tty, '/help', 'shift+tab  ');
  for (const name of 'help model session sessions resume new clear cwd plan act status quit exit'.split(' ')) {
    expect(tty.all()).toMatch(new RegExp(`/${name}\\b`));
  }
});

test('quit, then -c shows the conversation and goes on with it', async () => {
  const steps = [{ calls: [['read', { path: 'a.txt' }]] }, { text: 'First answer.' }, { text: 'Second answer.' }];
  const world = await repl({ files: { 'a.txt': 'A' }, steps });
  await say(world.tty, 'first question', 'First answer.');
  await say(world.tty, '/session', /Title +first question/);
  world.tty.send('/exit');
  expect((await world.tty.exited()).exitCode).toBe(0);
  const tty = startRepl(world, ['-c']);
  await tty.waitFor(/❯ first question\n\n✓ read a\.txt.*\n\nFirst answer\./);
  await say(tty, 'second question', 'Second answer.');
  expect(world.model.requests[2].raw).toContain('First answer.');
});

test('-r opens a picker that searches thousands of sessions', async () => {
  const world = await setUp({ steps: [{ text: 'Found me.' }] });
  await world.run(['exec', 'the needle task']);
  const [{ file }] = JSON.parse((await world.run(['sessions', '--json'])).stdout);
  const text = fs.readFileSync(file, 'utf8');
  for (let at = 0; at < 3000; at++) {
    fs.writeFileSync(
      path.join(path.dirname(file), `other${at}.jsonl`),
      text.replaceAll('needle', 'hay').replace('Found me', 'Wrong'),
    );
  }
  const tty = startRepl(world, ['-r']);
  await tty.asked('1 of 3001');
  tty.type('NEEDLE');
  await tty.waitFor('❯ the needle task');
  tty.type(KEYS.enter);
  await tty.waitFor('Found me.');
});

test('/clear starts afresh, and /resume goes back', async () => {
  const { tty, model } = await repl({ steps: [{ text: 'One.' }, { text: 'Two.' }, { text: 'Three.' }] });
  await say(tty, 'apples', 'One.');
  await say(tty, '/clear', 'New session');
  await say(tty, 'pears', 'Two.');
  expect(model.requests[1].raw).not.toContain('apples');
  tty.send('/resume');
  await tty.asked('Resume a session');
  tty.type(KEYS.enter);
  await tty.waitFor('Resumed session');
  await say(tty, 'more', 'Three.');
  expect(model.requests[2].raw).toContain('apples');
  expect(model.requests[2].raw).not.toContain('pears');
});

test('a command that would swap the session waits for the turn', async () => {
  const { tty } = await repl({ steps: [{ text: ['Busy.', gate().closed] }] });
  tty.send('task');
  await tty.waitFor('Busy.');
  tty.send('/new');
  await tty.waitFor('/new has to wait');
});

test('/model switches wire in mid-session with a valid history, and a resume keeps the model', async () => {
  const other = await startModel([{ text: 'From the other.' }, { text: 'Still the other.' }]);
  const config = `[providers.other]\nbase_url = "${other.url}/anthropic"\n[models.second]\nmodel = "other:m2"\n`;
  const steps = [{ thinking: 'Private thought.', calls: [['read', { path: 'a.txt' }]] }, { text: 'From the first.' }];
  const { tty, run } = await repl({ files: { 'a.txt': 'A' }, steps, homeFiles: { 'config.toml': config } });
  await say(tty, 'one', 'From the first.');
  tty.send('/model');
  await tty.asked('Choose a model');
  tty.send('second');
  await tty.waitFor('auto · second');
  await say(tty, 'two', 'From the other.');
  const blocks = other.requests[0].body.messages.map(
    ({ role, content }) => `${role} ${content.map(({ type }) => type)}`,
  );
  expect(blocks).toEqual(['user text', 'assistant tool_use', 'user tool_result', 'assistant text', 'user text']);
  expect(JSON.stringify(other.requests[0].headers)).not.toContain(KEY);
  tty.type(ctrl('d'));
  await tty.exited();
  expect((await run(['exec', '-c', 'three'])).stdout).toBe('Still the other.\n');
});

test('/cwd starts a session in another folder, and a wrong one changes nothing', async () => {
  const { tty, base, model } = await repl({ steps: [{ calls: [['read', { path: 'b.txt' }]] }, { text: 'Read.' }] });
  writeFiles(base, { 'second place/b.txt': 'over here' });
  await say(tty, '/cwd nowhere', 'There is no folder');
  await say(tty, '/cwd "../second place"', 'New session');
  await say(tty, 'task', 'Read.');
  expect(model.results()[0]).toContain('over here');
});

test('a workspace’s .env takes effect after one question, which is not asked again', async () => {
  const world = await setUp({ steps: [{ text: 'Trusted.' }], env: NO_MODEL });
  writeFiles(world.cwd, { '.env': `API_KEY=${KEY}\nBASE_URL=${world.model.url}/v1\nMODEL=from-env-file\n` });
  const tty = startRepl(world, ['task']);
  await tty.asked('settings?');
  expect(world.model.requests).toEqual([]);
  expect(tty.all()).not.toContain(KEY);
  tty.type('y');
  await tty.waitFor('Trusted.');
  await startRepl(world).waitFor('auto · from-env-file');
});

test('at first run, Enter takes the key that was found, and the choice is remembered', async () => {
  const world = await setUp({ env: { ...NO_MODEL, ANTHROPIC_API_KEY: KEY } });
  const tty = startRepl(world, [], { cols: 100 });
  await tty.asked('Choose a model');
  expect(tty.screen()).toMatch(/❯ 1 Anthropic[\s\S]*\d GB download[\s\S]*Paste an API key/);
  tty.type(KEYS.enter);
  await tty.waitFor('auto · anthropic:claude');
  await startRepl(world).waitFor('auto · anthropic:claude');
});

test('a pasted key is never shown, and is stored in one private file', async () => {
  const world = await setUp({ env: NO_MODEL });
  const tty = startRepl(world);
  const key = 'sk-ant-pasted-0123456789abcdef';
  await tty.asked('Choose a model');
  tty.type(/(\d) Paste an API key/.exec(tty.screen())[1]);
  await tty.waitFor('enter to confirm');
  tty.send(key);
  await tty.waitFor('auto · anthropic:claude');
  expect(tty.raw()).not.toContain('pasted-0123');
  const holders = Object.entries(readTree(world.home)).filter(([, text]) => text.includes(key));
  expect(holders.map(([name]) => name)).toEqual(['credentials.json']);
});

test('a prompt that finds no model comes back when the list is dismissed', async () => {
  const tty = startRepl(await setUp({ env: NO_MODEL }), ['my long prompt']);
  await tty.asked('Choose a model');
  tty.type(KEYS.esc);
  await tty.waitUntil(() => tty.cursor().row === '❯ my long prompt');
});

test('--effort and /reasoning reach the request and the footer', async () => {
  const { tty, model } = await repl({
    steps: [{ text: 'One.' }, { text: 'Two.' }, { text: 'Three.' }],
    args: ['--effort', 'low'],
  });
  await say(tty, 'one', 'One.');
  tty.send('/reasoning');
  await tty.asked('❯ 3 low');
  tty.type(KEYS.down + KEYS.enter);
  await tty.waitFor('test-model medium');
  await say(tty, 'two', 'Two.');
  await say(tty, '/effort default', 'Reasoning: default.');
  await say(tty, 'three', 'Three.');
  expect(model.requests.map(({ body }) => body.reasoning_effort)).toEqual(['low', 'medium', undefined]);
});
