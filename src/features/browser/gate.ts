// Decides on each request before it leaves the browser: those of links, redirects, popups, frames and scripts alike.
import type { CDPSession } from 'playwright-core';
import { ExpectedError } from '../../core/errors.ts';
import type { Decision, Effect } from '../../core/permission.ts';
import { oneLine } from '../../core/text.ts';
import type { CallContext } from '../../core/tool.ts';
import { type Address, evidentAddresses, nameOf, resolveName } from '../../system/web/addresses.ts';
import { connection } from '../../system/web/route.ts';
import { hostOf } from '../../system/web/url.ts';

export type Browsing = Extract<Effect, { kind: 'browse' }>;

export interface GateOptions {
  decide(effects: Effect[]): Promise<Decision>;
  /** Stands in for the system's resolver. */
  resolve?(hostname: string): Promise<Address[]>;
}

interface Paused {
  frameId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string> };
}

const MAX_BLOCKED = 10;
const KEEP_ADDRESSES_MS = 60_000;

export function browsing(url: URL, does: Browsing['does']): Browsing {
  const { host, range } = connection(url, false) as Extract<Effect, { kind: 'connect' }>;
  return { kind: 'browse', host, range, does };
}

/** A query may hold a token. */
const placeOf = (url: URL): string => oneLine(url.origin + url.pathname, 200);

export class Gate {
  /** The user has the window, and needs nobody's approval. */
  isUsers = false;
  /** Nothing loads until the next call. */
  isStopped = false;
  /** Whether data that the page sends may be the agent's doing, and if so, whether that was approved. */
  sending: 'own' | 'asks' | 'approved' = 'own';
  /** The site that the agent acts in. */
  actedOn?: string;
  /** How many decisions are open. */
  deciding = 0;
  lastRequestAt = 0;
  /** Why the running call's page was stopped. */
  refusal?: unknown;
  #call?: CallContext;
  /** By host and deed, since the latest call began. */
  #answers = new Map<string, Promise<void>>();
  readonly #blocked = new Set<string>();
  readonly #lookups = new Map<string, { at: number; found: Promise<Address[]> }>();

  constructor(private readonly options: GateOptions) {}

