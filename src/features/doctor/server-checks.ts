// What can be learned from a server without a reply. Where that proves nothing, a full run asks for one.
import { messageOf, ProviderError } from '../../core/errors.ts';
import { isJsonObject, type Json, objectAt } from '../../core/json.ts';
import { viaSsh } from '../../core/ssh-target.ts';
import { plural } from '../../core/text.ts';
import { NetworkError } from '../../system/http/error.ts';
import { type Check, GENERATION_LIMIT_MS, pass, QUICK_LIMIT_MS, skip, type Verdict } from './finding.ts';
import { fixFor, SERVER_NAMES, startFix } from './fixes.ts';
import type { Prober } from './prober.ts';
import type { HttpAnswer, HttpSubject } from './subject.ts';

const MODELS_SHOWN = 5;

const isDenied = ({ status }: HttpAnswer): boolean => status === 401 || status === 403;
const listOf = (json: Json | undefined): Json[] | undefined =>
  isJsonObject(json) && 'data' in json ? [json.data ?? []].flat() : undefined;

export class ServerChecks {
  #listing: HttpAnswer = { status: 0 };

  constructor(
    private readonly subject: HttpSubject,
    private readonly prober: Prober,
  ) {}

  get #baseUrl(): string {
    return this.prober.server.baseUrl ?? this.subject.model.baseUrl;
  }

  get #root(): string {
    return this.#baseUrl.replace(/\/v1$/, '');
  }

  get #listUrl(): string {
    return this.#baseUrl + (this.subject.model.wire === 'anthropic' ? '/v1/models?limit=1000' : '/models');
  }

  get vital(): Check[] {
    const limitMs = this.prober.isQuick ? QUICK_LIMIT_MS : GENERATION_LIMIT_MS;
    return [
      {
        id: 'reachable',
        label: 'reachable',
        limitMs: QUICK_LIMIT_MS,
        run: (signal: AbortSignal) => this.#reach(signal),
      },
      { id: 'key', label: 'key', limitMs, run: (signal: AbortSignal) => this.#key(signal) },
      { id: 'model', label: 'model', limitMs, run: (signal: AbortSignal) => this.#model(signal) },
    ].map((check) => ({ ...check, isVital: true }));
  }

  async tokenize(signal: AbortSignal): Promise<Verdict> {
    const { model, request } = this.subject;
    const text = 'How many tokens is this?';
    const [path, body] =
      model.wire === 'anthropic'
        ? ['/v1/messages/count_tokens', { messages: [{ role: 'user', content: text }] }]
        : ['/tokenize', this.prober.server.kind === 'vllm' ? { prompt: text } : { prompt: text, content: text }];
    const { status, json } = await request(model, this.#root + path, signal, { model: model.id, ...body });
    const { tokens, input_tokens } = objectAt(json);
    const count = Array.isArray(tokens) ? tokens.length : input_tokens;
    if (count) return pass(`${path} counts tokens`);
    if (status === 429 || status > 501) return skip(`${path} answered with HTTP ${status}`);
    return { status: 'note', cause: 'server', detail: `the server has no ${path}; Oxbow works without it` };
  }

  async #reach(signal: AbortSignal): Promise<Verdict> {
    const { model, request, inspect } = this.subject;
    this.prober.server = await inspect(signal);
    try {
      this.#listing = await request(model, this.#listUrl, signal);
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
      const fix = error.failure === 'unreachable' ? startFix(this.subject) : undefined;
      return { status: 'fail', detail: error.message, fix };
    }
    const { status, json } = this.#listing;
    const { kind, isOnCpu, isLoading } = this.prober.server;
    if (isLoading) {
      const detail = 'the server is still loading its model';
      const fix = { text: 'Wait until it has, then run this again.' };
      return { status: 'warn', cause: 'server', detail, endsChecks: detail, fix };
    }
    const { host, origin } = new URL(this.#baseUrl);
    if (kind && status === 404) {
      const detail = `${SERVER_NAMES[kind]} answers, but has no API at ${this.#baseUrl}`;
      return { status: 'fail', detail, fix: { text: `Correct the base URL, which is usually ${origin}/v1` } };
    }
    if (kind)
      return pass(`${SERVER_NAMES[kind]} at ${viaSsh(host, model.ssh?.target)}${isOnCpu ? ', on the CPU' : ''}`);
    if (listOf(json) || isDenied(this.#listing)) return pass('it answers');
    return { status: 'note', detail: `something answers, but not with a list of models (HTTP ${status})` };
  }

  async #key(signal: AbortSignal): Promise<Verdict> {
    const { model, request, keyFix, keyOrigin } = this.subject;
    const { kind } = this.prober.server;
    const hasKey = Boolean(model.apiKey || model.headers);
    const from = keyOrigin ? ` (from ${keyOrigin})` : '';
    const refused: Verdict = {
      status: 'fail',
      cause: 'server',
      detail: hasKey ? `the server refused it${from}` : 'the server wants one, and none is set',
      fix: keyFix,
    };
    const accepted = pass(hasKey ? `accepted${from}` : 'none is needed');
    // llama-server shows its list to anybody.
    const guarded = kind === 'llama-server' ? await request(model, `${this.#root}/props`, signal) : this.#listing;
    if (kind && isDenied(guarded)) return refused;
    if (kind && guarded.status < 500) return accepted;
    if (hasKey && guarded.status === 200) {
      const stranger = { ...model, apiKey: undefined, headers: undefined };
      if (isDenied(await request(stranger, this.#listUrl, signal))) return accepted;
    }
    // A key may be allowed to generate and not to list, so a full run lets the reply decide.
    if (this.prober.isQuick) return guarded.status === 401 ? refused : skip(`only a reply would show it${from}`);
    try {
      await this.prober.greet(signal);
      return accepted;
    } catch (error) {
      return /refused the (API key|sign-in)|wants an API key/.test(messageOf(error))
        ? refused
        : skip('no reply came to show it');
    }
  }

  async #model(signal: AbortSignal): Promise<Verdict> {
    const { id } = this.subject.model;
    const { kind, models, model: served } = this.prober.server;
    if (served) return pass(served.id.startsWith(id) ? `${served.id} is there` : `${served.id} answers to ${id}`);
    const ids = (kind ? models : listOf(this.#listing.json)?.filter(isJsonObject))?.map((entry) => String(entry.id));
    // Gemini lists its ids with a prefix.
    if (ids?.includes(id) || ids?.includes(`models/${id}`)) return pass(`${id} is there`);

    const more = ids && ids.length > MODELS_SHOWN ? ` and ${plural(ids.length - MODELS_SHOWN, 'other')}` : '';
    const has = ids ? `; the server has ${ids.slice(0, MODELS_SHOWN).join(', ') || 'no model'}${more}` : '';
    const fix = fixFor('model', this.prober);
    const missing: Verdict = { status: 'fail', cause: 'server', detail: `${id} is not there${has}`, fix };
    if (kind && kind !== 'lm-studio') return missing;
    // Others may take an alias, or answer with whatever they have loaded.
    if (this.prober.isQuick) {
      return ids
        ? { ...missing, status: 'warn', detail: `${id} is not listed${has}` }
        : skip('only a reply would show it');
    }
    try {
      await this.prober.greet(signal);
    } catch (error) {
      const isUnknown = error instanceof ProviderError && /does not know the model/.test(error.message);
      return isUnknown && ids ? missing : { status: 'fail', cause: 'server', detail: messageOf(error) };
    }
    if (!ids) return pass(`${id} answers`);
    return { status: 'note', detail: `${id} is not listed, but a model answers to that name${has}` };
  }
}
