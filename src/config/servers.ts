import { ExpectedError, UsageError } from '../core/errors.ts';
import type { HttpModel } from '../core/model.ts';
import { tildePath } from '../system/paths.ts';
import type { StoredSecret } from '../system/secrets-store.ts';
import { type Endpoint, endpointAt, isSameEndpoint, parseUrl } from './endpoint.ts';
import { userEnvFile, type Variables, valueIn } from './env-file.ts';
import { builtInAt, type ProviderSettings } from './providers.ts';
import type { QuickStart } from './quick-start.ts';
import type { Settings } from './settings.ts';

/** An endpoint with the key that is meant for it. This file alone pairs the two. */
export type Server = Endpoint & Pick<HttpModel, 'apiKey' | 'fetchKey' | 'headers' | 'server'>;

/** The bare host of a built-in provider stands for its API. */
function endpointOrNone(pasted: string, wire?: Endpoint['wire']): Endpoint | undefined {
  const url = parseUrl(pasted);
  const known = url?.pathname === '/' ? builtInAt(url) : undefined;
  return url && endpointAt(known ? new URL(known.base_url) : url, wire);
}

/** `what` names where `pasted` comes from. The error leaves out the URL, which can hold a password. */
export function endpointOf(pasted: string, what: string, wire?: Endpoint['wire']): Endpoint {
  const endpoint = endpointOrNone(pasted, wire);
  if (endpoint) return endpoint;
  throw new UsageError(
    `${what} must be an http or https URL with no password or query, such as http://localhost:8000/v1.`,
  );
}

export function checkedKey(key: string, what: string): string {
  if (/^[!-~]+$/.test(key)) return key;
  throw new UsageError(`${what} holds a space or a character that no key has. Paste the key alone.`);
}

/** The strongest source whose variables hold the provider's key. */
export function keyVariables({ variables }: Settings, { api_key_env }: ProviderSettings): Variables | undefined {
  return api_key_env ? variables.find((source) => valueIn(source, api_key_env)) : undefined;
}

/** The name of a provider's key among the stored secrets. */
export const keyName = (provider: string): string => `provider:${provider}`;

/** The scheme, host and port to which a stored key is tied. */
export const originOf = (url: string): string => parseUrl(url)?.origin ?? '';

/** The provider's stored key, unless the settings have moved the provider to another host since. */
export function storedKey({ secrets, providers }: Settings, name: string): StoredSecret | undefined {
  const stored = secrets.get(keyName(name));
  return stored && stored.audience === originOf(providers.get(name)?.base_url ?? '') ? stored : undefined;
}

/** Where the key of the provider `name` comes from, for the user. Undefined when it has none. */
export function keyOrigin(settings: Settings, name: string): string | undefined {
  const provider = settings.providers.get(name);
  const source = provider && keyVariables(settings, provider);
  return source ? `${provider.api_key_env} in ${source.origin}` : storedKey(settings, name)?.place;
}

function providerUrl(provider: ProviderSettings, source: Variables | undefined): string {
  return (source && provider.base_url_env && valueIn(source, provider.base_url_env)) || provider.base_url;
}

function missingKey({ secrets, paths }: Settings, name: string, provider: ProviderSettings): UsageError {
  const audience = secrets.get(keyName(name))?.audience;
  const byVariable = `set ${provider.api_key_env} in the environment or in ${tildePath(userEnvFile(paths))}`;
  if (!audience)
    return new UsageError(`${provider.label ?? name} needs a key: run oxbow login ${name}, or ${byVariable}.`);
  return new UsageError(
    `The stored key of ${name} is for ${audience}, so it is not sent to ${originOf(provider.base_url)}. ` +
      `If your own config.toml names that address, run oxbow login ${name} again; otherwise ${byVariable}.`,
  );
}

function keyFrom(stored: StoredSecret, name: string): Pick<Server, 'apiKey' | 'fetchKey'> {
  const apiKey = stored.peek();
  if (apiKey) return { apiKey: checkedKey(apiKey, `The key of ${name} in ${stored.place}`) };
  const explain = (error: unknown): never => {
    if (!(error instanceof ExpectedError)) throw error;
    throw new ExpectedError(`Cannot get the key of ${name}. ${error.message} Try again, or run oxbow login ${name}.`);
  };
  return { fetchKey: (signal) => stored.fetch(signal).catch(explain) };
}

export function providerServer(settings: Settings, name: string, provider: ProviderSettings): Server {
  const { api_key_env, base_url_env, wire, auth, headers } = provider;
  const source = keyVariables(settings, provider);
  const stored = source ? undefined : storedKey(settings, name);
  if (api_key_env && !source && !stored) throw missingKey(settings, name, provider);
  const endpoint = endpointOf(providerUrl(provider, source), base_url_env ?? `providers.${name}.base_url`, wire);
  const key = source && api_key_env && valueIn(source, api_key_env);
  const apiKey = key && checkedKey(key, `${api_key_env} in ${source.origin}`);
  return { ...endpoint, auth: auth ?? endpoint.auth, apiKey, ...(stored && keyFrom(stored, name)), headers };
}

/** `server` with its key in hand, which may take a question to the system's credential store. */
export async function withKey<T extends Server>(server: T, signal: AbortSignal): Promise<T> {
  return server.fetchKey ? { ...server, apiKey: await server.fetchKey(signal), fetchKey: undefined } : server;
}

export function quickStartServer({ baseUrl, apiKey, origin }: QuickStart): Server {
  const endpoint = endpointOf(baseUrl, `BASE_URL in ${origin}`);
  return { ...endpoint, apiKey: checkedKey(apiKey, `API_KEY in ${origin}`) };
}

/** `endpoint`, with a key only if the user gave one for that very endpoint. */
export function serverAt(settings: Settings, endpoint: Endpoint): Server {
  const isHere = (url: string | undefined, wire?: Endpoint['wire']): boolean => {
    const other = url && endpointOrNone(url, wire);
    return Boolean(other && isSameEndpoint(endpoint, other));
  };
  const { quickStart, providers, variables, flags } = settings;
  if (quickStart && isHere(quickStart.baseUrl)) return quickStartServer(quickStart);
  const [environment] = variables;
  const key = environment && valueIn(environment, 'OXBOW_API_KEY');
  if (key && isHere(valueIn(environment, 'OXBOW_BASE_URL') ?? valueIn(environment, 'BASE_URL') ?? flags.baseUrl)) {
    return { ...endpoint, apiKey: checkedKey(key, 'OXBOW_API_KEY') };
  }
  for (const [name, provider] of providers) {
    const source = keyVariables(settings, provider);
    const isUsable = source || storedKey(settings, name) || !provider.api_key_env;
    if (isUsable && isHere(providerUrl(provider, source), provider.wire))
      return providerServer(settings, name, provider);
  }
  return endpoint;
}
