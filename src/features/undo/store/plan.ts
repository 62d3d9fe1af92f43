// Works out what taking back some records would do to the files as they are now.
import path from 'node:path';
import { attempt } from '../../../core/errors.ts';
import type { Work } from '../../../system/files/work.ts';
import { CACHE_NAMES } from './coverage.ts';
import { type Change, type Entry, entryOf, hasStamp, isFolder, isSymlink } from './entry.ts';
import { childOf, foldersAbove, isReal, lstat, namesIn } from './names.ts';
import type { Packs } from './packs.ts';

/** In each, `before` is what is on disk and `after` what takes its place. Parents come first. */
export interface Moves {
  steps: Change[];
  /** One for a path that also has a step goes further back than that. */
  conflicts: Change[];
}

/** What is at `file` itself: not behind a symlinked folder, nor under a name that differs in case. */
export function entryAt(file: string): Entry | undefined {
  const stats = lstat(file);
  return stats && isReal(isSymlink(stats) ? path.dirname(file) : file) ? entryOf(stats) : undefined;
}

/** Whether `now`, which is on disk at `file`, is that version. If its bytes are, it shares their copy. */
export function* matches(
  packs: Packs,
  file: string,
  now: Entry | undefined,
  version: Entry | undefined,
): Work<boolean> {
  if (!now || !version) return now === version;
  if (isFolder(now) || version.pack === undefined) return yield* packs.areSame(now, version);
  if (!version.isRacy && hasStamp(now, version)) {
    Object.assign(now, { pack: version.pack, offset: version.offset });
    return true;
  }
  return (yield* packs.share(now, file, version)) && now.mode === version.mode;
}

/** `history` holds one path's changes, newest first. */
function* planPath(packs: Packs, file: string, history: Change[], moves: Moves): Work {
  const oldest = history.at(-1)?.before;
  let now: Entry | undefined;
  try {
    now = entryAt(file);
  } catch {
    moves.conflicts.push({ path: file, before: history[0]?.after, after: oldest });
    return;
  }
  let reached = now;
  const isAt = (version?: Entry): Work<boolean> =>
    reached === now ? matches(packs, file, now, version) : packs.areSame(reached, version);
  let blocker: Change | undefined;
  for (const change of history) {
    const { before, after, isUnsure } = change;
    if (!isUnsure && (yield* isAt(after))) reached = before;
    else if (!(yield* isAt(before))) {
      blocker = change;
      break;
    }
  }
  if (reached !== now && !(yield* matches(packs, file, now, reached)))
    moves.steps.push({ path: file, before: now, after: reached });
  if (blocker && !(yield* isAt(oldest)))
    moves.conflicts.push({ path: file, before: now, after: oldest, isUnsure: blocker.isUnsure });
}

/** Whether the folder holds nothing but caches and what `leaving` names. */
export const wouldBeEmpty = (folder: string, leaving: ReadonlySet<string>): boolean =>
  (namesIn(folder) ?? []).every((name) => CACHE_NAMES.has(name) || leaving.has(childOf(folder, name)));

/** Takes out the steps that other files stand in the way of. */
function* dropBlocked({ steps, conflicts }: Moves): Work<Moves> {
  const leaving = new Set<string>();
  const possible: Change[] = [];
  const blocked: Change[] = [];
  const staying: Change[] = [];
  for (const step of steps.toReversed()) {
    const isStuck = isFolder(step.before) && !isFolder(step.after) && !wouldBeEmpty(step.path, leaving);
    if (isStuck) (step.after ? blocked : staying).push(step);
    else possible.push(step);
    if (!isStuck && !step.after) leaving.add(step.path);
    yield;
  }
  const folders = new Map(possible.map((step) => [step.path, isFolder(step.after)]));
  const willBeFolder = (folder: string): boolean => {
    let verdict = folders.get(folder);
    if (verdict === undefined) {
      const entry = entryIfVisible(folder);
      verdict = !entry || isFolder(entry);
      folders.set(folder, verdict);
    }
    return verdict;
  };
  const free: Change[] = [];
  for (const step of possible.reverse()) {
    (!step.after || [...foldersAbove(step.path)].every(willBeFolder) ? free : blocked).push(step);
    yield;
  }
  // A folder that only conflicts keep alive goes if they are overwritten.
  const hidingConflicts = new Set(conflicts.flatMap((conflict) => [...foldersAbove(conflict.path)]));
  return {
    steps: free,
    conflicts: byPath([...conflicts, ...blocked, ...staying.filter((step) => hidingConflicts.has(step.path))]),
  };
}

const entryIfVisible = (file: string): Entry | undefined => attempt(() => entryAt(file));

const byPath = (changes: Change[]): Change[] => changes.sort((one, other) => (one.path < other.path ? -1 : 1));

/** `records` holds the changes of each, newest first. */
export function* planMoves(packs: Packs, records: Change[][]): Work<Moves> {
  const histories = new Map<string, Change[]>();
  for (const change of records.flat()) histories.set(change.path, [...(histories.get(change.path) ?? []), change]);
  const moves: Moves = { steps: [], conflicts: [] };
  for (const file of [...histories.keys()].sort()) {
    yield* planPath(packs, file, histories.get(file) ?? [], moves);
    yield;
  }
  return yield* dropBlocked(moves);
}

/** What to apply, along with the folders that it needs and that are gone. Those take the mode of the one above. */
export function* chooseMoves({ steps, conflicts }: Moves, overwritesConflicts: boolean): Work<Change[]> {
  const overwritten = overwritesConflicts ? conflicts.map(({ isUnsure, ...move }): Change => move) : [];
  const chosen = new Map([...steps, ...overwritten].map((move) => [move.path, move]));
  const checked = new Set<string>();
  for (const { path: file, after } of [...chosen.values()]) {
    yield;
    if (!after || checked.has(path.dirname(file))) continue;
    checked.add(path.dirname(file));
    const missing: string[] = [];
    for (const folder of foldersAbove(file)) {
      const found = chosen.has(folder) ? chosen.get(folder)?.after : entryIfVisible(folder);
      if (isFolder(found)) for (const each of missing) chosen.set(each, { path: each, after: found });
      if (found || chosen.has(folder)) break;
      missing.push(folder);
    }
  }
  return byPath([...chosen.values()]);
}
