import type { EmbeddedModel } from '../core/model.ts';
import type { Answer, Ask, Choice } from '../core/question.ts';
import { formatBytes } from '../core/text.ts';
import { describeError } from '../system/log.ts';
import { listAgents } from './agents.ts';
import { urlOf } from './endpoint.ts';
import { localModels } from './local-models.ts';
import { keepKey, logIn, pastedKey, providerOfKey, storeKey } from './login.ts';
import type { Login } from './login-scope.ts';
import { type ModelEntry, modelsWithKeys, rememberModel, resolveModel } from './models.ts';
import { endpointOf, keyOrigin, modelIdsOf, providerUrl, type Server } from './servers.ts';

export interface FirstRun extends Login {
  ask: Ask;
  /** The models of the servers that are running, best first. */
  served: ModelEntry[];
  /** One server's models, by their ids. Throws when nothing answers there. */
  modelsOf(server: Server): Promise<{ models: ModelEntry[]; wantsKey: boolean }>;
  /** Gets the model ready to run, downloading it if need be. */
  prepareLocal(model: EmbeddedModel): Promise<void>;
}

/** These are no model's name, which every other choice is. The last two go before a provider's. */
const PASTE_KEY = 'paste-key';
const OWN_SERVER = 'own-server';
const SIGN_IN = 'sign-in ';
const NAME_MODEL = 'name-model ';
/** So that the other ways stay in view. `/model` lists them all. */
const MAX_SERVED = 5;

/** The first choice works with Enter alone. */
function waysToStart({ settings, served }: FirstRun): Choice[] {
  const found = modelsWithKeys(settings).map(({ provider, origin, names: [name = ''] }) => ({
    id: name,
    label: provider.label ?? name,
    detail: `${name.slice(name.indexOf(':') + 1)}, with your ${provider.sign_in ? 'plan' : `key from ${origin}`}`,
  }));
  const providers = [...settings.providers].map(([name, provider]) => ({
    ...provider,
    name,
    origin: keyOrigin(settings, name),
  }));
  const unnamed = providers
    .filter((each) => each.origin && each.models && providerUrl(settings, each) && !modelIdsOf(settings, each)[0])
    .map(({ name, label = name, origin }) => ({
      id: NAME_MODEL + name,
      label,
      detail: `with your key from ${origin}`,
    }));
  const signIns = providers
    .filter(({ sign_in, origin }) => sign_in && !origin)
    .map(({ name, label }) => ({ id: SIGN_IN + name, label: `Sign in with ${label}`, detail: 'uses your plan' }));
  const local = localModels(settings.paths).map(({ name, label, bytes, isDownloaded }) => ({
    id: name,
    label: `${label}, on this machine`,
    detail: `${isDownloaded ? 'downloaded' : `${formatBytes(bytes)} download`}, no account`,
  }));
  return [
    ...found,
    ...unnamed,
    ...listAgents(settings).flatMap(({ name, label, isInstalled }) =>
      isInstalled ? { id: name, label, detail: 'another agent, with its own sign-in' } : [],
    ),
    ...served.slice(0, MAX_SERVED).map(({ name, detail }) => ({ id: name, label: name, detail })),
    ...local,
    ...signIns,
    { id: PASTE_KEY, label: 'Paste an API key', input: { prompt: 'API key', secret: true } },
    { id: OWN_SERVER, label: 'Use a server of your own', input: { prompt: 'Its URL, such as localhost:11434' } },
  ];
}

/** The provider's default model. Where the user names the models, as on Azure, it asks. */
async function modelOfProvider({ settings, ask }: FirstRun, name: string): Promise<string | undefined> {
  const provider = settings.providers.get(name);
  const input = { prompt: 'The deployment’s name' };
  const id =
    (provider && modelIdsOf(settings, provider)[0]) ??
    (
      await ask({ title: 'Which deployment?', choices: [{ id: 'typed', label: 'Type its name', input }] })
    )?.text?.trim();
  return id && `${name}:${id}`;
}

