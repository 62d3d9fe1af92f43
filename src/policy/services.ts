// What it takes to approve a service, or to run one of its actions.
import type { Effect } from '../core/permission.ts';
import { type Context, isFull, isLooking, type Judgement, refusedByMode, ruledBy } from './judgement.ts';
import { namesTool, PLAIN_NAME } from './mcp.ts';

const SENSITIVE = 'The service marks this action as sensitive.';

export function judgeService(
  { service, action, access, warning, isProgram }: Extract<Effect, { kind: 'service' }>,
  { mode, rules }: Context,
): Judgement {
  if (isLooking(mode) && access !== 'read') return refusedByMode('This does more than read.', mode);
  const mayChangeFiles = Boolean(isProgram) && access !== 'read';
  const rule = rules.active.find((its) => its.kind === 'service' && namesTool(its, service, action));
  if (rule?.verdict === 'deny') return ruledBy(rule);
  // No rule stands in for reading what is approved.
  if (warning && !isFull(mode)) return { concerns: [{ warning }] };
  if (rule?.verdict === 'ask') return { ...ruledBy(rule), mayChangeFiles };
  const isExact = rule?.subject.toLowerCase() === `${service}/${action}`.toLowerCase() && !rule.isSaved;
  if (isFull(mode) || access === 'read' || (access === 'write' ? rule : isExact)) return { mayChangeFiles };
  if (access === 'sensitive') return { mayChangeFiles, concerns: [{ warning: SENSITIVE }] };
  const always = PLAIN_NAME.test(action) ? `service: ${service}/${action}` : undefined;
  return { mayChangeFiles, concerns: [{ warning: 'Undo cannot take this back.', rule: always }] };
}
