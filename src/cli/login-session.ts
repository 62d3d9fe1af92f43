// What `/login` and `/logout` do, loaded when one of them is used.
import { askForProviderKey, type Login, logOut, providerNamed, storeKey } from '../config/login.ts';
import { resolveModel } from '../config/models.ts';
import { UsageError } from '../core/errors.ts';
import type { ModelSpec } from '../core/model.ts';
import type { Workbench } from './workbench.ts';

/** Another Oxbow may have stored or removed a key meanwhile. */
async function loginOf(bench: Workbench): Promise<Login> {
  await bench.reloadSettings();
  return { settings: bench.place.settings, ask: bench.ask, notify: bench.notify, signal: bench.signal };
}

/** The model in use takes its new key, or goes with the one that was removed. */
export async function refreshModel(bench: Workbench): Promise<void> {
  await bench.reloadSettings();
  const old = bench.model?.spec;
  if (!old || old.wire === 'embedded') return;
  let spec: ModelSpec | undefined;
  try {
    spec = { ...resolveModel(bench.place.settings, old.name), effort: old.effort };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    bench.notify('warning', `${old.name} has no key now. /login stores one, and /model chooses another model.`);
  }
  bench.useModel(spec);
}

export async function logInSession(bench: Workbench, argument: string): Promise<undefined> {
  if (/\s/.test(argument)) throw new UsageError('Usage: /login [PROVIDER]. It then asks for the key, and hides it.');
  const login = await loginOf(bench);
  const { settings } = login;
  const given = await askForProviderKey(settings, bench.ask, argument ? providerNamed(settings, argument) : undefined);
  if (!given || !(await storeKey(login, given.name, given.key))) return;
  await refreshModel(bench);
  if (bench.model?.spec.name.startsWith(`${given.name}:`)) return;
  const hasDefault = settings.providers.get(given.name)?.models;
  bench.notify('info', hasDefault ? `/model ${given.name} switches to it.` : '/model lists its models.');
}

export async function logOutSession(bench: Workbench, argument: string): Promise<undefined> {
  if (await logOut(await loginOf(bench), argument)) await refreshModel(bench);
}
