import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { longTask, SUMMARY_MARK, startWindowServer, TASK } from '../support/long-task.mjs';
import { until } from '../support/until.ts';
import { inWindow, reductionsIn, refusals, stepRequests } from './support.ts';

const DONE = { text: 'Done.' };
const words = (count, word = 'word') => `${word} `.repeat(count).trim();
const read = (file) => ({ calls: [['read', { path: file }]] });
/** Replies that no prune can shorten. */
const chatter = (count) =>
  Array.from({ length: count }, (_, at) => ({ text: words(150), calls: [['think', { thought: `step ${at}` }]] }));
const lastText = (server) => server.requests.at(-1).text;

test('each request extends the last across turns, a switch to plan mode and back, and resumes', async () => {
  const { files, steps } = longTask(1, 60);
  const turns = [0, 15, 30, 45].flatMap((at) => [...steps.slice(at, at + 15), DONE]);
  const { server, exec } = await inWindow({ files, steps: turns }, { window: 8192 });
  const events = [...(await exec(TASK))];
  for (const flags of [[], ['--plan'], []]) events.push(...(await exec('Go on.', '-c', ...flags)));
  expect(server.steps).toHaveLength(0);
  expect(reductionsIn(events)).toContain('prune');
  expect(stepRequests(server).filter((request) => !request.extends)).toHaveLength(reductionsIn(events).length);
  expect(refusals(server)).toBe(0);
});

test('a prune comes first, asks no model, and leaves stubs that say how to get things back', async () => {
  const files = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((at) => [`f${at}.txt`, `${words(12)}\n`.repeat(35)]));
  const edit = { calls: [['edit', { path: 'f2.txt', old_text: 'word', new_text: 'term', replace_all: true }]] };
  const steps = [...['f1.txt', 'f2.txt', 'f3.txt'].map(read), edit, ...Object.keys(files).slice(2).map(read), DONE];
  const { server, exec } = await inWindow({ files, steps }, { window: 4096 });
  expect(new Set(reductionsIn(await exec(TASK)))).toEqual(new Set(['prune']));
  expect(server.requests.some(({ isSummary }) => isSummary)).toBe(false);
  expect(lastText(server)).toContain('[Output removed: read_output {"id":"call1x0"}]');
  expect(lastText(server)).toContain('[Removed: the file has changed since. Read it again.]');
  expect(lastText(server)).toContain('[Removed: a later call gave a newer result.]');
});

test('a file whose text was pruned must be read again before it is overwritten', async () => {
  const files = { 'a.txt': `${words(12)}\n`.repeat(30) };
  const overwrite = { calls: [['write', { path: 'a.txt', content: 'from memory' }]] };
  const { exec, cwd } = await inWindow(
    { files, steps: [read('a.txt'), ...chatter(25), overwrite, DONE] },
    { window: 4096 },
  );
  const events = await exec(TASK);
  expect(events.findLast(({ type }) => type === 'call_end').outcome).toBe('error');
  expect(fs.readFileSync(path.join(cwd, 'a.txt'), 'utf8')).toBe(files['a.txt']);
});

test('the user’s messages, the to-do list, the instructions and the mode outlive many compactions', async () => {
  const todo = { calls: [['todo', { items: [{ text: 'Mind the <gap> & "quotes"', status: 'pending' }] }]] };
  const files = { 'AGENTS.md': 'Always indent with tabs.' };
  const { server, exec } = await inWindow({ files, steps: [todo, DONE, DONE, ...chatter(60), DONE] }, { window: 4096 });
  const messages = [TASK, 'Never touch\n  vendor/ — 绝不!', 'Now plan the rest.'];
  await exec(messages[0]);
  await exec(messages[1], '-c');
  const events = await exec(messages[2], '-c', '--plan');
  expect(reductionsIn(events).filter((how) => how === 'summary').length).toBeGreaterThan(2);
  const kept = [
    ...messages,
    'Mind the <gap> & "quotes"',
    files['AGENTS.md'],
    'Plan mode is on',
    'Today is',
    SUMMARY_MARK,
  ];
  for (const text of kept) expect(lastText(server)).toContain(text);
});

