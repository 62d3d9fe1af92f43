import { Channel } from '../../core/channel.ts';
import { ExpectedError, messageOf, ProviderError } from '../../core/errors.ts';
import type { EmbeddedModel, ModelEvent, Progress, Provider } from '../../core/model.ts';
import { debug } from '../../system/log.ts';
import type { Paths } from '../../system/paths.ts';
import { EngineHost } from './engine-host.ts';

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
  const host = new EngineHost(model, paths);
  const running = new Set<AbortController>();
  let warming: AbortController | undefined;

  function stop(): ReturnType<EngineHost['close']> {
    warming?.abort();
    for (const work of running) work.abort();
    return host.close();
  }

  return {
    async *stream(request, signal) {
      if (signal.aborted) return;
      warming?.abort();
      const events = new Channel<ModelEvent>();
      const work = new AbortController();
      const abort = (): void => work.abort();
      work.signal.addEventListener('abort', () => events.close());
      signal.addEventListener('abort', abort);
      running.add(work);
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
        running.delete(work);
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
      warming?.abort();
      const work = new AbortController();
      warming = work;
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
      await stop()?.ended();
    },
    dispose: () => void stop(),
  };
}
