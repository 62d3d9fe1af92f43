// The scheduler of `oxbow serve`.
import { inert } from '../core/text.ts';
import { Automations } from '../features/schedule/automations.ts';
import { Inbox } from '../features/schedule/inbox.ts';
import { runEveryMinute } from '../features/schedule/runner.ts';
import type { LocalHost } from './host.ts';
import type { Place } from './place.ts';

/** Runs the automations of every folder as sessions of `host`. It resolves once `signal` has stopped them. */
export function startScheduler({ paths }: Place, host: LocalHost, signal: AbortSignal): Promise<void> {
  const told = new Set<string>();
  return runEveryMinute({
    automations: new Automations(paths),
    inbox: new Inbox(paths),
    perform: async (...run) => (await import('./schedule-session.ts')).performIn(paths, () => host)(...run),
    signal,
    onFault(text) {
      if (!told.has(text)) process.stderr.write(`oxbow: ${inert(text)}\n`);
      told.add(text);
    },
  });
}
