// One process of the checkpoints' benchmark: PART ROOT STORE. It prints its figures as JSON.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { openCheckpoints } from '../src/features/undo/store/index.ts';

const [part, root, storeDir] = process.argv.slice(2);
const store = openCheckpoints({ folders: [root], storeDir, ownFolders: [], hasBackgroundJobs: () => false });
const file = path.join(root, 'package0', 'src', 'part0', 'file0.ts');
const RUN = [{ kind: 'run', command: '' }];
const { signal } = new AbortController();
const COMMANDS = 200;

/** CPU time, which other work on the machine hardly moves. */
async function timed(act) {
  const before = process.cpuUsage();
  await act();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Every call changes one file. */
async function turn(id, effects, moreCalls = 0) {
  const recorder = store.record({ id, sessionId: 'bench', title: id });
  const call = async () => {
    const end = await recorder.beforeChange(effects, signal);
    fs.appendFileSync(file, '\n');
    end();
  };
  const startMs = await timed(call);
  const callsMs = await timed(async () => {
    for (let at = 0; at < moreCalls; at++) await call();
  });
  const endMs = await timed(async () => assert.equal((await recorder.finish()).count, 1));
  return { startMs, callMs: callsMs / moreCalls, endMs };
}

const stalls = monitorEventLoopDelay({ resolution: 1 });

const parts = {
  async first() {
    const { startMs } = await turn('first', RUN);
    assert.deepEqual(await store.uncovered([root]), []);
    return { 'first look ever, CPU ms': startMs, 'longest stall in it, ms': stalls.max / 1e6 };
  },

  async later() {
    const original = fs.readFileSync(file);
    const restarted = await turn('restarted', RUN);
    const next = await turn('next', RUN, COMMANDS);
    const edit = await turn('edit', [{ kind: 'write', path: file }]);
    const undoMs = await timed(async () => {
      const plan = await store.planUndo(['restarted', 'next', 'edit']);
      await plan.apply({ id: 'undo', overwritesConflicts: false });
    });
    assert(fs.readFileSync(file).equals(original));
    return {
      'start of a turn after a restart, CPU ms': restarted.startMs,
      'start of the next turn, CPU ms': next.startMs,
      'each further command, CPU µs': next.callMs * 1000,
      'end of the turn, CPU ms': next.endMs,
      'a whole turn of one edit, CPU ms': edit.startMs + edit.endMs,
      'undo, CPU ms': undoMs,
      'longest stall in those, ms': stalls.max / 1e6,
      'peak memory, RSS MB': process.resourceUsage().maxRSS / 1024,
    };
  },
};

stalls.enable();
parts[part]().then((figures) => console.log(JSON.stringify(figures)));
