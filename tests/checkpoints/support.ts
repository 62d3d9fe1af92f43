import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { openCheckpoints } from '../../src/features/undo/store/index.ts';
import { tempFolder } from '../support/folders.ts';

export const RUN = [{ kind: 'run', command: '' }];
export const { signal } = new AbortController();

/** Lets the clock of file times advance. */
export const tick = () => sleep(25);

/** Everything under `folder`: path, as Latin-1 -> mode and content. */
export function snapshot(folder, prefix = '', found = {}) {
  for (const name of fs.readdirSync(folder, 'buffer')) {
    const file = Buffer.concat([Buffer.from(folder), Buffer.from('/'), name]);
    const stats = fs.lstatSync(file);
    const key = prefix + name.toString('latin1');
    const content = stats.isSymbolicLink()
      ? fs.readlinkSync(file, 'latin1')
      : stats.isFile()
        ? fs.readFileSync(file, 'latin1')
        : '';
    found[key] = `${stats.mode.toString(8)} ${content}`;
    if (stats.isDirectory()) snapshot(file, `${key}/`, found);
  }
  return found;
}

/** As on macOS, Windows and network drives, where each look is a walk. */
export function withoutWatching() {
  const spy = vi.spyOn(fs, 'watch').mockImplementation(() => {
    throw Object.assign(new Error('no watches left'), { code: 'ENOSPC' });
  });
  onTestFinished(() => spy.mockRestore());
}

/** A workspace with `files`, and its store. */
export function workspace(files = {}, { limits = undefined, root = tempFolder(files), ...more } = {}) {
  const data = tempFolder();
  const options = {
    folders: [root],
    storeDir: path.join(data, 'stores', 'one'),
    ownFolders: [data],
    hasBackgroundJobs: () => place.hasJobs,
    ...more,
  };
  let turns = 0;
  let undos = 0;
  const place = {
    root,
    options,
    hasJobs: false,
    store: openCheckpoints(options, limits),
    at: (name) => path.join(root, name),
    read: (name) => fs.readFileSync(place.at(name), 'utf8'),
    has: (name) => fs.lstatSync(place.at(name), { throwIfNoEntry: false }) !== undefined,
    snapshot: () => snapshot(root),
    sh(command, { mayFail = false } = {}) {
      const env = { PATH: process.env.PATH, HOME: data };
      const result = spawnSync('sh', ['-c', command], { cwd: root, env, encoding: 'utf8' });
      if (!mayFail) expect(result.status, result.stderr).toBe(0);
      return result.stdout;
    },
    /** What the user does while no call runs. */
    async byUser(command) {
      await tick();
      place.sh(command);
    },
    restart() {
      place.store.dispose();
      place.store = openCheckpoints(options, limits);
    },
    begin(id = `turn-${++turns}`) {
      const recorder = place.store.record({ id, sessionId: 'session', title: id });
      const call = async (effects, act) => {
        const end = await recorder.beforeChange(effects, signal);
        try {
          await act();
        } finally {
          end();
        }
      };
      return {
        id,
        recorder,
        call,
        run: (command, how = {}) => call(RUN, () => place.sh(command, how)),
        write(name, content) {
          const file = path.resolve(root, name);
          return call([{ kind: 'write', path: file }], () => {
            fs.mkdirSync(path.dirname(file), { recursive: true });
            fs.writeFileSync(file, content);
          });
        },
        finish: () => recorder.finish(),
      };
    },
    /** A whole turn of commands. */
    async turn(...commands) {
      const turn = place.begin();
      for (const command of commands) await turn.run(command);
      return turn.finish();
    },
    async plan(count = 1) {
      const due = (await place.store.list()).filter((checkpoint) => !checkpoint.undoneBy);
      return place.store.planUndo(due.slice(-count).map((checkpoint) => checkpoint.id));
    },
    async undo({ count = 1, overwritesConflicts = false } = {}) {
      const plan = await place.plan(count);
      return { ...plan, ...(await plan.apply({ id: `undo-${++undos}`, overwritesConflicts })) };
    },
    async redo({ overwritesConflicts = false } = {}) {
      const plan = await place.store.planRedo((await place.store.restores()).at(-1));
      return { ...plan, ...(await plan.apply({ id: '', overwritesConflicts })) };
    },
  };
  onTestFinished(() => place.store.dispose());
  return place;
}

export const pathsOf = (changes) => changes.map((change) => change.path);
