// URLs, and which of them are expected: those that the user typed or a search returned.
import type { Facts } from '../../core/tool.ts';
import type { LoggedEntry } from './options.ts';

export const MAX_URL_CHARS = 4000;
const MAX_TRAILING_MARKS = 5;
const WITH_SCHEME = /https?:\/\/.*/i;
const WITHOUT_SCHEME = /^[([]?((?:www\.[\w.-]{1,253}|[\w.-]{1,253}\.[a-z]{2,20}\/).*)/i;
const TRAILING_MARK = /[.,;:!?')\]}*_]$/;

/** Undefined unless it is an http or https URL. */
export function webUrl(text: string, base?: string): URL | undefined {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) && url.href.length <= MAX_URL_CHARS ? url : undefined;
}

/** What the server is asked for: all but the fragment. */
export const resourceOf = (url: URL): string => url.href.replace(/#.*/s, '');

/** As rules match it, where a host without a port has 443. */
export function hostOf({ protocol, port, hostname }: URL, name = hostname): string {
  return port || protocol === 'http:' ? `${name}:${port || 80}` : name;
}

/** Punctuation at the end may be the sentence's or the URL's, so both readings count. */
export function urlsIn(text: string): URL[] {
  return text.split(/[\s<>"`“”，。、；！？（）「」]+|\]\(/).flatMap((word) => {
    if (word.length > MAX_URL_CHARS) return [];
    const bare = WITHOUT_SCHEME.exec(word)?.[1];
    let found = bare ? `https://${bare}` : (WITH_SCHEME.exec(word)?.[0] ?? '');
    const readings = [found];
    while (TRAILING_MARK.test(found) && readings.length <= MAX_TRAILING_MARKS) {
      found = found.slice(0, -1);
      readings.push(found);
    }
    return readings.flatMap((reading) => webUrl(reading) ?? []);
  });
}

const keyOf = (url: URL): string => `url:${resourceOf(url)}`;

export const factsOf = (expected: URL[]): Facts => Object.fromEntries(expected.map((url) => [keyOf(url), true]));

export function isExpected(url: URL, entries: LoggedEntry[]): boolean {
  const key = keyOf(url);
  return entries.some(({ facts, usersWords }) => facts?.[key] || (usersWords && factsOf(urlsIn(usersWords))[key]));
}
