// The models of running servers: those at the usual addresses, and those that the settings name.

import { urlOf } from '../../config/endpoint.ts';
import type { ModelEntry } from '../../config/models.ts';
import { endpointOf, providerServer, quickStartServer, type Server, serverAt } from '../../config/servers.ts';
import type { Settings } from '../../config/settings.ts';
import { addressesToSearch, USUAL_SERVERS, usualServer } from '../../config/usual-servers.ts';
import { UsageError } from '../../core/errors.ts';
import type { ServerKind } from '../../core/model.ts';
import { viaSsh } from '../../core/ssh-target.ts';
import { inert, someOf } from '../../core/text.ts';
import { presetFor } from '../../providers/presets.ts';
import { isHostedService } from '../../providers/servers/hosts.ts';
import { inspectServer } from '../../providers/servers/inspect.ts';
import type { ServedModel, ServerReport } from '../../providers/servers/report.ts';

/** A list that the user waits for goes on without a server that takes longer. */
const SEARCH_MS = 1500;
const ASK_MS = 10_000;

interface Source {
  server: Server;
  /** What goes before the colon in its models' names, where the server is of the `kind` that this implies. */
  prefix?: string;
  kind?: ServerKind;
  /** The user gave this address as a model server's, so it need not be one that Oxbow recognises. */
  isOwn?: boolean;
}

const inspect = (server: Server, timeoutMs: number): Promise<ServerReport> =>
  inspectServer({ name: '', id: '', ...server }, AbortSignal.timeout(timeoutMs));

/** A model that calls tools comes first, then one that is loaded, then one of a known family. */
function merit({ id, isLoaded, takesTools }: ServedModel): number {
  return (takesTools === false ? 0 : 4) + (isLoaded ? 2 : 0) + (presetFor(id) ? 1 : 0);
}

/** Ollama's cloud models are left out: a choice made for the user must not send their code elsewhere. */
const bestFirst = <T extends ServedModel>(models: T[]): T[] =>
  models.filter(({ isRemote }) => !isRemote).sort((a, b) => merit(b) - merit(a));

function detailOf(
  { contextWindow, isLoaded }: ServedModel,
  { kind, baseUrl = '' }: ServerReport,
  { ssh }: Server,
): string {
  const label = [...USUAL_SERVERS.values()].find((usual) => usual.kind === kind)?.label;
  const window =
    contextWindow && `${contextWindow < 1024 ? contextWindow : `${Math.round(contextWindow / 1024)}k`} window`;
  return [
    [label, viaSsh(new URL(baseUrl).host, ssh?.target)].filter(Boolean).join(' at '),
    window,
    isLoaded && 'loaded',
  ]
    .filter(Boolean)
    .join(', ');
}

/** A key or a URL that is missing from one entry must not hide the others. */
function unlessBroken<T>(make: () => T): T[] {
  try {
    return [make()];
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

const baseUrlServer = (settings: Settings, url: string): Server => serverAt(settings, endpointOf(url, '--base-url'));

function sourcesOf(settings: Settings): Source[] {
  const { flags, quickStart, providers } = settings;
  const configured = [...providers].flatMap(([prefix, provider]) =>
    provider.models ? [] : unlessBroken(() => ({ prefix, server: providerServer(settings, prefix, provider) })),
  );
  const ofRun = [
    ...(flags.baseUrl ? [baseUrlServer(settings, flags.baseUrl)] : []),
    ...(quickStart ? unlessBroken(() => quickStartServer(quickStart)) : []),
  ];
  const usual = addressesToSearch(settings).map(({ name = '', server }): Source => {
    const short = USUAL_SERVERS.has(name) && !providers.has(name) ? usualServer(settings, name) : undefined;
    const isShort = [short?.baseUrl, ...(short?.server?.otherUrls ?? [])].includes(server.baseUrl);
    return isShort ? { server, prefix: name, kind: short?.server?.kind } : { server };
  });
  const own = [...configured, ...ofRun.map((server) => ({ server }))].map((source) => ({ ...source, isOwn: true }));
  const addressOf = ({ server }: Source): string =>
    viaSsh(server.baseUrl.replace('//localhost', '//127.0.0.1'), server.ssh?.target);
  const all = [...own, ...usual];
  return all.filter((source, index) => all.findIndex((other) => addressOf(other) === addressOf(source)) === index);
}

/** Asks every server at once. `hints` tells of those that run but have nothing to offer yet. */
export async function findServedModels(settings: Settings): Promise<{ models: ModelEntry[]; hints: string[] }> {
  const hints: string[] = [];
  const found = await Promise.all(
    sourcesOf(settings).map(async ({ server, prefix, kind, isOwn }) => {
      const report = await inspect({ ...server, server: kind && { kind, otherUrls: [] } }, SEARCH_MS);
      if (!report.kind && !isOwn) return [];
      const where = `at ${viaSsh(new URL(server.baseUrl).host, server.ssh?.target)}`;
      if (server.ssh && !report.baseUrl) hints.push(`${prefix} does not answer ${where}. oxbow doctor says why.`);
      // A mere list is no reason to have the user unlock their credential store.
      if (report.wantsKey && server.fetchKey && prefix) {
        hints.push(`${prefix} shows its models once its stored key is in use: /model ${prefix}:ID`);
      }
      if (report.isLoading) hints.push(`llama-server ${where} is still loading its model.`);
      if (report.kind === 'ollama' && report.models.length === 0) {
        hints.push(`Ollama runs ${where}, but has no model. /model ollama:NAME pulls one.`);
      }
      const isShort = prefix && (!kind || kind === report.kind);
      return report.models.map((model) => ({
        ...model,
        name: isShort ? `${prefix}:${model.id}` : `${model.id}@${urlOf(server)}`,
        detail: detailOf(model, report, server),
      }));
    }),
  );
  return { models: bestFirst(found.flat()).map(({ name, detail }) => ({ name, detail })), hints };
}

/** One server's models, best first and named by their ids. Throws when nothing answers there. */
export async function modelsOfServer(server: Server): Promise<{ models: ModelEntry[]; wantsKey: boolean }> {
  const report = await inspect(server, ASK_MS);
  if (!report.baseUrl && !isHostedService(server)) {
    throw new UsageError(`Nothing answers at ${server.baseUrl}. Check that the server is running, and its URL.`);
  }
  const models = bestFirst(report.models).map((model) => ({ name: model.id, detail: detailOf(model, report, server) }));
  return { models, wantsKey: report.wantsKey || !report.baseUrl };
}

/**
 * Completes a choice that names only a server: `--base-url` without a model, or a short name such as `ollama`.
 * `note` is set where there were others to choose from.
 */
export async function bestModelOf(settings: Settings, shortName?: string): Promise<{ name: string; note?: string }> {
  const server = shortName ? usualServer(settings, shortName) : baseUrlServer(settings, settings.flags.baseUrl ?? '');
  const { models, wantsKey } = await modelsOfServer(server);
  const [name, ...others] = models.map((model) => (shortName ? `${shortName}:${model.name}` : model.name));
  if (!name) {
    const cause = wantsKey ? 'does not list its models to Oxbow' : 'lists no model yet';
    throw new UsageError(`${server.baseUrl} ${cause}. Name one, as in -m ${shortName ? `${shortName}:` : ''}ID.`);
  }
  const rest = someOf(others, 8);
  return { name, note: rest ? inert(`Using ${name}. The server also has ${rest}.`) : undefined };
}