test('messages that outgrow their share stay newest first, and the rest are counted', async () => {
  const count = 12;
  const { server, exec } = await inWindow(
    { steps: [...Array(count - 1).fill(DONE), ...chatter(20), DONE] },
    { window: 4096 },
  );
  const message = (at) => `Wish ${at}: ${words(200)}.`;
  for (let at = 0; at < count; at++) await exec(message(at), ...(at ? ['-c'] : []));
  const isKept = Array.from({ length: count }, (_, at) => lastText(server).includes(message(at)));
  expect(isKept.join()).toMatch(/^(false,)+(true,){2,}true$/);
  expect(lastText(server)).toMatch(/\d+ others left to recall/);
});

test('the summary that a long new message calls for is asked of the cached conversation', async () => {
  const { server, exec } = await inWindow({ steps: [...chatter(10), DONE, DONE] }, { window: 4096 });
  expect(reductionsIn(await exec(TASK))).toEqual([]);
  expect(reductionsIn(await exec(words(1900), '-c'))).toEqual(['summary']);
  expect(server.requests.filter(({ isSummary }) => isSummary)).toMatchObject([{ extends: true }]);
  expect(lastText(server)).toContain(words(1900));
});

test('a model that calls a tool in place of a summary is asked again without tools', async () => {
  const { server, exec } = await inWindow({ steps: [...chatter(25), DONE] }, { window: 4096 });
  const summarize = server.summarize;
  const remove = { calls: [['write', { path: 'never.txt', content: 'x' }]] };
  server.summarize = ({ text }) => (text.startsWith('[]') ? summarize() : remove);
  const events = await exec(TASK);
  expect(reductionsIn(events)).toContain('summary');
  expect(events.some(({ type, name }) => type === 'call_end' && name === 'write')).toBe(false);
  expect(lastText(server)).toContain(SUMMARY_MARK);
});

test.each([
  ['is empty twice', { text: ' ' }, 2],
  ['is refused', { status: 401 }, 1],
])('when the summary %s, the work goes on after a trim', async (_, reply, tries) => {
  const { server, exec } = await inWindow({ steps: [...chatter(20), DONE] }, { window: 4096 });
  server.summarize = () => reply;
  const events = await exec(TASK);
  expect(events.code).toBe(0);
  expect(reductionsIn(events)).toEqual(['trim']);
  expect(server.requests.filter(({ isSummary }) => isSummary)).toHaveLength(tries);
  expect(events.stderr).toContain('dropped without a summary');
  expect(lastText(server)).toContain(TASK);
  expect(lastText(server)).toMatch(/Your latest calls: .*think step 9/);
});

test('a compactor model with a smaller window gets a transcript that fits it', async () => {
  const compactor = await startWindowServer([], { window: 2048 });
  onTestFinished(compactor.close);
  const config = `[roles]\ncompactor = "side:test-model"\n[providers.side]\nbase_url = "${compactor.url}"\n`;
  const { server, exec } = await inWindow({ steps: [...chatter(50), DONE] }, { window: 8192 }, config);
  expect(reductionsIn(await exec(TASK))).toEqual(['summary']);
  expect(server.requests.some(({ isSummary }) => isSummary)).toBe(false);
  expect(compactor.requests).toMatchObject([{ isRefused: false, text: expect.stringContaining(TASK) }]);
  expect(lastText(server)).toContain(SUMMARY_MARK);
});

test('a switch to a much smaller model goes on, with the lean tools and no overflow', async () => {
  const { files, steps } = longTask(3, 150);
  const config = '[models.small]\nmodel = "test-model"\ncontext_window = 2048\n';
  const { server, exec } = await inWindow({ files, steps: [...steps, DONE] }, { window: 200_000 }, config);
  expect(reductionsIn(await exec(TASK))).toEqual([]);
  server.window = 2048;
  const events = await exec('And the tests?', '-c', '-m', 'small');
  expect([events.code, events.stderr, refusals(server)]).toEqual([0, '', 0]);
  for (const text of [TASK, 'And the tests?', SUMMARY_MARK, '"name":"tool"']) expect(lastText(server)).toContain(text);
});

test('a single step that is larger than the window is cut down to fit', async () => {
  const files = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`f${at}.txt`, '汉字的句子。\n'.repeat(300)]));
  const reads = { calls: Object.keys(files).map((file) => ['read', { path: file }]) };
  const write = { calls: [['write', { path: 'big.txt', content: words(9000) }]] };
  const { server, exec } = await inWindow({ files, steps: [reads, write, DONE] }, { window: 4096 });
  expect((await exec(TASK)).code).toBe(0);
  expect(refusals(server)).toBe(0);
  expect(lastText(server)).toContain(TASK);
  expect(lastText(server)).toContain('write big.txt');
});