  /** The pipeline has allowed `effects` for this call. */
  begin(call: CallContext, effects: Browsing[]): void {
    this.#call = call;
    this.isUsers = this.isStopped = false;
    this.refusal = undefined;
    if (this.sending === 'approved') this.sending = 'asks';
    this.#answers = new Map(
      effects.flatMap(({ host, does }) => ['load', 'look', does].map((deed) => [`${deed} ${host}`, Promise.resolve()])),
    );
  }

  end(): void {
    this.#call = undefined;
  }

  /** What was stopped since it was last asked. */
  takeBlocked(): string[] {
    const all = [...this.#blocked];
    this.#blocked.clear();
    return all;
  }

  async allows(effect: Browsing): Promise<boolean> {
    return (await this.options.decide([effect])).verdict === 'allow';
  }

  async forbids(effect: Browsing): Promise<boolean> {
    return (await this.options.decide([effect])).verdict === 'deny';
  }

  /** Throws unless it is allowed. Only during a call is there somebody to ask, and after one no, nobody is. */
  async clear(effect: Browsing, subject: string): Promise<void> {
    const decision = await this.options.decide([effect]);
    if (decision.verdict === 'allow' || (this.isUsers && decision.verdict === 'ask')) return;
    const key = `${effect.does} ${effect.host}`;
    const known = this.#answers.get(key);
    if (known) return known;
    if (!this.#call || this.refusal) throw new ExpectedError(`${subject} is not approved.`);
    const answer = this.#call.further({ subject, effects: [effect], run: async () => {} });
    this.#answers.set(key, answer);
    await answer;
    for (const deed of ['load', 'look']) this.#answers.set(`${deed} ${effect.host}`, answer);
  }

  async watch(browser: CDPSession): Promise<void> {
    browser.on('Fetch.requestPaused', async (paused) => {
      const { requestId } = paused;
      const isAdmitted = await this.#admits(paused, browser);
      // After "Aborted", a tab keeps the page that it has.
      const errorReason = paused.resourceType === 'Document' ? 'Aborted' : 'BlockedByClient';
      const sent = isAdmitted
        ? browser.send('Fetch.continueRequest', { requestId })
        : browser.send('Fetch.failRequest', { requestId, errorReason });
      await sent.catch(() => {});
    });
    await browser.send('Fetch.enable', { patterns: [{ urlPattern: 'http*' }] });
  }

  /** For the tunnel. */
  readonly route = async (hostname: string, port: number): Promise<string[]> => {
    if (this.isStopped) throw new ExpectedError('The browser is stopped.');
    const url = new URL(`https://${hostname}:${port}`);
    // Chrome opens connections ahead of its requests, and those ask.
    const check = async (effect: Browsing): Promise<void> => {
      const { verdict } = await this.options.decide([effect]);
      if (verdict === 'allow' || (verdict === 'ask' && this.isUsers)) return;
      await (this.#answers.get(`load ${effect.host}`) ?? Promise.reject(new ExpectedError('It is not approved.')));
    };
    await check(browsing(url, 'load'));
    return this.#addresses(url, check);
  };

  /** Why a name has no address, if that is so. */
  lookupFailure(url: URL): Promise<unknown> | undefined {
    return this.#lookups.get(url.hostname)?.found.then(
      () => undefined,
      (error: unknown) => error,
    );
  }

  /** The name is allowed already. Where it has a public address, its others are not used. */
  async #addresses(url: URL, check: (effect: Browsing) => Promise<void>): Promise<string[]> {
    const evident = evidentAddresses(url.hostname);
    if (evident) return evident.map(({ ip }) => ip);
    let lookup = this.#lookups.get(url.hostname);
    if (!lookup || Date.now() - lookup.at > KEEP_ADDRESSES_MS) {
      lookup = { at: Date.now(), found: (this.options.resolve ?? resolveName)(url.hostname) };
      this.#lookups.set(url.hostname, lookup);
    }
    // Behind a proxy, this machine often knows no outside names.
    const found = await lookup.found.catch((): Address[] => []);
    const usable = found.some(({ range }) => !range) ? found.filter(({ range }) => !range) : found;
    for (const address of usable) {
      await check({ kind: 'browse', host: hostOf(url, nameOf(address)), range: address.range, does: 'load' });
    }
    return usable.map(({ ip }) => ip);
  }

  /** A request that carries nothing of the user's to another site, such as a visitor count, is no submission. */
  #submits({ request, resourceType }: Paused, url: URL): boolean {
    if (/^(GET|HEAD|OPTIONS)$/.test(request.method) || this.sending === 'approved' || this.isUsers) return false;
    if (resourceType === 'Document') return true;
    const isSigned = Object.keys(request.headers).some((name) => /^(cookie|authorization)$/i.test(name));
    const isOwn = url.hostname === this.actedOn || evidentAddresses(url.hostname) !== undefined;
    return this.sending === 'asks' && (isSigned || isOwn);
  }

  async #admits(paused: Paused, browser: CDPSession): Promise<boolean> {
    const { request, frameId, resourceType } = paused;
    if (this.isStopped || !URL.canParse(request.url)) return false;
    const url = new URL(request.url);
    const subject = `${request.method === 'GET' ? 'open' : request.method} ${placeOf(url)}`;
    let isTheDeed = false;
    this.deciding++;
    try {
      if (resourceType === 'Document') {
        const target = await browser.send('Target.getTargetInfo', { targetId: frameId }).catch(() => undefined);
        isTheDeed = target?.targetInfo.type === 'page';
      }
      const submits = this.#submits(paused, url);
      const does = submits ? 'submit' : isTheDeed ? 'look' : 'load';
      isTheDeed ||= submits;
      await this.clear(browsing(url, does), subject);
      await this.#addresses(url, (effect) => this.clear(effect, subject));
      return !this.isStopped;
    } catch (error) {
      if (isTheDeed && this.#call) this.refusal ??= error;
      else if (this.#blocked.size < MAX_BLOCKED) this.#blocked.add(`${request.method} ${placeOf(url)}`);
      return false;
    } finally {
      this.deciding--;
      this.lastRequestAt = Date.now();
    }
  }
}
