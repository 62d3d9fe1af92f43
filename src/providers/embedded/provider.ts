import { Channel } from '../../core/channel.ts';
import { ExpectedError, messageOf, ProviderError } from '../../core/errors.ts';
import type { EmbeddedModel, ModelEvent, Progress, Provider } from '../../core/model.ts';
import { debug } from '../../system/log.ts';
import type { Paths } from '../../system/paths.ts';
import { EngineHost } from './engine-host.ts';
import { shareEngine } from './shared-engine.ts';

/** Downloads the model and installs llama.cpp, where they are missing. Loads nothing. */
export async function prepareEmbedded(
  model: EmbeddedModel,
  paths: Paths,
  onProgress: (progress: Progress) => void,
  signal: AbortSignal,
): Promise<void> {
  await new EngineHost(model, paths).prepare({ onProgress, signal });
}

/** A GGUF model, run by llama.cpp in a child process that starts with the warm-up or the first request. */
export function createEmbeddedProvider(model: EmbeddedModel, paths: Paths): Provider {
  const { engine, release } = shareEngine(model, paths);
  const { host, replies } = engine;
  /** This session's share of the engine's work. */
  const own = new Set<AbortController>();

  function begin(): AbortController {
    const work = new AbortController();
    own.add(work);
    work.signal.addEventListener('abort', () => {
      own.delete(work);
      replies.delete(work);
    });
    return work;
  }

  return {
    async *stream(request, signal) {
      if (signal.aborted) return;
      engine.warming?.abort();
      const events = new Channel<ModelEvent>();
      if (replies.size > 0)
        events.push({ type: 'progress', label: 'Waiting for the model, which another session is using' });
      const work = begin();
      const abort = (): void => work.abort();
      work.signal.addEventListener('abort', () => events.close());
      signal.addEventListener('abort', abort);
      replies.add(work);
      host
        .run({ type: 'generate', request }, (event) => events.push(event), work.signal)
        .then(
          () => events.close(),
          (error: unknown) => {
            const isUnclassified = error instanceof ExpectedError && !(error instanceof ProviderError);
            events.close(isUnclassified ? new ProviderError('fatal', messageOf(error)) : error);
          },
        );
      try {
        yield* events;
      } finally {
        signal.removeEventListener('abort', abort);
        abort();
      }
    },
    async traits() {
      try {
        return host.traits();
      } catch {
        return { contextWindow: model.contextWindow };
      }
    },
    async countTokens(request, signal) {
      try {
        const canCount = !signal.aborted && host.isPrepared();
        return canCount ? await host.run({ type: 'count', request }, () => {}, signal) : undefined;
      } catch (error) {
        debug('count', { error: messageOf(error) });
        return undefined;
      }
    },
    warmUp(request, onProgress) {
      if (replies.size > 0) return;
      engine.warming?.abort();
      const work = begin();
      engine.warming = work;
      work.signal.addEventListener('abort', () => onProgress(undefined));
      const show = (event: ModelEvent): void => {
        if (event.type !== 'progress' || work.signal.aborted) return;
        const { type, ...progress } = event;
        onProgress(progress);
      };
      const read = async (): Promise<void> => {
        if (host.isPrepared()) await host.run({ type: 'read', request }, show, work.signal);
      };
      void read()
        .catch((error: unknown) => debug('warm-up', { error: messageOf(error) }))
        .finally(() => work.abort());
    },
    async unload() {
      if (replies.size > 0)
        throw new ExpectedError(`${model.name} is writing a reply for another session. Try again after it.`);
      engine.warming?.abort();
      await host.close()?.ended();
    },
    dispose() {
      for (const work of own) work.abort();
      release();
    },
  };
}
