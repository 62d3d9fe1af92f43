import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Scheduler } from '../../src/agent/scheduler.ts';

/** Calls named r… read and w… write; each runs until `end(name)`. */
function schedule() {
  const running = new Map();
  const events = [];
  const stored = [];
  const pipeline = {
    mayOverlap: ({ part }) => part.name.startsWith('r'),
    run: ({ part }, { emit, signal }) =>
      new Promise((resolve) => {
        emit(part.name);
        running.set(part.name, { resolve, signal });
      }),
  };
  const scheduler = new Scheduler(pipeline, {
    signal: new AbortController().signal,
    emit: (event) => events.push(event),
  });
  return {
    scheduler,
    events,
    stored,
    running,
    add: (...names) => names.map((name) => scheduler.add({ part: { name } })),
    finish: () => scheduler.finish((result) => stored.push(result)),
    async end(name) {
      running.get(name).resolve(name);
      running.delete(name);
      await tick();
    },
    names: () => [...running.keys()],
  };
}

test('adjacent reads overlap, a write is a barrier, and results keep call order', async () => {
  const { add, finish, end, names, stored } = schedule();
  add('r1', 'r2', 'w3', 'r4', 'r5');
  const finished = finish();
  expect(names()).toEqual(['r1', 'r2']);
  await end('r2');
  expect([names(), stored]).toEqual([['r1'], []]);
  await end('r1');
  expect(names()).toEqual(['w3']);
  await end('w3');
  expect(names()).toEqual(['r4', 'r5']);
  await end('r5');
  await end('r4');
  await finished;
  expect(stored).toEqual(['r1', 'r2', 'w3', 'r4', 'r5']);
});

test('while the reply streams, reads start unseen and writes wait', async () => {
  const { add, end, names, events } = schedule();
  add('r1', 'w2', 'r3');
  expect(names()).toEqual(['r1']);
  await end('r1');
  expect([names(), events]).toEqual([[], []]);
});

test('a void reply stops its reads and shows nothing', () => {
  const { add, scheduler, running, events } = schedule();
  add('r1');
  scheduler.discard();
  expect([running.get('r1').signal.aborted, events]).toEqual([true, []]);
});
