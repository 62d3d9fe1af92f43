// What each search engine's answer says.
import { DomUtils, parseDocument } from 'htmlparser2';
import { isJsonObject, type Json, objectAt, parseJson } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import { defused } from '../../system/web/untrusted.ts';
import { webUrl } from '../../system/web/url.ts';
import type { EngineName } from './options.ts';

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

/** No hits mean that the engine said so. `failed` names the engines of a SearXNG that gave no answer. */
export type Results = { hits: Hit[]; failed?: string } | 'challenge' | 'unknown';

type Element = ReturnType<typeof DomUtils.findAll>[number];

const MAX_TITLE_CHARS = 150;
const MAX_SNIPPET_CHARS = 400;
const CHALLENGE = /captcha|challenge-(form|platform)|anomaly-modal|anubis_challenge|cf-chl|unusual traffic/i;

/** Where a link leads without the engine's click counter. Undefined for an advertisement. */
function unwrapped(href: string): URL | undefined {
  const url = webUrl(href.trim().replace(/^\/\//, 'https://'));
  const [, engine] = /(?:^|\.)(bing|duckduckgo)\.com$/.exec(url?.hostname ?? '') ?? [];
  if (!url || !engine) return url;
  const parameter = (name: string): string => url.searchParams.get(name) ?? '';
  if (url.pathname === '/l/') return unwrapped(parameter('uddg'));
  if (url.pathname === '/ck/a') return webUrl(Buffer.from(parameter('u').replace(/^a1/, ''), 'base64url').toString());
  if (url.pathname.endsWith('/apiclick.aspx')) return webUrl(parameter('url'));
  return /^\/(y\.js|aclic?k)$/.test(url.pathname) ? undefined : url;
}

function hitsOf(found: Hit[]): Hit[] {
  const hits = new Map<string, Hit>();
  for (const { title, url, snippet } of found) {
    const href = unwrapped(url)?.href;
    if (!href || hits.has(href)) continue;
    const line = (text: string, maxChars: number): string => defused(oneLine(text, maxChars));
    hits.set(href, { url: href, title: line(title, MAX_TITLE_CHARS), snippet: line(snippet, MAX_SNIPPET_CHARS) });
  }
  return [...hits.values()];
}

const textOf = (element: Element | null | undefined): string => (element ? DomUtils.textContent(element) : '');

function bing(text: string): Results | undefined {
  const [channel] = DomUtils.getElementsByTagName('channel', parseDocument(text, { xmlMode: true }));
  if (!channel) return undefined;
  const found = DomUtils.getElementsByTagName('item', channel).map((item) => {
    const field = (name: string): string => textOf(DomUtils.getElementsByTagName(name, item)[0]);
    return { title: field('title'), url: field('link'), snippet: field('description') };
  });
  const hits = hitsOf(found);
  return hits.length === 0 && found.length > 0 ? undefined : { hits };
}

function duckduckgo(text: string): Results | undefined {
  const { children } = parseDocument(text);
  const has = (element: Element, name: string): boolean => element.attribs.class?.split(/\s+/).includes(name) ?? false;
  const first = (name: string, nodes = children): Element | null => DomUtils.findOne((one) => has(one, name), nodes);
  const found = DomUtils.findAll((one) => has(one, 'result') && !has(one, 'result--ad'), children).map((result) => {
    const link = first('result__a', result.children);
    const snippet = textOf(first('result__snippet', result.children));
    return { title: textOf(link), url: link?.attribs.href ?? '', snippet };
  });
  const hits = hitsOf(found);
  return hits.length > 0 || first('no-results') || first('result--no-result') ? { hits } : undefined;
}

function searxng(text: string): Results | undefined {
  const { results, unresponsive_engines: silent } = objectAt(parseJson(text));
  if (!Array.isArray(results)) return undefined;
  const string = (value: Json | undefined): string => (typeof value === 'string' ? value : '');
  const found = results
    .filter(isJsonObject)
    .map(({ title, url, content }) => ({ title: string(title), url: string(url), snippet: string(content) }));
  const failed = Array.isArray(silent) ? silent.map((pair) => [pair].flat().map(string).join(': ')).join(', ') : '';
  return { hits: hitsOf(found), failed: defused(oneLine(failed, MAX_SNIPPET_CHARS)) };
}

const READERS = { bing, duckduckgo, searxng };

/** Results come first, since they may well be about captchas. */
export function readResults(engine: EngineName, text: string): Results {
  return READERS[engine](text) ?? (CHALLENGE.test(text) ? 'challenge' : 'unknown');
}
