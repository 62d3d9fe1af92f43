// What features make of a call before the policy decides on it, and of its result.
import type { CallInfo, Feature, Screening, ScreenScope, Sequel, WorkScope } from '../core/feature.ts';
import type { PreparedCall, ToolOutput } from '../core/tool.ts';
import { describeError } from '../system/log.ts';

/** The first refusal holds, and a wish to ask wins over leave to go on. */
export async function screen(features: readonly Feature[], call: CallInfo, scope: ScreenScope): Promise<Screening> {
  let all: Screening = {};
  for (const feature of features) {
    const one = feature.beforeCall && (await feature.beforeCall(call, scope));
    if (!one) continue;
    const stance = all.stance?.verdict === 'ask' ? all.stance : (one.stance ?? all.stance);
    all = { ...one, input: one.input ?? all.input, stance, notes: [...(all.notes ?? []), ...(one.notes ?? [])] };
    if (all.refusal) break;
  }
  return all;
}

/** The call has run, so a feature that fails must not cost it its result. */
export async function followUp(
  features: readonly Feature[],
  call: CallInfo,
  output: ToolOutput,
  scope: WorkScope,
): Promise<Sequel & { output: ToolOutput; notes: string[] }> {
  const all: Sequel & { output: ToolOutput; notes: string[] } = { output, notes: [] };
  for (const feature of features) {
    try {
      const one = feature.afterRun && (await feature.afterRun(call, all.output, scope));
      all.output = one?.output ?? all.output;
      all.stop ??= one?.stop;
      all.notes.push(...(one?.notes ?? []));
    } catch (error) {
      if (!scope.signal.aborted) all.notes.push(`[What was to follow this call failed: ${describeError(error)}]`);
    }
  }
  return all;
}

/** Does `work` once every feature is ready for a change with these effects, and tells them when it has ended. */
export async function asChange<Result>(
  features: readonly Feature[],
  effects: PreparedCall['effects'],
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  const endings: (() => void)[] = [];
  try {
    for (const feature of effects.length > 0 ? features : []) {
      if (feature.beforeChange) endings.push(await feature.beforeChange(effects, signal));
    }
    signal.throwIfAborted();
    return await work();
  } finally {
    for (const end of endings) end();
  }
}

export function workScope(features: readonly Feature[], signal: AbortSignal, maxChars: number): WorkScope {
  return {
    signal,
    maxChars,
    asCommand: (command, work) => asChange(features, [{ kind: 'run', command }], signal, work),
  };
}
