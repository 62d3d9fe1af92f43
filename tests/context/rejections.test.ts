import { expect, test } from 'vitest';
import { jsonLines, setUp } from '../support/cli.ts';

const DONE = { text: 'Done.' };
const read = (file) => ({ calls: [['read', { path: file }]] });
const refusal = (message, status = 400) => ({ status, body: { error: { message } } });
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

/** Plays `steps`, but refuses every request that holds `poison`. */
async function refusing(poison, complaint, steps, options = {}) {
  const cli = await setUp(options);
  const step = ({ raw }) => (raw.includes(poison) ? complaint : steps.shift());
  cli.model.steps.push(...Array(30).fill(step));
  return cli;
}

test('a stale signature is dropped without a word, for good', async () => {
  const steps = [{ thinking: 'Hmm.', ...read('a.txt') }, DONE, DONE];
  const options = { files: { 'a.txt': 'the content' } };
  const { run, model } = await refusing('signature-1', refusal('Invalid `signature` in block'), steps, options);
  const env = { BASE_URL: `${model.url}/anthropic` };
  expect(await run(['exec', 'task'], { env })).toMatchObject({ code: 0, stderr: '' });
  expect(await run(['exec', '-c', 'more'], { env })).toMatchObject({ code: 0, stderr: '' });
  expect(model.requests.map(({ raw }) => raw.includes('signature-1'))).toEqual([false, true, false, false]);
  expect(model.requests.at(-1).raw).toContain('the content');
});

test('a result that the server will not take becomes a note', async () => {
  const files = { 'good.txt': 'harmless', 'bad.txt': 'poisonous' };
  const steps = [read('good.txt'), read('bad.txt'), DONE];
  const { run, model } = await refusing('poisonous', refusal('Content filtered.'), steps, { files });
  expect(await run(['exec', 'task'])).toMatchObject({ code: 0, stderr: expect.stringContaining('latest results') });
  expect(model.results()).toEqual([
    expect.stringContaining('harmless'),
    expect.stringContaining('rejected this result'),
  ]);
});

test('a poisonous reply of long ago does not end the session', async () => {
  const { run, model } = await refusing('poisonous', refusal('Bad history.'), [{ text: 'poisonous' }, DONE, DONE]);
  await run(['exec', 'first wish']);
  expect((await run(['exec', '-c', 'second wish'])).code).toBe(0);
  expect((await run(['exec', '-c', 'third wish'])).code).toBe(0);
  expect(model.requests.at(-1).raw).toMatch(/first wish.*second wish.*third wish/);
});

test('a message of the user’s that the server rejects comes back, and does not poison the session', async () => {
  const { run, model } = await refusing('poisonous', refusal('Content filtered.'), [{ text: 'First.' }, DONE]);
  await run(['exec', 'first wish']);
  const { code, stdout } = await run(['exec', '--json', '-c', 'a poisonous wish']);
  expect(code).toBe(1);
  expect(jsonLines(stdout).find(({ type }) => type === 'returned').texts).toEqual(['a poisonous wish']);
  expect(await run(['exec', '-c', 'third wish'])).toMatchObject({ code: 0, stderr: '' });
  expect(model.requests.at(-1).raw).toMatch(/first wish.*First\..*third wish/);
});

test('a rejection that no repair helps leaves the history as it was', async () => {
  const files = { 'a.png': PNG };
  const { run, model } = await setUp({ files, steps: [{ thinking: 'Hmm.', ...read('a.png') }] });
  model.steps.push(...Array(4).fill(refusal('Unknown parameter.')));
  expect(await run(['exec', 'task'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Unknown parameter') });
  const refused = model.requests[1].body.messages;
  model.steps.splice(0, Number.POSITIVE_INFINITY, DONE);
  await run(['exec', '-c', 'more']);
  expect(model.requests.at(-1).body.messages.slice(0, 4)).toEqual(refused.slice(0, 4));
  expect(model.requests.at(-1).raw).toContain('base64');
});

test('a body too large for its images loses them, and not its window', async () => {
  const steps = [read('a.png'), DONE];
  const { run } = await refusing('base64', refusal('request_too_large', 413), steps, { files: { 'a.png': PNG } });
  const events = jsonLines((await run(['exec', '--json', 'task'])).stdout);
  expect(events.at(-1).outcome).toBe('completed');
  expect(events.findLast(({ type }) => type === 'status').status.contextWindow).toBeUndefined();
});

test('a reply that the end of the window cuts off is asked for again, with more room', async () => {
  const files = Object.fromEntries([1, 2, 3, 4].map((at) => [`f${at}.txt`, 'a line of a few words\n'.repeat(70)]));
  const cutOff = (_, response) => {
    const choices = [{ index: 0, delta: { content: 'The first half' }, finish_reason: 'length' }];
    const usage = { prompt_tokens: 3000, completion_tokens: 1096 };
    response.end(`data: ${JSON.stringify({ choices, usage })}\n\ndata: [DONE]\n\n`);
  };
  const steps = [...Object.keys(files).map(read), cutOff, DONE];
  const { run, model } = await setUp({
    files,
    steps,
    homeFiles: { 'config.toml': '[models.test-model]\ncontext_window = 4096' },
  });
  expect(await run(['exec', 'task'])).toMatchObject({ code: 0, stdout: 'Done.\n' });
  expect(model.requests[5].raw.length).toBeLessThan(model.requests[4].raw.length * 0.7);
});

test('words of the user’s that the server has come to reject are left to recall', async () => {
  const { run, model } = await setUp({ steps: [DONE] });
  await run(['exec', 'a poisonous wish']);
  model.steps.push(...Array(5).fill(({ raw }) => (raw.includes('poisonous') ? refusal('Filtered.') : DONE)));
  expect((await run(['exec', '-c', 'second wish'])).code).toBe(0);
  expect(model.requests.at(-1).raw).toMatch(/1 other left to recall.*second wish/);
});
