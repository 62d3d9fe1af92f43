// What it takes for the browser to use a site.
import type { Effect } from '../core/permission.ts';
import { type Concern, type Context, isFull, isLooking, type Judgement, refusedByMode, ruledBy } from './judgement.ts';
import { matchesHost } from './rules.ts';

export function judgeBrowsing(
  { host, range, does }: Extract<Effect, { kind: 'browse' }>,
  { mode, rules }: Context,
): Judgement {
  const acts = does === 'act' || does === 'submit';
  if (acts && isLooking(mode)) return refusedByMode('The browser may open and read pages, but not act in them.', mode);
  const matching = rules.active.filter(
    ({ kind, subject }) => (kind === 'site' || kind === 'host') && matchesHost(subject, host),
  );
  const [strongest] = matching;
  if (strongest && strongest.verdict !== 'allow') return ruledBy(strongest);
  if (isFull(mode) || (does === 'load' && !range)) return {};

  // With its port, so that a yes to a site opens no other server of that machine.
  const rule = `site: ${/:\d+$/.test(host) ? host : `${host}:443`}`;
  const name = host.replace(/:80$/, '');
  const concerns: Concern[] = [];
  // A `host:` rule allows anonymous requests only.
  if (!matching.some(({ kind, subject }) => kind === 'site' && !(range && subject.includes('*')))) {
    const warning = `The browser would use ${name}${range ? `, a ${range} address,` : ''} with its sign-ins.`;
    concerns.push({ warning, ...(!host.includes('*') && { rule, afterYes: rule }) });
  }
  if (does === 'submit') concerns.push({ warning: `It submits to ${name} in your name, which undo cannot take back.` });
  return { concerns };
}
