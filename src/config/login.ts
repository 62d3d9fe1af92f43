// Storing and removing providers' keys, for `oxbow login`, `/login` and the first run.
import { ExpectedError, UsageError } from '../core/errors.ts';
import type { Ask, Choice, Notify } from '../core/question.ts';
import { registerSecret } from '../system/secrets.ts';
import { KeyringError, removeSecret, type StoredSecret, saveSecret } from '../system/secrets-store.ts';
import { WORKSPACE_CONFIG } from './config-file.ts';
import { mergeLayers } from './layers.ts';
import { builtInProviders } from './providers.ts';
import { checkedKey, keyName, keyOrigin, keyVariables, originOf } from './servers.ts';
import type { Settings } from './settings.ts';
import { suggestion } from './suggest.ts';

/** HTTP servers take no longer header. */
const MAX_KEY_CHARS = 8000;

export interface Login {
  settings: Settings;
  /** Absent when there is nobody to ask. */
  ask?: Ask;
  notify: Notify;
  signal?: AbortSignal;
}

export interface KeyStatus {
  provider: string;
  /** Where the key in force comes from. */
  origin?: string;
  stored?: Pick<StoredSecret, 'store' | 'place'> & { host: string };
}

/** People paste the whole line of a shell or a `.env` file too. */
export function pastedKey(text = ''): string {
  const key = text
    .trim()
    .replace(/^(?:export\s+)?[A-Z_]*(?:KEY|TOKEN)\s*=\s*|^Bearer\s+/, '')
    .replace(/^(["'])(.*)\1$/, '$2');
  if (!key) throw new UsageError('No key was given.');
  if (key.length > MAX_KEY_CHARS) throw new UsageError(`A key can have at most ${MAX_KEY_CHARS} characters.`);
  checkedKey(key, 'What you gave');
  registerSecret(key);
  return key;
}

/** The provider whose keys, and no other's, begin as `key` does. */
export function providerOfKey({ providers }: Settings, key: string): string | undefined {
  return [...providers].find(([, { key_prefix }]) => key_prefix && key.startsWith(key_prefix))?.[0];
}

/** The error leaves out what was typed, which may be the key itself. */
function oneOf(names: string[], typed: string, complaint: string): string {
  const name =
    names.find((known) => known === typed) ?? names.find((known) => known.toLowerCase() === typed.toLowerCase());
  if (name) return name;
  throw new UsageError(complaint.replace('{}', suggestion(typed, names)));
}

export function providerNamed({ providers }: Settings, typed: string): string {
  const names = [...providers.keys()];
  return oneOf(
    names,
    typed,
    `There is no such provider.{} The providers are ${names.join(', ')}. ` +
      'To add a server of your own: oxbow config set providers.NAME.base_url URL',
  );
}

/** A workspace's settings have a say only in a provider that nobody else knows. */
function ownUrl({ layers, providers }: Settings, name: string): string {
  const own = mergeLayers(layers.filter(({ origin }) => origin !== WORKSPACE_CONFIG)).providers?.[name];
  return own?.base_url ?? (builtInProviders().get(name) ?? providers.get(name))?.base_url ?? '';
}

/** Stores `key` for the host of `url`. Undefined when the user backs out. */
export async function storeKey(
  { settings, ask, notify, signal }: Login,
  name: string,
  key: string,
  url: string = ownUrl(settings, name),
): Promise<KeyStatus['stored']> {
  const host = originOf(url);
  const save = (inFile: boolean): ReturnType<typeof saveSecret> =>
    saveSecret(settings.paths, keyName(name), { audience: host, secret: key, inFile }, signal);
  const saved = await save(false).catch(async (error: unknown) => {
    if (!(error instanceof KeyringError) || signal?.aborted) throw error;
    if (!ask) throw new ExpectedError(`${error.message} Unlock it, or set OXBOW_KEY_STORE=file to use a private file.`);
    const choices = [
      { id: 'no', label: 'No', key: 'n', detail: 'I will unlock the store and try again' },
      { id: 'yes', label: 'Yes', key: 'y', detail: 'it is not encrypted' },
    ];
    const answer = await ask({
      title: 'Keep the key in a file that only you can read?',
      warning: error.message,
      choices,
    });
    return answer?.choice === 'yes' ? save(true) : undefined;
  });
  if (!saved) return undefined;
  const { store, place, hasNoKeyring } = saved;
  const why = hasNoKeyring ? 'There is no system credential store here. ' : '';
  const how = store === 'file' ? ', which only you can read but is not encrypted' : '';
  notify('info', `${why}Saved the key for ${name} (${new URL(host).host}) in ${place}${how}.`);
  const provider = settings.providers.get(name);
  const stronger = provider && keyVariables(settings, provider);
  if (stronger) {
    notify('warning', `${provider.api_key_env} is set in ${stronger.origin}, which wins. Remove it to use this key.`);
  }
  return { store, place, host };
}

/** Of each provider, and of each stored key whose provider is not known here. It asks no credential store. */
export function keyStatuses(settings: Settings): KeyStatus[] {
  const storedNames = [...settings.secrets.keys()].flatMap((name) => name.split(keyName(''))[1] ?? []);
  return [...new Set([...settings.providers.keys(), ...storedNames])].map((provider) => {
    const secret = settings.secrets.get(keyName(provider));
    return {
      provider,
      origin: keyOrigin(settings, provider),
      stored: secret && { store: secret.store, place: secret.place, host: secret.audience },
    };
  });
}

/** Asks for a key, and for its provider unless that is `named`. Undefined when the user backs out. */
export async function askForProviderKey(
  settings: Settings,
  ask: Ask,
  named?: string,
): Promise<{ name: string; key: string } | undefined> {
  const choices = (named ? [named] : [...settings.providers.keys()]).map((name): Choice => {
    const { host } = new URL(originOf(ownUrl(settings, name)));
    const origin = keyOrigin(settings, name);
    return {
      id: name,
      label: settings.providers.get(name)?.label ?? name,
      detail: origin ? `${host}, has a key from ${origin}` : host,
      input: { prompt: `API key for ${host}`, secret: true },
    };
  });
  const answer = await ask({ title: 'Store an API key', choices });
  return answer && { name: answer.choice, key: pastedKey(answer.text) };
}

/** Removes the stored key of the provider `typed`, or of one that the user picks. Returns its name. */
export async function logOut({ settings, ask, notify, signal }: Login, typed?: string): Promise<string | undefined> {
  const statuses = keyStatuses(settings);
  const choices = statuses.flatMap(({ provider, stored }) =>
    stored ? { id: provider, label: provider, detail: `in ${stored.place}` } : [],
  );
  const names = choices.map(({ id }) => id);
  const listed = names.length > 0 ? `Keys are stored for ${names.join(', ')}.` : 'No key is stored.';
  if (!typed && (!ask || names.length === 0)) throw new UsageError(`${listed}${names[0] ? ' Name one.' : ''}`);
  const picked = typed || (await ask?.({ title: 'Remove a stored key', choices }))?.choice;
  if (!picked) return undefined;
  const provider = settings.providers.get(picked.toLowerCase());
  const variables = provider && keyVariables(settings, provider);
  const other = variables ? `${provider.api_key_env} is set in ${variables.origin}, and stays in use.` : '';
  const name = oneOf(names, picked, `That provider has no stored key.{} ${other || listed}`);
  const warning = await removeSecret(settings.paths, keyName(name), signal);
  notify('info', `Removed the stored key for ${name}.`);
  for (const text of [warning, other]) if (text) notify('warning', text);
  return name;
}
