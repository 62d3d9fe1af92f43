import type { Access, Mode, Rule } from '../core/permission.ts';
import type { Places } from './places.ts';
import type { Rules } from './rules.ts';

/** What a call is judged against. */
export interface Context {
  mode: Mode;
  places: Places;
  rules: Rules;
  /** Whether commands can be confined. The first call probes, so it is asked only when it matters. */
  hasSandbox(): Promise<boolean>;
  /** Some of `paths`, or of what lies in them, that no checkpoint could bring back. Empty when there is none. */
  uncovered(paths: string[]): Promise<string[]>;
}

/** A reason to ask. */
export interface Concern {
  warning?: string;
  /** The rule that would settle it. Without one it asks every time. */
  rule?: string;
  /** The rule that a plain yes puts in force for the session. */
  afterYes?: string;
}

export interface Refusal {
  reason: string;
  summary: string;
}

/** What was found about one effect, or about all the commands of a call. Empty, it allows. */
export interface Judgement {
  refusal?: Refusal;
  concerns?: Concern[];
  mayChangeFiles?: boolean;
  /** Without it, commands run as the user. */
  sandbox?: { isReadOnly: boolean; access: Access };
}

export const isLooking = ({ plan, permission }: Mode): boolean => plan || permission === 'read-only';
export const isFull = ({ plan, permission }: Mode): boolean => !plan && permission === 'full';

/** `change` is a sentence on what the call would change. */
export function refusedByMode(change: string, mode: Mode): Judgement {
  const reason = mode.plan
    ? `Plan mode is on. ${change} Keep to reading, then call exit_plan_mode with your plan.`
    : `The session is read-only. ${change} Keep to reading, and tell the user what you would change.`;
  return { refusal: { reason, summary: `refused in ${mode.plan ? 'plan' : mode.permission} mode` } };
}

/** What a deny or an ask rule makes of a call that it matches. */
export function ruledBy({ verdict, text }: Rule): Judgement {
  if (verdict !== 'deny') return { concerns: [{ warning: `Your rule "${text}" asks first.` }] };
  const reason = `The user's rule "${text}" forbids this. Do not get round it; go on without it, or tell the user.`;
  return { refusal: { reason, summary: `denied by the rule ${text}` } };
}

/** One judgement of several things. The first refusal and the first sandbox hold. */
export function combined(all: Judgement[]): Judgement {
  return {
    refusal: all.find(({ refusal }) => refusal)?.refusal,
    concerns: all.flatMap(({ concerns }) => concerns ?? []),
    mayChangeFiles: all.some(({ mayChangeFiles }) => mayChangeFiles),
    sandbox: all.find(({ sandbox }) => sandbox)?.sandbox,
  };
}
