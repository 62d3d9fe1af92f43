// What a running call turns out to need: it is decided on like a call of its own.
import { ExpectedError } from '../core/errors.ts';
import type { CallInfo, Feature, Screening, ScreenScope } from '../core/feature.ts';
import type { Permit } from '../core/permission.ts';
import type { Action } from '../core/tool.ts';
import type { ApprovalScope, Approvals, Refusal } from './approval.ts';
import { screen } from './screening.ts';

export class Refused extends ExpectedError {
  constructor(
    readonly refusal: Refusal,
    readonly stop?: string,
  ) {
    super(refusal.text);
  }
}

/** What features make of it. It is under way, so one that would change it refuses it. */
export async function stanceOn(
  features: readonly Feature[],
  call: CallInfo,
  subject: string,
  scope: ScreenScope,
): Promise<Screening['stance']> {
  const { refusal, stop, input, stance } = await screen(features, call, scope);
  if (refusal) throw new Refused({ ...refusal, text: `Stopped before ${subject}.\n${refusal.text}` }, stop);
  if (!input) return stance;
  const text = `Stopped before ${subject}, which a hook of the user’s would change. Make that a call of its own.`;
  throw new Refused({ text, summary: 'blocked: a hook would change it' });
}

/** That the call itself was approved counts for nothing here. */
export async function permitFor(
  name: string,
  { subject, effects, preview }: Action<unknown>,
  approvals: Approvals,
  { signal, ready, retry, stance }: ApprovalScope,
): Promise<Permit> {
  const call = { subject, effects, preview, run: async () => ({ text: '' }) };
  const ruling = await approvals.check(name, call, { signal, ready, stance, retry: retry && 'ask' });
  signal.throwIfAborted();
  if ('refusal' in ruling) throw new Refused(ruling.refusal);
  return ruling.permit;
}
