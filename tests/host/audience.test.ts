import { expect, test } from 'vitest';
import { Audience } from '../../src/agent/audience.ts';

const OPENED = { type: 'opened', status: 'then', commands: [], instructionFiles: [], history: [] };
const PRESENT = { status: 'now', history: [{ type: 'user', text: 'task' }] };

async function read(audience) {
  const reading = new AbortController();
  const events = audience.join(reading.signal);
  reading.abort();
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

test('the first reader gets every event, and a later one what it takes to show the running turn', async () => {
  const audience = new Audience(() => PRESENT);
  const question = { type: 'question', id: 1, question: { title: 'May I?', choices: [] } };
  audience.emit(OPENED);
  expect(await read(audience)).toEqual([OPENED]);
  const events = [
    { type: 'turn_start' },
    { type: 'text', text: 'logged' },
    { type: 'step_end' },
    { type: 'call_start', id: 'a' },
    { type: 'call_start', id: 'b' },
    { type: 'call_end', id: 'a' },
    { type: 'returned', texts: ['unsent'] },
    { type: 'text', text: 'under ' },
    { type: 'text', text: 'way' },
    question,
  ];
  for (const event of events) audience.emit(event);
  expect(await read(audience)).toEqual([
    { ...OPENED, ...PRESENT },
    { type: 'returned', texts: ['unsent'] },
    { type: 'turn_start', elapsedMs: expect.any(Number) },
    { type: 'text', text: 'under way' },
    { type: 'call_start', id: 'b' },
    question,
  ]);
});

test('a turn that ends with nobody reading is unseen until somebody does', async () => {
  const audience = new Audience(() => PRESENT);
  await read(audience);
  audience.emit({ type: 'turn_end' });
  expect(audience.isUnseen).toBe(true);
  await read(audience);
  expect(audience.isUnseen).toBe(false);
});
