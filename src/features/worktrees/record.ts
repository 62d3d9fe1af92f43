// What Oxbow keeps about each of its worktrees.
import fs from 'node:fs';
import path from 'node:path';
import { ExpectedError, UsageError } from '../../core/errors.ts';
import { isJsonObject, objectAt, parseJson } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import { withLock } from '../../system/files/lock.ts';
import { readTextIfExists, writePrivateFile } from '../../system/files/private-file.ts';
import { tildePath } from '../../system/paths.ts';

const FORMAT_VERSION = 1;
const LOCK_WAIT_MS = 300_000;
const NAME = /^[a-z0-9][\w-]{0,49}$/i;

export type Side = 'checkout' | 'worktree';

/** Files that are being written. It outlasts a kill, so that the next transfer can write the rest. */
export interface Writing {
  into: Side;
  /** Trees: the files as they were, and as they are to be. */
  before: string;
  after: string;
  /** What the base, and the record's `conflicts`, become. */
  base: string;
  conflicts: string[];
}

export interface WorktreeRecord {
  /** The top of the user's own checkout. */
  project: string;
  /** Where the work goes back to: `project`, or for a subagent its parent's worktree. */
  checkout: string;
  /** The workspace's path from the top. */
  prefix: string;
  /** The branch that `checkout` was on, unless its HEAD was detached. */
  target?: string;
  /** The commit of `checkout` that the worktree's branch started from. */
  start: string;
  /** It stays at an early one if Oxbow is killed. While it is `filling`, a missing file is no deleted one. */
  stage: 'filling' | 'setting-up' | 'ready';
  /** The untracked and ignored paths that were there once it was set up, each with a stamp of what it held. */
  provided: Record<string, string>;
  /** The files that were left for somebody to resolve. */
  conflicts: string[];
  writing?: Writing;
}

export interface Worktree {
  name: string;
  folder: string;
  record: WorktreeRecord;
}

export const isName = (text: string): boolean => NAME.test(text);
export const branchOf = ({ name }: Pick<Worktree, 'name'>): string => `oxbow/${name}`;
export const recordFile = ({ folder }: Pick<Worktree, 'folder'>): string => `${folder}.json`;

export const hasFiles = ({ folder, record }: Worktree): boolean => record.stage !== 'filling' && fs.existsSync(folder);

/** `base` is the state that both sides last shared, and the others are each side's files at the last transfer. */
export const refOf = ({ name }: Worktree, state: Side | 'base'): string => `refs/oxbow/${name}/${state}`;

/** In lower case, since many file systems would take two spellings for one folder. */
export function checkedName(typed: string): string {
  if (isName(typed)) return typed.toLowerCase();
  throw new UsageError(`"${oneLine(typed, 60)}" cannot name a worktree. Use up to 50 letters, digits, - and _.`);
}

export function saveRecord(worktree: Worktree, change: Partial<WorktreeRecord> = {}): void {
  Object.assign(worktree.record, change);
  writePrivateFile(recordFile(worktree), `${JSON.stringify({ ...worktree.record, version: FORMAT_VERSION })}\n`);
}

/** `home` is the folder of one project's worktrees. */
export function findWorktree(home: string, name: string): Worktree | undefined {
  const folder = path.join(home, name);
  const file = recordFile({ folder });
  const text = readTextIfExists(file);
  if (text === undefined) return undefined;
  const json = parseJson(text);
  const { version, project, checkout, prefix, start, provided, conflicts } = objectAt(json);
  const isWhole =
    [project, checkout, prefix, start].every((field) => typeof field === 'string') &&
    isJsonObject(provided) &&
    Array.isArray(conflicts);
  if (version !== FORMAT_VERSION || !isWhole) {
    const why = Number(version) > FORMAT_VERSION ? 'comes from a newer Oxbow' : 'is damaged';
    throw new ExpectedError(`${tildePath(file)} ${why}. The work is in ${tildePath(folder)}, where git can reach it.`);
  }
  const record = json as unknown as WorktreeRecord;
  if (!fs.existsSync(record.checkout)) record.checkout = record.project;
  return { name, folder, record };
}

/** One at a time among a project's worktrees. Git fails on a `register` that it finds half-written. */
export const exclusively = <Result>(
  { folder }: Worktree,
  job: 'transfer' | 'register',
  work: () => Promise<Result>,
): Promise<Result> => withLock(path.join(path.dirname(folder), job), work, LOCK_WAIT_MS);

export function worktreeNames(home: string): string[] {
  const files = fs.existsSync(home) ? fs.readdirSync(home) : [];
  return files.flatMap((file) => /^([\w-]+)\.json$/.exec(file)?.[1] ?? []).sort();
}
