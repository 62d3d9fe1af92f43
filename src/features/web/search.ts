import { ExpectedError } from '../../core/errors.ts';
import { roomFor } from '../../core/long-output.ts';
import type { Effect } from '../../core/permission.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { CallContext, PreparedCall, ToolOutput } from '../../core/tool.ts';
import { type Download, download, type Gate, statusText } from '../../system/web/download.ts';
import { marked } from '../../system/web/untrusted.ts';
import { hostOf } from '../../system/web/url.ts';
import type { EngineName, WebOptions } from './options.ts';
import { Reader } from './reader.ts';
import type { Hit, Results } from './results.ts';
import { factsOf } from './urls.ts';

interface Search {
  engine: EngineName;
  url: URL;
  form?: URLSearchParams;
}

const ENGINES = {
  bing: { label: 'Bing', accept: 'application/rss+xml, text/xml', endpoint: 'https://www.bing.com/search' },
  duckduckgo: { label: 'DuckDuckGo', accept: 'text/html', endpoint: 'https://html.duckduckgo.com/html/' },
  searxng: { label: 'SearXNG', accept: 'application/json, text/html;q=0.5', endpoint: undefined },
};
/** DuckDuckGo takes no more. */
const MAX_QUERY_CHARS = 499;
const MAX_HITS = 10;
const TIMEOUT_MS = 15_000;
const FRAME_CHARS = 200;
const WAY_OUT = 'Do not repeat the search now. The user can choose another engine with /settings search.';