test.each(['announces', 'in errors', 'never'])(
  'a message too large for the window comes back, and the session goes on (the server %s)',
  async (tells) => {
    const { server, exec } = await inWindow({ steps: [DONE, DONE] }, { window: 4096, tells });
    await exec(TASK);
    const huge = words(6000, 'huge');
    const events = await exec(huge, '-c');
    expect(events.code).toBe(1);
    expect(events.stderr).toMatch(
      /This message has about [\d.]+k tokens, and test-model has room for .* It was not sent/,
    );
    expect(events.find(({ type }) => type === 'returned').texts).toEqual([huge]);
    expect((await exec('Shorter.', '-c')).code).toBe(0);
    expect(server.requests.at(-1)).toMatchObject({ extends: true, text: expect.not.stringContaining('huge') });
  },
);

test('a message that only just fits is sent whole', async () => {
  const { server, exec } = await inWindow({ steps: [...chatter(10), DONE, ...chatter(3), DONE] }, { window: 4096 });
  await exec(TASK);
  const long = words(2500, 'long');
  expect((await exec(long, '-c')).code).toBe(0);
  expect(stepRequests(server)[11].text).toContain(long);
  expect(refusals(server)).toBe(0);
});

test('a window that the system prompt fills says so', async () => {
  const { server, exec } = await inWindow({ steps: [DONE] }, { window: 2048 }, `system_prompt = "${words(2000)}"`);
  const { code, stderr } = await exec(TASK);
  expect([code, server.requests.length]).toEqual([1, 0]);
  expect(stderr).toMatch(/window of 2k tokens leaves no room to work \(system [\d.]+k, tools \d+/);
});

test.each(['in errors', 'never'])(
  'a window that was learned (told %s) is remembered by the next session',
  async (tells) => {
    const steps = [...chatter(30), DONE, ...chatter(30), DONE];
    const { server, exec } = await inWindow({ steps }, { window: 4096, tells });
    await exec(TASK);
    expect(refusals(server)).toBe(1);
    expect((await exec(TASK)).code).toBe(0);
    expect(refusals(server)).toBe(1);
  },
);

test('a server that refuses every size gets a few tries and a clear end', async () => {
  const { server, exec } = await inWindow({ steps: [...chatter(10), DONE] }, { window: 100_000, tells: 'never' });
  await exec(TASK);
  server.window = 10;
  const { code, stderr } = await exec('Go on.', '-c');
  expect(code).toBe(1);
  expect(stderr).toMatch(/system \d+, tools \d+/);
  expect(refusals(server)).toBeLessThanOrEqual(12);
});

test('Ctrl+C during a compaction changes nothing, and the next turn compacts', async () => {
  const { server, exec, start } = await inWindow({ steps: [...chatter(20), DONE] }, { window: 4096 });
  const summarize = server.summarize;
  server.summarize = () => ({ hangs: true });
  const { child, done } = start(['exec', '--json', TASK]);
  await until(() => server.requests.some(({ isSummary }) => isSummary));
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, stdout: expect.not.stringContaining('"reduced"') });
  server.summarize = summarize;
  expect(reductionsIn(await exec('Go on.', '-c'))).toEqual(['summary']);
});

test('a read or a search of Chinese or base64 stops early, and leaves room for the next', async () => {
  const files = {
    code: 'const value = parse(buffer, offset);\n'.repeat(2000),
    chinese: '这个函数读取一行，然后返回结果。\n'.repeat(2000),
    base64: Buffer.from(Array.from({ length: 30_000 }, (_, at) => at ** 2 % 251)).toString('base64'),
  };
  const steps = [...Object.keys(files).map(read), { calls: [['grep', { pattern: '函数' }]] }, DONE];
  const { server, exec } = await inWindow({ steps, files }, { window: 32_768 });
  expect(reductionsIn(await exec(TASK))).toEqual([]);
  const growth = server.requests.map(({ tokens }, at) => tokens - (server.requests[at - 1]?.tokens ?? 0));
  expect(Math.max(...growth)).toBeLessThan(32_768 * 0.4);
});
