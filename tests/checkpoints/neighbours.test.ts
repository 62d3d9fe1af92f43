import { describe, expect, test } from 'vitest';
import { openCheckpoints } from '../../src/features/undo/store/index.ts';
import { pathsOf, RUN, signal, tick, withoutWatching, workspace } from './support.ts';

/** A second session in the same folder, whose command runs until `end`. */
async function startLongCommand(place) {
  const recorder = openCheckpoints(place.options).record({ id: 'long', sessionId: 'other', title: 'long' });
  const endCall = await recorder.beforeChange(RUN, signal);
  return async () => {
    endCall();
    return recorder.finish();
  };
}

async function undo(place, id, overwritesConflicts = false) {
  const plan = await place.store.planUndo([id]);
  await plan.apply({ id: `undo-${id}`, overwritesConflicts });
  return plan;
}

describe.each(['watching', 'walking'])('%s', (how) => {
  function setUp() {
    if (how === 'walking') withoutWatching();
    return workspace({ 'a.txt': 'a', 'b.txt': 'b', 'both.txt': '0' });
  }

  test('what one session edits or undoes during another’s command is no part of that one’s undo', async () => {
    const place = setUp();
    await place.turn('echo made > earlier.txt');
    const end = await startLongCommand(place);
    await place.byUser('echo long > a.txt');
    await undo(place, 'turn-1');
    const edits = place.begin('edits');
    await edits.write('b.txt', 'edited');
    await edits.write('both.txt', 'edited\n');
    await edits.write('new/c.txt', 'new');
    await edits.finish();
    // Any call waits until the long command's turn has seen what came before it.
    await place.begin('idle').call([{ kind: 'write', path: place.at('none') }], () => {});
    await place.byUser('echo long >> both.txt');
    expect(pathsOf((await end()).files)).toEqual(['a.txt', 'both.txt']);
    await undo(place, 'long');
    expect(['a.txt', 'b.txt', 'both.txt', 'new/c.txt'].map(place.read)).toEqual(['a', 'edited', 'edited\n', 'new']);
    expect(place.has('earlier.txt')).toBe(false);
  });

  test('what changes while two sessions both run a command is left by either undo, unless the user insists', async () => {
    const place = setUp();
    const end = await startLongCommand(place);
    await place.byUser('echo long > a.txt');
    await tick();
    await place.turn('echo short > b.txt');
    await end();
    const plan = await undo(place, 'long');
    expect([pathsOf(plan.steps), plan.conflicts]).toMatchObject([['a.txt'], [{ path: 'b.txt', isUnsure: true }]]);
    expect(['a.txt', 'b.txt'].map(place.read)).toEqual(['a', 'short\n']);
    await undo(place, 'turn-1', true);
    expect(place.read('b.txt')).toBe('b');
    expect((await place.redo()).conflicts).toEqual([]);
  });
});
