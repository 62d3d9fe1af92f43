// The user's deny and ask rules, which hold in every mode.
import { combined, type Judgement, ruledBy } from '../judgement.ts';
import type { ActiveRule } from '../rules.ts';
import { hostsOf } from './hosts.ts';
import type { Inquiry } from './inquiry.ts';
import { changes, takesAway } from './named-files.ts';
import { MAYBE, restrictionFit, YES } from './run-rules.ts';

export function judgeRestrictions({ steps, context: { rules } }: Inquiry): Judgement {
  const restrictions = rules.active.filter(({ verdict }) => verdict !== 'allow');
  if (restrictions.length === 0) return {};
  const invocations = steps.flatMap((step) => step.invocations);
  const onCommands = restrictions.map((rule): Judgement => {
    const fit = rule.kind === 'run' && restrictionFit(rule, invocations);
    if (fit !== MAYBE) return fit === YES ? ruledBy(rule) : {};
    return { concerns: [{ warning: `Part of it is computed, so your rule "${rule.text}" may apply.` }] };
  });
  const met: (ActiveRule | undefined)[] = [
    ...invocations.flatMap(hostsOf).map((host) => rules.forHost(host)),
    ...steps.flatMap(({ files }) =>
      files.map((named) => {
        const isWhole = takesAway(named.use) && !named.isVague;
        return rules.against(changes(named) ? 'edit' : 'read', named.file, isWhole);
      }),
    ),
  ];
  return combined([...onCommands, ...restrictions.filter((rule) => met.includes(rule)).map(ruledBy)]);
}
