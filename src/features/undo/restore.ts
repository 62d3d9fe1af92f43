import type { FileChange } from '../../core/changes.ts';
import type { LeftFile, RestoreDisplay } from '../../core/display.ts';
import type { Ask } from '../../core/question.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Checkpoint, Checkpoints, RestorePlan, RestoreStep } from './checkpoints.ts';
import { type Standing, writeLedger } from './ledger.ts';
import { MAX_NAMED } from './model-notes.ts';
import { changeOf, restoreDisplay, rowsWithDiffs } from './preview.ts';

export interface RestoreScope {
  root: string;
  store: Checkpoints;
  ledgerFile: string;
  hasBackgroundJobs(): boolean;
}

export interface Outcome {
  files: FileChange[];
  left: LeftFile[];
}

export type ConflictChoice = 'leave' | 'overwrite';

const MAY_BE_OTHERS = 'may be somebody else’s change';
const CHANGED_SINCE = 'changed since';

/** Later ids sort after earlier ones, so restores and rewinds can be reversed in their order. */
const newRestoreId = (): string => Date.now().toString(36) + Math.random().toString(36).slice(2, 6);

export const quoted = (prompt: string): string => `“${oneLine(prompt, 60)}”`;

export function standingOf(checkpoint: Checkpoint, isUndone: boolean, left: string[] = []): Standing {
  const { id, sessionId, title } = checkpoint;
  const files = [...checkpoint.files.map(({ path }) => path), ...checkpoint.uncovered];
  const isComplete = checkpoint.files.length === checkpoint.count;
  const ownLeft = isComplete ? left.filter((path) => files.includes(path)) : left;
  return {
    id,
    sessionId,
    title,
    isUndone,
    files: files.slice(0, MAX_NAMED + 1),
    left: ownLeft.slice(0, MAX_NAMED + 1),
  };
}

/** One undo or redo of files, from its preview to its report. */
export class Restore {
  private constructor(
    private readonly scope: RestoreScope,
    readonly plan: RestorePlan,
    readonly verb: 'Undo' | 'Redo',
    readonly id: string,
  ) {}

  static async undo(scope: RestoreScope, turnIds: string[]): Promise<Restore> {
    return new Restore(scope, await scope.store.planUndo(turnIds), 'Undo', newRestoreId());
  }

  /** Of the newest turn that `isEligible` and is not undone yet. */
  static async undoLatest(
    scope: RestoreScope,
    isEligible: (turn: Checkpoint) => boolean,
  ): Promise<Restore | undefined> {
    const latest = (await scope.store.list()).findLast((turn) => !turn.undoneBy && isEligible(turn));
    return latest && Restore.undo(scope, [latest.id]);
  }

  /** Reverses the newest restore of a turn that `isEligible`. */
  static async redoLatest(
    scope: RestoreScope,
    isEligible: (turn: Checkpoint) => boolean,
  ): Promise<Restore | undefined> {
    const { store } = scope;
    const eligible = new Set((await store.list()).filter(isEligible).map(({ undoneBy }) => undoneBy));
    const id = (await store.restores()).findLast((restore) => eligible.has(restore));
    return id === undefined ? undefined : new Restore(scope, await store.planRedo(id), 'Redo', id);
  }

  /** Its turns, as the object of a sentence. */
  get subject(): string {
    const [first, ...rest] = this.plan.checkpoints;
    return rest.length > 0 || !first ? plural(this.plan.checkpoints.length, 'turn') : quoted(first.title);
  }

  /** What applying it is expected to do. */
  forecast(conflicts: ConflictChoice = 'leave'): Outcome {
    const left = conflicts === 'leave' ? this.plan.conflicts : [];
    return {
      files: this.#steps(conflicts).map(changeOf),
      left: left.map(({ path, isUnsure }) => ({ path, why: isUnsure ? MAY_BE_OTHERS : CHANGED_SINCE })),
    };
  }

  preview(conflicts: ConflictChoice = 'leave'): RestoreDisplay {
    const steps = this.#steps(conflicts);
    const { left } = this.forecast(conflicts);
    return restoreDisplay(rowsWithDiffs(this.scope.root, steps), { left, warnings: this.#warnings() });
  }

  /** Shows the preview and asks. Undefined means no. */
  async confirm(ask: Ask, title = `${this.verb} ${this.subject}?`): Promise<ConflictChoice | undefined> {
    const choices = [
      { id: 'yes', label: this.verb, key: 'y' },
      { id: 'no', label: 'Cancel', key: 'n' },
    ];
    const answer = await ask({ title, body: this.preview(), choices });
    return answer?.choice === 'yes' ? this.settleConflicts(ask) : undefined;
  }

  /** Asks about the files that have changed since, if there are any. Undefined cancels the restore. */
  async settleConflicts(ask: Ask): Promise<ConflictChoice | undefined> {
    const { conflicts } = this.plan;
    if (conflicts.length === 0) return 'leave';
    const [has, them] = conflicts.length === 1 ? ['has', 'it'] : ['have', 'them'];
    const answer = await ask({
      title: `${plural(conflicts.length, 'file')} ${conflicts.every(({ isUnsure }) => isUnsure) ? 'may hold somebody else’s change' : `${has} changed since`}`,
      warning: `Overwriting ${them} would do this:`,
      body: restoreDisplay(rowsWithDiffs(this.scope.root, conflicts)),
      choices: [
        { id: 'leave', label: `Leave ${them}`, key: 'l' },
        { id: 'overwrite', label: `Overwrite ${them}`, key: 'o' },
        { id: 'no', label: 'Cancel', key: 'n' },
      ],
    });
    return (['leave', 'overwrite'] as const).find((choice) => choice === answer?.choice);
  }

  async apply(conflicts: ConflictChoice): Promise<Outcome> {
    const { plan, id } = this;
    const { restored, failed } = await plan.apply({ id, overwritesConflicts: conflicts === 'overwrite' });
    const forecast = this.forecast(conflicts);
    const left = [...forecast.left, ...failed];
    const isUndone = this.verb === 'Undo';
    const astray = [...left.map(({ path }) => path), ...(isUndone ? plan.uncovered : [])];
    writeLedger(
      this.scope.ledgerFile,
      plan.checkpoints.map((checkpoint) => standingOf(checkpoint, isUndone, astray)),
    );
    // Only the plan has counted lines.
    const planned = new Map(forecast.files.map((file) => [file.path, file]));
    return { files: restored.map((file) => planned.get(file.path) ?? file), left };
  }

  report({ files, left }: Outcome, hint?: string): RestoreDisplay {
    const done = this.verb === 'Undo' ? 'Undid' : 'Redid';
    const isPartial = left.length > 0 || (this.verb === 'Undo' && this.plan.uncovered.length > 0);
    let headline = `${done} ${isPartial ? 'part of ' : ''}${this.subject}`;
    if (files.length === 0) headline = `Restored no file of ${this.subject}`;
    return restoreDisplay(files, { headline, left, warnings: this.#warnings(), hint });
  }

  /** A file that the user changed between two of the turns has a step, and a conflict that goes further back. */
  #steps(choice: ConflictChoice): RestoreStep[] {
    const { steps, conflicts } = this.plan;
    return choice === 'leave'
      ? steps
      : [...new Map([...steps, ...conflicts].map((step) => [step.path, step])).values()];
  }

  #warnings(): string[] {
    const { uncovered } = this.plan;
    return [
      ...(uncovered.length > 0 ? [`No checkpoint covers the changes to ${uncovered.join(', ')}`] : []),
      ...(this.scope.hasBackgroundJobs() ? ['A background job is still running, and may change files again.'] : []),
    ];
  }
}
