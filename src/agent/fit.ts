// The checks that each step makes. What they call for loads only when it is needed.
import { newestStepStart, sizeOfAll } from '../context/size.ts';
import type { Message } from '../core/message.ts';
import { oneLine } from '../core/text.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Budget } from './budget.ts';
import type { Need } from './reducer.ts';

/** Past this share of the limit, a prompt is counted exactly where that can be done. */
const COUNTED_FROM = 0.5;
const MAX_PASSES = 3;

async function fits(budget: Budget, signal: AbortSignal): Promise<boolean> {
  const gauge = budget.gauge();
  const { messages } = budget.journal.context;
  if (gauge.tokens(messages) > gauge.limit * COUNTED_FROM) {
    const tokens = await (await gauge.model.provider()).countTokens?.(budget.request(gauge), signal);
    if (tokens) gauge.observe(messages, tokens);
  }
  return sizeOfAll(messages) <= gauge.room;
}

/** The user believes that the model gets what they have just attached. */
function tellOfLosses({ journal, emit }: Budget, unseen: Message[]): void {
  const names = unseen.flatMap((message) =>
    message.role === 'user' && message.attachment && !journal.context.messages.includes(message)
      ? oneLine(message.attachment.subject, 80)
      : [],
  );
  if (names.length > 0)
    emit({ type: 'notice', level: 'warning', text: `Cut or left out, to fit the window: ${names.join(', ')}` });
}

/** Reduces the context until it fits, if it does not. Throws a `TooLargeError` for a new prompt that never can. */
export async function fit(budget: Budget, signal: AbortSignal, need: Need): Promise<void> {
  for (let pass = 0; pass < MAX_PASSES && !signal.aborted; pass++) {
    const isForced = need.isForced && pass === 0;
    if ((await fits(budget, signal)) && !isForced) return;
    const { reduce } = await import('./reducer.ts');
    const { messages } = budget.journal.context;
    const unseen = messages.slice(newestStepStart(messages));
    await reduce(budget, signal, { ...need, isForced, isUrgent: need.isUrgent || pass > 0 });
    tellOfLosses(budget, unseen);
  }
}

/** Why `text` cannot join the turn that began with `prompt`, if it cannot. */
export async function steeringRefusal(budget: Budget, prompt: string, text: string): Promise<string | undefined> {
  if (estimateTokens(prompt + text) < budget.gauge().room / 2) return undefined;
  return (await import('./reducer.ts')).refusalOf(budget, [prompt, text]);
}