function searchAt(engine: EngineName, query: string, options: WebOptions): Search {
  const endpoint = options.endpoints?.[engine] ?? ENGINES[engine].endpoint ?? options.settings().searxngUrl;
  if (!endpoint) throw new ExpectedError('SearXNG is chosen, but web.searxng_url is not set. Tell the user.');
  const url = new URL(endpoint);
  // To these two, a word that starts with ! means "send me to another site".
  const q = engine === 'bing' ? query : query.replace(/(?<=^|\s)!\S+/g, "'$&'");
  if (engine === 'duckduckgo') return { engine, url, form: new URLSearchParams({ q, b: '' }) };
  if (engine === 'searxng') url.pathname = url.pathname.replace(/(\/search)?\/*$/, '/search');
  url.searchParams.set('q', q);
  url.searchParams.set('format', engine === 'bing' ? 'rss' : 'json');
  return { engine, url };
}

const connection = (url: URL): Effect => ({ kind: 'connect', host: hostOf(url), isExpected: true });

/** The query goes to its engine and to nobody else. Bing has a host for each of some countries. */
function engineGate({ engine, url: start }: Search, { further }: CallContext): Gate {
  return async (url) => {
    if (url.origin === start.origin) return undefined;
    const isSameHost = url.hostname === start.hostname || url.hostname.endsWith(`.${engine}.com`);
    if (!isSameHost || url.protocol !== 'https:' || url.port) {
      throw new ExpectedError(`${ENGINES[engine].label} redirected to ${url.origin}, which was not followed.`);
    }
    return further({ subject: url.href, effects: [connection(url)], run: async () => undefined });
  };
}

/** Throws unless the engine has really searched. */
function hitsIn(results: Results, { status, headers, url }: Download, engine: EngineName): Hit[] {
  const { label } = ENGINES[engine];
  const fault = (what: string): Error => new ExpectedError(`${label} ${what}`);
  if (typeof results === 'object' && status === 200) {
    if (results.hits.length > 0 || !results.failed) return results.hits;
    throw fault(`got no results, and engines of its own failed:\n${marked(results.failed, label)}`);
  }
  const isChallenge = results === 'challenge' || headers['cf-mitigated'] || url.pathname.includes('captcha');
  if (isChallenge || status === 202) throw fault('answered with a challenge for humans, and did not search.');
  if (engine === 'searxng' && status === 403) {
    throw fault('refused to answer in JSON (HTTP 403). Its settings.yml must list json under search.formats.');
  }
  if (status !== 200) throw fault(`answered with ${statusText(status)}, and did not search.`);
  throw fault(`answered with a page that is no list of results.${engine === 'searxng' ? ' Check its URL.' : ''}`);
}

/** An engine's failure is given, not thrown, so that it differs from a refusal. */
async function ask(search: Search, context: CallContext): Promise<Hit[] | ExpectedError> {
  const { engine, url, form } = search;
  const { signal } = context;
  const reader = new Reader(signal);
  try {
    const gate = engineGate(search, context);
    const send = form && { method: 'POST', body: form.toString(), type: 'application/x-www-form-urlencoded' };
    const response = await download(url, { accept: ENGINES[engine].accept, send, gate, signal, timeoutMs: TIMEOUT_MS });
    return hitsIn(await reader.results(response, engine), response, engine);
  } catch (error) {
    if (error instanceof ExpectedError) return error;
    throw error;
  } finally {
    reader.close();
  }
}

/** Bing also turns a program away with a well-formed feed: an empty one, or one about something else. */
function bingsExcuse(hits: Hit[], query: string): string | undefined {
  if (hits.length === 0) return 'Bing sent an empty feed.';
  // Only in Latin letters do words end at spaces. Their starts match across endings.
  const stems = (query.toLowerCase().match(/[a-z]{4,}/g) ?? []).map((word) => word.slice(0, 5));
  const text = hits.map((hit) => Object.values(hit).join(' ').toLowerCase()).join(' ');
  const isUnrelated = stems.length > 1 && !stems.some((stem) => text.includes(stem));
  return isUnrelated ? 'Bing sent results that hold no word of the query.' : undefined;
}

async function listed(all: Hit[], label: string, options: WebOptions, maxChars: number): Promise<ToolOutput> {
  const lines: string[] = [];
  const urls: URL[] = [];
  let denied = 0;
  for (const { title, url, snippet } of all) {
    const line = `${lines.length + 1}. ${[title, url, snippet].filter(Boolean).join('\n')}`;
    const text = [...lines, line].join('\n\n');
    if (lines.length === MAX_HITS || (lines.length > 0 && text.length > roomFor(text, maxChars - FRAME_CHARS))) break;
    if (await options.isDenied(hostOf(new URL(url)))) denied++;
    else {
      lines.push(line);
      urls.push(new URL(url));
    }
  }
  const leftOut = denied > 0 ? `\n[Left out, as the user's rules deny their hosts: ${plural(denied, 'result')}]` : '';
  return {
    text: (lines.length > 0 ? marked(lines.join('\n\n'), label) : `${label} found no results.`) + leftOut,
    summary: `${plural(lines.length, 'result')} from ${label}`,
    facts: factsOf(urls),
  };
}

export function prepareSearch(words: string, options: WebOptions): PreparedCall {
  const query = words.trim().replace(/\s+/g, ' ');
  if (!query || query.length > MAX_QUERY_CHARS) {
    throw new ExpectedError(`Give a query of a few words, at most ${MAX_QUERY_CHARS} characters.`);
  }
  const { searchEngine, searxngUrl } = options.settings();
  const chosen = searchEngine ?? (searxngUrl ? 'searxng' : undefined);
  const first = searchAt(chosen ?? 'bing', query, options);

  async function run(context: CallContext): Promise<ToolOutput> {
    let { engine } = first;
    let answer = await ask(first, context);
    let before = '';
    const excuse = chosen ? undefined : answer instanceof Error ? answer.message : bingsExcuse(answer, query);
    if (excuse) {
      before = `${excuse}\n`;
      engine = 'duckduckgo';
      const second = searchAt(engine, query, options);
      answer = await context
        .further({ subject: query, effects: [connection(second.url)], run: (inner) => ask(second, inner) })
        .catch((error) => (error instanceof ExpectedError ? error : Promise.reject(error)));
    }
    if (answer instanceof Error) throw new ExpectedError(`${before}${answer.message}\n${WAY_OUT}`);
    const output = await listed(answer, ENGINES[engine].label, options, context.maxChars - before.length);
    return { ...output, text: before + output.text };
  }

  return { subject: oneLine(query, MAX_QUERY_CHARS), effects: [connection(first.url)], run };
}
