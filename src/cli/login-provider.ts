import { withKey } from '../config/servers.ts';
import type { HttpModel, Provider } from '../core/model.ts';

/** A provider that fetches its key at first use. After a failure, the next request asks the store again. */
export function withFetchedKey(model: HttpModel, create: (model: HttpModel) => Promise<Provider>): Provider {
  let provider: Provider | undefined;
  /** `traits` cannot fail, and the request that follows it must not wait for the store a second time. */
  let failure: unknown;

  async function open(signal: AbortSignal): Promise<Provider> {
    provider ??= await create(await withKey(model, signal));
    return provider;
  }

  return {
    async *stream(request, signal) {
      const earlier = failure;
      failure = undefined;
      if (earlier) throw earlier;
      yield* (await open(signal)).stream(request, signal);
    },
    async traits(signal) {
      failure = undefined;
      try {
        return (await (await open(signal)).traits?.(signal)) ?? {};
      } catch (error) {
        if (!signal.aborted) failure = error;
        return {};
      }
    },
    countTokens: async (request, signal) => provider?.countTokens?.(request, signal),
    unload: async () => (await open(new AbortController().signal)).unload?.(),
    dispose: () => provider?.dispose?.(),
  };
}
