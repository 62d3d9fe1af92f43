// What it takes for a tool to reach a host.
import type { Effect } from '../core/permission.ts';
import { type Context, isFull, type Judgement, ruledBy } from './judgement.ts';

export function judgeConnection(
  { host, range, isExpected }: Extract<Effect, { kind: 'connect' }>,
  { mode, rules }: Context,
): Judgement {
  const rule = rules.forHost(host);
  if (rule && rule.verdict !== 'allow') return ruledBy(rule);
  if (isFull(mode)) return {};
  const name = host.replace(/:80$/, '');
  if (range) {
    return rules.namesHost(host) ? {} : { concerns: [{ warning: `It connects to ${name}, a ${range} address.` }] };
  }
  // Unlike a `host:` rule, this one lets no command out of the sandbox.
  const afterYes = `fetch pages from ${name}`;
  if (rule || isExpected || rules.holdsForSession(afterYes)) return {};
  const warning = `It connects to ${name}.`;
  return { concerns: [{ warning, afterYes, rule: host.includes('*') ? undefined : `host: ${name}` }] };
}
