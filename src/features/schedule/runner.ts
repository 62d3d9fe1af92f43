// When an automation runs, and for how long. What a run does is the caller's.
import { attempt } from '../../core/errors.ts';
import { describeError } from '../../system/log.ts';
import { type Automation, type Automations, isDue } from './automations.ts';
import type { Inbox, RunResult } from './inbox.ts';

/** Runs the prompt until `signal` aborts. `report` stores what is known so far, the outcome last. */
export type Perform = (
  automation: Automation,
  report: (known: Partial<RunResult>) => void,
  signal: AbortSignal,
) => Promise<void>;

export interface RunnerOptions {
  automations: Automations;
  inbox: Inbox;
  perform: Perform;
  signal: AbortSignal;
  onResult?(result: RunResult): void;
  onFault(text: string): void;
}

type Ending = Pick<RunResult, 'outcome' | 'error'>;

const REMOVAL_CHECK_MS = 1000;

async function run(automation: Automation, options: RunnerOptions): Promise<RunResult> {
  const { automations, inbox, perform, signal } = options;
  const { nextTime, formatTimeout } = await import('./timing.ts');
  const now = Date.now();
  // First, so that a run which brings its process down is not started again and again.
  await automations.update(automation, {
    lastRunAt: new Date(now).toISOString(),
    nextRunAt: nextTime(automation, now),
  });
  const { result, release } = inbox.begin(automation.name, automation.cwd, now);

  const control = new AbortController();
  const stop = (outcome: Ending['outcome'], error: string): void => control.abort({ outcome, error });
  const onAbort = (): void => stop('interrupted', 'Oxbow was told to stop.');
  const limit = setTimeout(() => {
    stop('timed-out', `It reached its time limit of ${formatTimeout(automation.timeoutS)}, which --timeout sets.`);
  }, automation.timeoutS * 1000);
  const watch = setInterval(() => {
    if (!automations.has(automation)) stop('interrupted', 'The automation was removed.');
  }, REMOVAL_CHECK_MS);
  signal.addEventListener('abort', onAbort);
  if (signal.aborted) onAbort();

  let sessionNoted: Promise<void> | undefined;
  function report(known: Partial<RunResult>): void {
    attempt(() => inbox.save(Object.assign(result, known)));
    if (!automation.keepsSession || !known.sessionId) return;
    sessionNoted = automations
      .update(automation, { sessionId: known.sessionId })
      .catch((error) => options.onFault(describeError(error)));
  }
  try {
    await perform(automation, report, control.signal).catch((error) => {
      report({ outcome: 'failed', error: describeError(error) });
    });
    await sessionNoted;
    if (result.outcome === 'running') Object.assign(result, { outcome: 'interrupted' }, control.signal.reason);
    inbox.save(Object.assign(result, { endedAt: new Date().toISOString() }));
    return result;
  } finally {
    clearTimeout(limit);
    clearInterval(watch);
    signal.removeEventListener('abort', onAbort);
    release?.();
  }
}

/** Runs `name` if it `isWanted`. False when it is running already. */
export async function runOne(
  name: string,
  options: RunnerOptions,
  isWanted: (automation: Automation) => boolean = () => true,
): Promise<boolean> {
  const release = options.automations.claim(name);
  if (!release) return false;
  try {
    // Another process may have run it since it was listed.
    const automation = options.automations.read(name);
    if (!automation || !isWanted(automation)) return true;
    const result = await run(automation, options);
    options.onResult?.(result);
    return true;
  } finally {
    release();
  }
}

/** One after another, the longest overdue first. */
export async function runDue(options: RunnerOptions): Promise<void> {
  const isDueNow = (automation: Automation): boolean => isDue(automation, Date.now());
  const due = options.automations.list(options.onFault).filter(isDueNow);
  for (const { name } of due.sort((a, b) => Date.parse(a.nextRunAt) - Date.parse(b.nextRunAt))) {
    if (options.signal.aborted) return;
    await runOne(name, options, isDueNow).catch((error) => options.onFault(`${name}: ${describeError(error)}`));
  }
}
