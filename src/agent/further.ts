// What a running call turns out to need: it is decided on like a call of its own.
import { ExpectedError } from '../core/errors.ts';
import type { Permit } from '../core/permission.ts';
import type { Action } from '../core/tool.ts';
import type { ApprovalScope, Approvals, Refusal } from './approval.ts';

export class Refused extends ExpectedError {
  constructor(readonly refusal: Refusal) {
    super(refusal.text);
  }
}

/** That the call itself was approved counts for nothing here. */
export async function permitFor(
  name: string,
  { subject, effects, preview }: Action<unknown>,
  approvals: Approvals,
  { signal, ready, retry }: ApprovalScope,
): Promise<Permit> {
  const call = { subject, effects, preview, run: async () => ({ text: '' }) };
  const ruling = await approvals.check(name, call, { signal, ready, retry: retry && 'ask' });
  signal.throwIfAborted();
  if ('refusal' in ruling) throw new Refused(ruling.refusal);
  return ruling.permit;
}
