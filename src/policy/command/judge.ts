import { warningOn } from '../files.ts';
import { type Context, isFull, isLooking, type Judgement, refusedByMode } from '../judgement.ts';
import { commandNeeds } from './needs.ts';

export async function judgeCommands(lines: string[], { mode, places, rules, hasSandbox }: Context): Promise<Judgement> {
  if (isFull(mode)) return { mayChangeFiles: true };
  if (mode.permission === 'auto' && !mode.plan && (await hasSandbox())) {
    return { mayChangeFiles: true, sandbox: { isReadOnly: false, access: {} } };
  }
  const needs = (await Promise.all(lines.map((line) => commandNeeds(line, places)))).flat();
  const change = needs.find((need) => need.change)?.change;
  if (change && isLooking(mode)) return refusedByMode(change, mode);
  const concerns = needs
    .filter(({ rule }) => !rules.active.some(({ verdict, text }) => verdict === 'allow' && text === rule))
    .map(({ outside, rule }) => ({ rule, warning: outside && warningOn('read', outside, places) }));
  return { mayChangeFiles: change !== undefined, concerns };
}
