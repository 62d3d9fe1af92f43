import type { EmbeddedModel } from '../../core/model.ts';
import type { Paths } from '../../system/paths.ts';
import { EngineHost } from './engine-host.ts';

/** One loaded model, for all the sessions of this process that use it. It answers them one request at a time. */
export interface SharedEngine {
  host: EngineHost;
  /** The replies that it is writing, or has yet to. */
  replies: Set<AbortController>;
  /** Any session's request comes before it. */
  warming?: AbortController;
}

const engines = new Map<string, SharedEngine & { users: number }>();

/** The last `release` ends the engine's process. */
export function shareEngine(model: EmbeddedModel, paths: Paths): { engine: SharedEngine; release(): void } {
  const { source, contextWindow, maxOutputTokens, effort, thinkingBudget, request } = model;
  const key = JSON.stringify([source, contextWindow, maxOutputTokens, effort, thinkingBudget, request, paths]);
  const engine = engines.get(key) ?? { host: new EngineHost(model, paths), replies: new Set(), users: 0 };
  engines.set(key, engine);
  engine.users++;
  let isReleased = false;
  function release(): void {
    if (isReleased) return;
    isReleased = true;
    if (--engine.users > 0) return;
    engines.delete(key);
    engine.host.close();
  }
  return { engine, release };
}
