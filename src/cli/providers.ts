import type { ModelSpec, Provider } from '../core/model.ts';
import type { Paths } from '../system/paths.ts';

const PARSES_EVERY_CALL = ['api.anthropic.com', 'api.openai.com'];

export async function loadProvider(spec: ModelSpec, paths: Paths, maxRetries: number): Promise<Provider> {
  if (spec.wire === 'embedded') {
    const { createEmbeddedProvider } = await import('../providers/embedded/provider.ts');
    return createEmbeddedProvider(spec, paths);
  }
  if (spec.fetchKey) {
    const { withFetchedKey } = await import('./login-provider.ts');
    return withFetchedKey(spec, (keyed) => loadProvider(keyed, paths, maxRetries));
  }
  const { createHttpProvider } = await import('../providers/http-provider.ts');
  const { withRetries } = await import('../providers/retry.ts');
  const provider = await createHttpProvider(spec);
  if (PARSES_EVERY_CALL.includes(new URL(spec.baseUrl).hostname)) return withRetries(provider, { maxRetries });
  const { withTextCalls } = await import('../providers/text-calls/provider.ts');
  return withRetries(withTextCalls(provider, spec.name), { maxRetries });
}