async function withPastedKey(run: FirstRun, key: string): Promise<string | undefined> {
  const { settings, ask } = run;
  const choices = [...settings.providers].flatMap(([id, { label = id, base_url, models, sign_in }]) =>
    models && !sign_in ? { id, label, detail: base_url } : [],
  );
  const name =
    providerOfKey(settings, key) ?? (await ask({ title: 'Whose key is it?', choices, searchable: true }))?.choice;
  return name && (await keepKey(run, name, key)) && modelOfProvider(run, name);
}

/** The one model that the server lists needs no question. */
async function chooseId({ ask }: FirstRun, url: string, models: ModelEntry[]): Promise<string | undefined> {
  if (models.length === 1) return models[0]?.name;
  const listed = models.map(({ name, detail }) => ({ id: name, label: name, detail }));
  const typed = { id: '', label: "Type the server's id for it", input: { prompt: 'Model id, such as qwen3.5:9b' } };
  const answer = await ask({
    title: `Which model of ${url}?`,
    choices: [...listed, typed],
    searchable: listed.length > 9,
  });
  return answer?.choice || answer?.text?.trim();
}

/** Undefined when the user backs out. llama-server lists its models to anyone, so a list does not prove that it is open. */
async function askForKey({ ask }: FirstRun, wantsKey: boolean): Promise<{ key?: string } | undefined> {
  const no = { id: 'no', label: 'No', key: 'n' };
  const yes = { id: 'yes', label: 'Yes', key: 'y', input: { prompt: 'API key', secret: true } };
  const answer = await ask({ title: 'Does the server need a key?', choices: wantsKey ? [yes, no] : [no, yes] });
  return answer && { key: answer.choice === 'yes' ? pastedKey(answer.text) : undefined };
}

async function withOwnServer(run: FirstRun, pasted: string): Promise<string | undefined> {
  const { settings } = run;
  const endpoint = endpointOf(pasted, "The server's URL");
  const url = urlOf(endpoint);
  const open = await run.modelsOf(endpoint);
  const access = await askForKey(run, open.wantsKey);
  if (!access) return undefined;
  const { key } = access;
  const id = await chooseId(run, url, (key ? await run.modelsOf({ ...endpoint, apiKey: key }) : open).models);
  if (!id || !key) return id && `${id}@${url}`;

  // A name in use would move that provider to this URL.
  const host = new URL(url).host.replace(/[^a-z\d]+/g, '-').replace(/^-|-$/g, '');
  let name = host;
  for (let count = 2; settings.providers.has(name); count++) name = `${host}-${count}`;
  if (!(await storeKey(run, name, key, url))) return undefined;
  const { editConfig } = await import('./edit.ts');
  await editConfig(settings.paths, { keys: ['providers', name], value: { base_url: url } });
  return `${name}:${id}`;
}

/** Undefined when the user backs out of a follow-up question. */
async function follow(run: FirstRun, answer: Answer): Promise<string | undefined> {
  if (answer.choice === PASTE_KEY) return withPastedKey(run, pastedKey(answer.text));
  if (answer.choice === OWN_SERVER) return withOwnServer(run, answer.text ?? '');
  if (answer.choice.startsWith(NAME_MODEL)) return modelOfProvider(run, answer.choice.slice(NAME_MODEL.length));
  if (answer.choice.startsWith(SIGN_IN)) {
    const done = await logIn(run, answer.choice.slice(SIGN_IN.length));
    return done && modelOfProvider(run, done.provider);
  }
  const model = resolveModel(run.settings, answer.choice);
  if (model.wire === 'embedded') await run.prepareLocal(model);
  return model.name;
}

/** Returns the name of a model that resolves once the settings are loaded again, or undefined when dismissed. */
export async function chooseFirstModel(run: FirstRun): Promise<string | undefined> {
  const { settings, ask, notify } = run;
  for (;;) {
    const answer = await ask({ title: 'Choose a model to start with', choices: waysToStart(run) });
    if (!answer) return undefined;
    const name = await follow(run, answer).catch((error: unknown) => void notify('error', describeError(error)));
    // An interrupt holds for the rest of the command, so no other way could start.
    if (!name && run.signal?.aborted) return undefined;
    if (!name) continue;
    await rememberModel(settings, name).catch((error: unknown) => {
      notify('warning', `This choice holds for now, but cannot be remembered: ${describeError(error)}`);
    });
    return name;
  }
}
