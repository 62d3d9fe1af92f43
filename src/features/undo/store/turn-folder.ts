// The folder of a turn that is under way: its copies, and a log from which another process can complete it.
import fs from 'node:fs';
import path from 'node:path';
import type { TurnChanges } from '../../../core/changes.ts';
import { type Release, tryLock } from '../../../system/files/lock.ts';
import { makePrivateFolder } from '../../../system/files/private-file.ts';
import { statsOf } from '../../../system/files/stamp.ts';
import type { Work } from '../../../system/files/work.ts';
import type { CheckpointLabel } from '../checkpoints.ts';
import { type Change, type Entry, hasStamp, isFile, storable } from './entry.ts';
import type { Layout } from './layout.ts';
import { Ledger } from './ledger.ts';
import { WORKSPACE_LIMITS } from './limits.ts';
import { newName, Packs, type PackWriter } from './packs.ts';
import { appendLines, RecordDraft } from './records.ts';
import { countLines, fileChangeOf, MAX_LISTED, shownPath, textOf, worthListing } from './summary.ts';

export const LOG = 'log.jsonl';

export interface Start {
  label: CheckpointLabel;
  at: string;
  /** By the clock of file times. */
  startedMs: number;
  folders: string[];
}

/** The tree of the workspace is number 0, and each call that names paths has its own. */
export type LogLine =
  | { start: Start }
  /** Until `ended`, what changes in this tree is the turn's. */
  | { began: number; roots?: string[] }
  | { ended: number }
  | { tree: number; saw: Change; isTurns: boolean };

export class TurnFolder {
  readonly dir: string;
  readonly packs: Packs;
  readonly ledger: Ledger;
  #log?: number;

  constructor(
    private readonly layout: Layout,
    private readonly name: string,
    private readonly start: Start,
    private readonly unlock: Release,
  ) {
    this.dir = path.join(layout.turns, name);
    this.packs = new Packs(this.dir);
    this.ledger = new Ledger(this.packs, start.startedMs);
  }

  static create(layout: Layout, label: CheckpointLabel): TurnFolder {
    layout.create();
    const name = newName();
    const dir = path.join(layout.turns, name);
    const unlock = tryLock(dir) as Release;
    try {
      makePrivateFolder(dir);
      const start = {
        label,
        at: new Date().toISOString(),
        startedMs: fs.statSync(dir).ctimeMs,
        folders: layout.folders,
      };
      const folder = new TurnFolder(layout, name, start, unlock);
      folder.log({ start });
      return folder;
    } catch (error) {
      unlock();
      throw error;
    }
  }

  #descriptor(): number {
    this.#log ??= fs.openSync(path.join(this.dir, LOG), 'a', 0o600);
    return this.#log;
  }

  /** Its line starts afresh, in case a full disk tore the last one. */
  log(line: LogLine): void {
    fs.appendFileSync(this.#descriptor(), `\n${JSON.stringify(line)}\n`);
  }

  /** The log's time tells how long the turn lived. */
  showLife(): void {
    fs.utimes(path.join(this.dir, LOG), new Date(), new Date(), () => {});
  }

  *note(tree: number, changes: readonly Change[], isTurns: (change: Change) => boolean): Work {
    const own = new Set(changes.filter(isTurns));
    for (const change of own) {
      yield* this.ledger.add(change);
      yield;
    }
    const lineOf = (change: Change): LogLine => ({ tree, saw: storable(change), isTurns: own.has(change) });
    if (changes.length > 0) yield* appendLines(this.#descriptor(), changes, lineOf);
  }

  /** Turns it into a checkpoint, if it changed anything. If this fails, the folder stays for another try. */
  *seal(): Work<TurnChanges | undefined> {
    const destination = path.join(this.layout.records, this.name);
    const { covered, uncovered } = yield* this.ledger.close();
    let summary: TurnChanges | undefined;
    if (covered.length + uncovered.length > 0 && !fs.existsSync(destination)) {
      summary = yield* this.#summarise(covered, uncovered);
      const draft = new RecordDraft(path.join(this.dir, 'record'));
      const changes = yield* this.#copyInto(draft.contents, covered);
      const checkpoint = { ...this.start.label, at: this.start.at, ...summary };
      yield* draft.commit(destination, { kind: 'turn', checkpoint }, changes);
    }
    this.#closeLog();
    // Without its log, what a crash leaves of the folder is only rubbish.
    fs.rmSync(path.join(this.dir, LOG), { force: true });
    fs.rmSync(this.dir, { recursive: true, force: true });
    return summary;
  }

  *#summarise(covered: Change[], uncovered: Change[]): Work<TurnChanges> {
    const { root } = this.layout;
    const listed = worthListing(covered);
    const text = (entry?: Entry): string | undefined =>
      textOf(entry, (each) => (each.pack === undefined ? undefined : this.packs.source(each)));
    const files = listed.slice(0, MAX_LISTED).map((change) => fileChangeOf(root, change));
    yield* countLines(files, (at) => [text(listed[at]?.before), text(listed[at]?.after)]);
    const lost = uncovered.slice(0, MAX_LISTED).map((change) => shownPath(root, change));
    return { files, count: listed.length, uncovered: lost };
  }

  *#copyInto(contents: PackWriter, changes: Change[]): Work<Change[]> {
    const copies: Change[] = [];
    let { bulkBytes } = WORKSPACE_LIMITS;
    for (const change of changes) {
      const [before, after] = [change.before, change.after].map((entry) => entry && { ...entry });
      for (const entry of [before, after])
        if (entry?.pack !== undefined) yield* contents.add(entry, this.packs.source(entry));
      // Large files that the turn wrote were left until now, since it might have written them again.
      const isOwed =
        after && isFile(after) && !after.pack && after.size <= Math.min(bulkBytes, WORKSPACE_LIMITS.fileBytes);
      const stats = isOwed && statsOf(change.path);
      if (stats && hasStamp(after, stats) && (yield* contents.addFile(after, change.path))) bulkBytes -= after.size;
      copies.push({ ...change, before, after });
      yield;
    }
    return copies;
  }

  #closeLog(): void {
    if (this.#log !== undefined) fs.closeSync(this.#log);
    this.#log = undefined;
  }

  /** From then on, the next use of the store completes whatever is left of it. */
  release(): void {
    this.#closeLog();
    this.unlock();
  }
}
