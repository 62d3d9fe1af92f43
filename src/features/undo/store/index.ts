import type { CheckpointOptions, Checkpoints } from '../checkpoints.ts';
import { Layout } from './layout.ts';
import type { Limits } from './limits.ts';
import { TurnRecorder } from './recorder.ts';
import { readHistory } from './records.ts';
import { completeCrashedTurns } from './recover.ts';

/** `limits` replace those that suit the folders. */
export function openCheckpoints(options: CheckpointOptions, limits?: Limits): Checkpoints {
  const layout = new Layout(options);
  const recorderOptions = { hasBackgroundJobs: () => options.hasBackgroundJobs(), limits };
  let recorders: TurnRecorder[] = [];

  async function reading<Result>(read: () => Result | Promise<Result>): Promise<Result> {
    try {
      await completeCrashedTurns(layout);
      return await read();
    } catch (error) {
      throw layout.explain(error, 'The checkpoints cannot be read');
    }
  }

  return {
    record(label) {
      const recorder = new TurnRecorder(layout, label, recorderOptions);
      recorders = [...recorders.filter((each) => !each.isOver), recorder];
      return recorder;
    },
    list: () => reading(() => readHistory(layout).turns.map((turn) => turn.checkpoint)),
    versions: (id) => reading(async () => (await import('./versions.ts')).readVersions(layout, id)),
    planUndo: (ids) => reading(async () => (await import('./restore.ts')).planUndo(layout, ids)),
    planRedo: (restoreId) => reading(async () => (await import('./restore.ts')).planRedo(layout, restoreId)),
    restores: () => reading(() => readHistory(layout).undos.map((undo) => undo.id)),
    async uncovered(paths) {
      if (paths.length === 0) return [];
      const running = recorders.findLast((each) => !each.isOver);
      const recorder = running ?? new TurnRecorder(layout, { id: '', sessionId: '', title: '' }, recorderOptions);
      try {
        return await recorder.uncovered(paths, running !== undefined);
      } catch {
        // A store that cannot be written covers nothing. The call's own checkpoint says why.
        return [...paths];
      } finally {
        if (!running) await recorder.finish().catch(() => {});
      }
    },
    dispose() {
      for (const recorder of recorders.splice(0)) recorder.abandon();
    },
  };
}
