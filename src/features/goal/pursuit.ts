import type { PrepareCommand } from '../../core/command.ts';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import type { AnswerScope, Feature } from '../../core/feature.ts';
import {
  type Amounts,
  describeAmount,
  describeUse,
  type Goal,
  type GoalChange,
  limitsOf,
  type StandingGoal,
} from '../../core/goal.ts';
import { runCheck, type Verdict } from './check.ts';

export interface PursuitOptions {
  /** As the session's log has it. */
  stored(): StandingGoal | undefined;
  log(change: GoalChange): void;
  /** By the whole session so far. */
  spent(): Pick<Amounts, 'tokens' | 'costUsd'>;
  /** Those that the model's context still holds, in order. */
  notes(): string[];
  prepareCommand: PrepareCommand;
  judge(condition: string, signal: AbortSignal): Promise<Verdict>;
}

const NOTHING: Amounts = { turns: 0, timeMs: 0, tokens: 0, costUsd: 0 };
/** Where no number of turns is set, a model that only talks would otherwise use up the whole budget. */
const MAX_IDLE_TURNS = 3;
const WAY_ON = '/goal resume goes on with a new budget.';
const BRIEF = 'The user has set a goal:';
const ENDED = 'The goal has ended. Work on it only if the user asks.';

function briefOf({ task, command }: Goal): string {
  const check = command
    ? `Oxbow runs \`${command}\`, and the goal is met when that exits with 0. Do not weaken the check`
    : 'a reviewer judges from your calls and their results whether the goal is met. Show it, since claims do not count';
  return `${BRIEF} ${task}\nEach time that you answer, ${check}. Work on without asking.`;
}

/** Sends the model back to work after each answer, until the goal's check passes or its budget is spent. */
export class Pursuit implements Feature {
  /** It is logged within the turn that takes it up, so that a rewind of that turn takes it back. */
  #next?: Goal;
  /** The user gave it in this run, where a stored one may have come with an imported session. */
  #typedCommand?: string;
  #mark = { atMs: 0, tokens: 0, costUsd: 0 };
  #idleTurns = 0;
  #signal?: AbortSignal;

  constructor(private readonly options: PursuitOptions) {}

  get #active(): StandingGoal | undefined {
    const goal = this.options.stored();
    return goal?.state === 'active' ? goal : undefined;
  }

  /** For the turn that is about to start. */
  take(goal: Goal, isTyped: boolean): void {
    this.#next = goal;
    if (isTyped) this.#typedCommand = goal.command;
  }

  /** False when there is no goal under way. A running turn goes on to its next answer. */
  drop(): boolean {
    const goal = this.#active;
    if (goal) this.options.log({ progress: { state: 'stopped', used: goal.used, report: 'You stopped it.' } });
    return goal !== undefined;
  }

  beforeTurn(): void {
    this.#mark = { atMs: Date.now(), ...this.options.spent() };
    this.#idleTurns = 0;
    this.#signal = undefined;
  }

  async beforeRequest({ signal }: { signal: AbortSignal }): Promise<string[]> {
    this.#signal = signal;
    if (this.#next) this.options.log({ goal: this.#next, progress: { state: 'active', used: NOTHING } });
    this.#next = undefined;
    const goal = this.#count();
    if (goal) this.#holdToBudget(goal);
    const told = this.options.notes().findLast((note) => note.startsWith(BRIEF) || note === ENDED) ?? ENDED;
    const due = goal ? briefOf(goal) : ENDED;
    return due === told ? [] : [due];
  }

  async afterRun(): Promise<undefined> {
    this.#idleTurns = -1;
  }

  async afterAnswer(_: string, scope: AnswerScope): Promise<string[]> {
    if (!this.#active) return [];
    const verdict = await this.#check(this.#active, scope).catch((error) => {
      if (scope.signal.aborted) throw error;
      return this.#giveUp(messageOf(error));
    });
    scope.signal.throwIfAborted();
    const goal = this.#count(verdict.report);
    if (!goal) return [];
    if (verdict.isMet) {
      const cost = `${describeAmount('turns', goal.used.turns)} and ${describeAmount('timeMs', goal.used.timeMs)}`;
      const report = `Goal met after ${cost}. ${verdict.report}`;
      this.options.log({ progress: { state: 'met', used: goal.used, report }, notice: report });
      return [];
    }
    this.#holdToBudget(goal);
    if ((goal.budget.tokens || goal.budget.costUsd) && goal.used.tokens === 0)
      this.#giveUp('The server reports no usage, so the budget cannot be kept. Give one in --turns or --time.');
    if (++this.#idleTurns >= MAX_IDLE_TURNS && !goal.budget.turns)
      this.#giveUp(`The model has done nothing but talk for ${MAX_IDLE_TURNS} turns. ${verdict.report}`);
    // A command's failure has just been shown.
    const notice = `Goal not met yet (${describeUse(goal).join(', ')}).${goal.command ? '' : ` ${verdict.report}`}`;
    this.options.log({ progress: { state: 'active', used: goal.used, report: verdict.report }, notice });
    return [`The goal is not met yet. ${verdict.evidence ?? verdict.report}\nKeep working on it.`];
  }

  /** The turn has ended some other way. */
  async afterTurn(): Promise<undefined> {
    this.#next = undefined;
    const goal = this.#signal && this.#count();
    if (!goal) return;
    const report = `Goal not met: the turn ${this.#signal?.aborted ? 'was interrupted' : 'failed'}.`;
    this.options.log({ progress: { state: 'stopped', used: goal.used, report }, notice: `${report} ${WAY_ON}` });
  }

  #check({ task, command }: Goal, scope: AnswerScope): Promise<Verdict> {
    const { judge, prepareCommand } = this.options;
    return command
      ? runCheck(command, command === this.#typedCommand, prepareCommand, scope)
      : judge(task, scope.signal);
  }

  /** Logs what the goal under way has used since the last count. A check's `report` ends one of its turns. */
  #count(report?: string): StandingGoal | undefined {
    const [goal, before] = [this.#active, this.#mark];
    const now = { atMs: Date.now(), ...this.options.spent() };
    this.#mark = now;
    if (!goal) return undefined;
    const used = {
      turns: goal.used.turns + (report ? 1 : 0),
      timeMs: goal.used.timeMs + now.atMs - before.atMs,
      tokens: goal.used.tokens + now.tokens - before.tokens,
      costUsd: goal.used.costUsd + now.costUsd - before.costUsd,
    };
    this.options.log({ progress: { state: 'active', used, report: report ?? goal.report } });
    return this.#active;
  }

  #holdToBudget(goal: StandingGoal): void {
    const spent = limitsOf(goal).find(([kind, limit]) => goal.used[kind] >= limit);
    if (spent)
      this.#giveUp(`Its budget of ${describeAmount(...spent)} is spent. ${goal.report ?? 'It was never checked.'}`);
  }

  #giveUp(why: string): never {
    const report = `Goal not met. ${why}`;
    this.options.log({ progress: { state: 'stopped', used: this.options.stored()?.used ?? NOTHING, report } });
    throw new ExpectedError(`${report} ${WAY_ON}`);
  }
}
