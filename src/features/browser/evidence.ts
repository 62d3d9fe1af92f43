// What pages have logged and requested. Each entry belongs to its page's site, and is shown only there.
import type { BrowserContext, Page, Request, Response } from 'playwright-core';
import { attempt, ExpectedError } from '../../core/errors.ts';

interface Exchange {
  ref: string;
  site: string;
  request: Request;
  response?: Response;
  /** It may be their sign-in. */
  isUsers: boolean;
}

const MAX_ENTRIES = 300;
const MAX_MESSAGE_CHARS = 20_000;
const DATA = /^(document|fetch|xhr|eventsource)$/;
const ORDINARY_HEADER =
  /^(accept.*|sec-.*|user-agent|referer|origin|host|connection|content-.*|upgrade-.*|cache-control|pragma|priority|:.*)$/;

const siteOf = (url = ''): string => attempt(() => new URL(url).origin) ?? '';

function append<Entry>(entries: Entry[], entry: Entry): void {
  if (entries.push(entry) > MAX_ENTRIES) entries.shift();
}

function lineOf({ ref, request, response }: Exchange): string {
  const outcome = response?.status() ?? request.failure()?.errorText ?? 'pending';
  const [type = ''] = response?.headers()['content-type']?.split(';') ?? [];
  return `[${ref}] ${request.method()} ${request.url()} ${outcome} ${type}`.trim();
}

export class Evidence {
  /** The requests for pages and data that have no whole answer yet. */
  readonly open = new Set<Request>();
  readonly #messages: { site: string; text: string }[] = [];
  readonly #exchanges: Exchange[] = [];
  #count = 0;
  #newErrors = 0;

  constructor(context: BrowserContext, isUsers: () => boolean) {
    const log = (page: Page | null, level: string, text: string, script: string): void => {
      // The driver names no frame, so one of another site is known by its scripts.
      const isOfFrame = page?.frames().some((frame) => siteOf(frame.url()) === siteOf(script));
      const site = siteOf(isOfFrame && /^https?:/.test(script) ? script : page?.url());
      if (level === 'error') this.#newErrors++;
      append(this.#messages, { site, text: `${level}: ${text.slice(0, MAX_MESSAGE_CHARS)}` });
    };
    const exchangeOf = (request: Request): Exchange => {
      const site = siteOf(request.isNavigationRequest() ? request.url() : attempt(() => request.frame().url()));
      return { ref: `r${++this.#count}`, site, request, isUsers: isUsers() };
    };
    const isData = (request: Request): boolean => DATA.test(request.resourceType());
    context.on('console', (message) => log(message.page(), message.type(), message.text(), message.location().url));
    context.on('weberror', (thrown) =>
      log(thrown.page(), 'error', thrown.error().stack || thrown.error().message, thrown.location().url),
    );
    context.on('request', (request) => {
      if (/^(document|fetch|xhr|script)$/.test(request.resourceType())) this.open.add(request);
      if (isData(request)) append(this.#exchanges, exchangeOf(request));
    });
    context.on('response', (response) => {
      const request = response.request();
      const known = this.#exchanges.findLast((exchange) => exchange.request === request);
      if (known) known.response = response;
      else if (response.status() >= 400) append(this.#exchanges, { ...exchangeOf(request), response });
    });
    context.on('requestfinished', (request) => this.open.delete(request));
    context.on('requestfailed', (request) => {
      this.open.delete(request);
      if (!isData(request)) append(this.#exchanges, exchangeOf(request));
    });
  }

  /** How many were logged since it was last asked. */
  takeErrors(): number {
    const count = this.#newErrors;
    this.#newErrors = 0;
    return count;
  }

  /** Newest first, as are the requests. */
  messages(page: Page): string[] {
    return this.#messages
      .filter(({ site }) => site === siteOf(page.url()))
      .map(({ text }) => text)
      .reverse();
  }

  requests(page: Page): string[] {
    return this.#at(page).map(lineOf).reverse();
  }

  /** Of the headers, only the names. */
  async details(page: Page, ref: string): Promise<string> {
    const exchange = this.#at(page).find((candidate) => candidate.ref === ref);
    if (!exchange) throw new ExpectedError(`This site has no request ${ref}. The network action lists them.`);
    const { request, response, isUsers } = exchange;
    if (isUsers) return `${lineOf(exchange)}\nThe user made this request, so its bodies are not shown.`;
    const headers = response ? await request.allHeaders() : request.headers();
    const names = Object.keys(headers).filter((name) => !ORDINARY_HEADER.test(name));
    const sent = request.postData();
    const hasText =
      /text|json|xml/.test(response?.headers()['content-type'] ?? '') &&
      !this.open.has(request) &&
      request.resourceType() !== 'eventsource';
    const body = hasText ? await response?.text().catch(() => 'The browser no longer has it.') : undefined;
    return [
      lineOf(exchange),
      names.length > 0 && `Headers sent: ${names.join(', ')}`,
      sent && `Sent as ${headers['content-type']}: ${sent}`,
      body && `Received: ${body}`,
    ]
      .filter(Boolean)
      .join('\n');
  }

  #at(page: Page): Exchange[] {
    return this.#exchanges.filter(({ site }) => site === siteOf(page.url()));
  }
}
