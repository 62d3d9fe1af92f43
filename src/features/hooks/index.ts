import type { Feature } from '../../core/feature.ts';
import type { HookEvent } from '../../core/hook.ts';
import type { HooksOptions } from './options.ts';
import type { SessionHooks } from './session-hooks.ts';

/** It takes only the places that its hooks need, so with none it costs nothing. */
export function hooksFeature(options: HooksOptions): Feature {
  const fires = (event: HookEvent): boolean =>
    event.endsWith('ToolUse') || (event === 'SubagentStop') === Boolean(options.subagent);
  const has = (...events: HookEvent[]): boolean =>
    options.hooks.some(({ event }) => events.includes(event) && fires(event));
  let session: SessionHooks | undefined;
  let turn = { hasChanges: false, stops: 0 };

  async function load(): Promise<SessionHooks> {
    const { SessionHooks } = await import('./session-hooks.ts');
    session ??= new SessionHooks(options, () => turn);
    return session;
  }

  const feature: Feature = { dispose: () => session?.dispose() };
  if (has('SessionStart', 'UserPromptSubmit'))
    feature.beforeMessage = async (...given) => (await load()).beforeMessage(...given);
  if (has('SessionStart')) feature.beforeRequest = async (...given) => (await load()).beforeRequest(...given);
  if (has('PreToolUse')) feature.beforeCall = async (...given) => (await load()).calls.before(...given);
  if (has('PostToolUse')) feature.afterRun = async (...given) => (await load()).calls.after(...given);
  if (has('Stop', 'SubagentStop')) feature.afterAnswer = async (...given) => (await load()).afterAnswer(...given);
  if (has('PostToolUse', 'Stop', 'SubagentStop')) {
    feature.beforeTurn = () => {
      turn = { hasChanges: false, stops: 0 };
    };
    feature.beforeChange = async () => {
      turn.hasChanges = true;
      return () => {};
    };
  }
  return feature;
}
