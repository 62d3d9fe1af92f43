import { formatCount, formatDuration, oneLine, plural } from './text.ts';

/** A goal's turn is one answer of the model's, and the check after it. Tokens are those sent and those written. */
export interface Amounts {
  turns: number;
  timeMs: number;
  tokens: number;
  costUsd: number;
}

export interface Goal {
  /** Without a command, it is also the condition that the reviewer judges. */
  task: string;
  /** The goal is met when it exits with 0. */
  command?: string;
  budget: Partial<Amounts>;
}

export interface GoalProgress {
  state: 'active' | 'met' | 'stopped';
  used: Amounts;
  /** How it ended, or what the last check found. */
  report?: string;
}

export interface GoalChange {
  /** Without it, the change is to the last one. */
  goal?: Goal;
  progress: GoalProgress;
  /** What the user is told of it. */
  notice?: string;
}

export type StandingGoal = Goal & GoalProgress;

const formatTime = (ms: number): string =>
  (ms < 3600_000 ? formatDuration(ms) : `${Math.floor(ms / 3600_000)}h ${Math.floor(ms / 60_000) % 60}m`).replace(
    / 0\w$/,
    '',
  );
const formatCost = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

/** Each gives a figure, and the same with its unit. */
const WORDS: Record<keyof Amounts, (amount: number) => [string, string]> = {
  turns: (turns) => [String(turns), plural(turns, 'turn')],
  timeMs: (ms) => [formatTime(ms), formatTime(ms)],
  tokens: (tokens) => [formatCount(tokens), `${formatCount(tokens)} tokens`],
  costUsd: (usd) => [formatCost(usd), formatCost(usd)],
};

export const describeAmount = (kind: keyof Amounts, amount: number): string => WORDS[kind](amount)[1];

export const limitsOf = ({ budget }: Goal): [keyof Amounts, number][] =>
  (Object.keys(WORDS) as (keyof Amounts)[]).flatMap((kind) => (budget[kind] ? [[kind, budget[kind]]] : []));

/** Such as "2 of 10 turns", for each limit. */
export const describeUse = (goal: StandingGoal): string[] =>
  limitsOf(goal).map(([kind, limit]) => `${WORDS[kind](goal.used[kind])[0]} of ${describeAmount(kind, limit)}`);

export const describeCheck = ({ task, command }: Goal): string =>
  command ? `\`${oneLine(command, 200)}\` passes` : oneLine(task, 200);
