// Which URLs are expected: those that the user typed or a search returned.
import type { Facts } from '../../core/tool.ts';
import { MAX_URL_CHARS, resourceOf, webUrl } from '../../system/web/url.ts';
import type { LoggedEntry } from './options.ts';

const MAX_TRAILING_MARKS = 5;
const WITH_SCHEME = /https?:\/\/.*/i;
const WITHOUT_SCHEME = /^[([]?((?:www\.[\w.-]{1,253}|[\w.-]{1,253}\.[a-z]{2,20}\/).*)/i;
const TRAILING_MARK = /[.,;:!?')\]}*_]$/;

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
