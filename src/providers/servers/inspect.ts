// Finds out what a server is. One that is none of the four costs a single GET, and loads no more code than this.
import type { HttpModel, ServerKind } from '../../core/model.ts';
import { callServer, objectOf, objectsIn, type ServerAnswer, windowIn } from './api.ts';
import { isHostedService } from './hosts.ts';
import type { ListedModel, ServerReport } from './report.ts';

const PROBE_MS = 2000;

function guessKind(answer: ServerAnswer, data: ListedModel[] | null | undefined): ServerKind | undefined {
  const [first] = objectsIn(data);
  const owner = first?.owned_by;
  if (answer.headers.server === 'llama.cpp' || owner === 'llamacpp' || first?.meta?.n_ctx) return 'llama-server';
  if (owner === 'vllm' || (!owner && windowIn(first?.max_model_len))) return 'vllm';
  if (owner === 'organization_owner' || (data && answer.headers['x-powered-by'] === 'Express')) return 'lm-studio';
  // Ollama's ids always have a tag, and without models its list is empty or null.
  return data !== undefined && (!first || String(first.id).includes(':')) ? 'ollama' : undefined;
}

async function inspectAt(model: HttpModel, signal: AbortSignal): Promise<ServerReport> {
  const { baseUrl, wire, server } = model;
  const url = `${baseUrl}${wire === 'anthropic' ? '/v1' : ''}/models`;
  const answer = await callServer(model, url, { signal, timeoutMs: PROBE_MS }).catch(() => undefined);
  if (!answer) return { models: [] };
  const { data } = objectOf<{ data?: ListedModel[] | null }>(answer) ?? {};
  const listed = objectsIn(data).filter(({ id }) => typeof id === 'string');
  const models = listed.map(({ id, max_model_len, max_input_tokens, context_length, context_window }) => ({
    id,
    contextWindow: windowIn(max_model_len),
    listedWindow: windowIn(max_input_tokens ?? context_length ?? context_window),
  }));
  const isLoading = answer.status === 503 && /loading model/i.test(answer.body);
  const kind = isLoading ? 'llama-server' : guessKind(answer, data);
  // These two are confirmed by their own routes, so it is enough that a short name expects them.
  const candidate = server?.kind === 'ollama' || server?.kind === 'lm-studio' ? (kind ?? server.kind) : kind;
  const details = candidate && (await (await import('./details.ts')).detailsOf(candidate, model, listed, signal));
  const report: ServerReport = { baseUrl, isLoading, wantsKey: [401, 403].includes(answer.status), models, ...details };
  report.model ??= report.models.find(({ id }) => id === model.id);
  return { ...report, contextWindow: report.model?.contextWindow };
}

/** With an empty `id` it only lists. Never rejects and loads no model; a hosted service is not asked at all. */
export async function inspectServer(model: HttpModel, signal: AbortSignal): Promise<ServerReport> {
  if (isHostedService(model)) return { models: [] };
  const { kind, otherUrls = [] } = model.server ?? {};
  const urls = [model.baseUrl, ...otherUrls];
  const reports = await Promise.all(urls.map((baseUrl) => inspectAt({ ...model, baseUrl }, signal)));
  const expected = reports.filter((report) => kind && report.kind === kind);
  const serving = expected.find(({ models }) => models.some(({ id }) => id === model.id));
  return serving ?? expected[0] ?? (reports[0] as ServerReport);
}
