// What it takes to look at or act in an application. The user's allow-list has been checked before.
import type { Effect } from '../core/permission.ts';
import { type Context, isFull, isLooking, type Judgement, refusedByMode, ruledBy } from './judgement.ts';

const WARNING = 'The application acts with all your rights, and undo does not cover what it does.';

export function judgeDesktop({ app, acts }: Extract<Effect, { kind: 'desktop' }>, { mode, rules }: Context): Judgement {
  if (acts && isLooking(mode)) return refusedByMode('This would act in an application.', mode);
  const rule = rules.active.find(
    ({ kind, subject }) => kind === 'desktop' && [app, '*'].includes(subject.toLowerCase()),
  );
  const ruled = rule && rule.verdict !== 'allow' ? ruledBy(rule) : undefined;
  if (!acts || ruled?.refusal) return ruled ?? {};
  if (ruled) return { mayChangeFiles: true, concerns: [...(ruled.concerns ?? []), { warning: WARNING }] };
  return {
    mayChangeFiles: true,
    concerns: rule || isFull(mode) ? [] : [{ warning: WARNING, rule: `desktop: ${app}` }],
  };
}
