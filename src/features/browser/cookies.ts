// A copy of the profile's cookies. Chrome drops those of a session when it ends, and shows none unless it runs.
import path from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import type { Cookie } from 'playwright-core';
import { ExpectedError } from '../../core/errors.ts';
import { objectAt, parseJson } from '../../core/json.ts';
import { LOOPBACK } from '../../system/http.ts';
import { readTextIfExists, writePrivateFile } from '../../system/private-file.ts';

const VERSION = 1;
export const HIDDEN = '[hidden]';

const fileIn = (folder: string): string => path.join(folder, 'cookies.json');

export function saveCookies(folder: string, cookies: Cookie[]): void {
  writePrivateFile(fileIn(folder), JSON.stringify({ version: VERSION, cookies }));
}

export function savedCookies(folder: string): Cookie[] {
  const { version, cookies } = objectAt(parseJson(readTextIfExists(fileIn(folder)) ?? '{}'));
  if (Number(version) > VERSION) throw new ExpectedError(`A newer Oxbow wrote ${fileIn(folder)}. Upgrade this one.`);
  const all = Array.isArray(cookies) ? (cookies as unknown as Cookie[]) : [];
  return all.filter(({ expires }) => expires < 0 || expires * 1000 > Date.now());
}

function isFor({ domain, path: scope, secure, partitionKey }: Cookie, { hostname, pathname, protocol }: URL): boolean {
  const isHost = domain.startsWith('.') ? `.${hostname}`.endsWith(domain) : hostname === domain;
  const isPath = pathname === scope || pathname.startsWith(scope.replace(/\/?$/, '/'));
  return isHost && isPath && !partitionKey && (!secure || protocol === 'https:' || LOOPBACK.test(hostname));
}

export function cookieHeader(cookies: Cookie[], url: URL): string | undefined {
  const sent = cookies.filter((cookie) => isFor(cookie, url)).sort((a, b) => b.path.length - a.path.length);
  return sent.map(({ name, value }) => `${name}=${value}`).join('; ') || undefined;
}

/** A value such as `en-GB` or `accepted` is no secret, and hiding it would garble pages. */
export const secretValues = (cookies: Cookie[]): string[] =>
  cookies.map(({ value }) => value).filter((value) => value.length >= (/\d/.test(value) ? 8 : 16));

/** Also where a secret stands URL-encoded, decoded or in JSON. */
export function withoutSecrets(text: string, secrets: Iterable<string>): string {
  const forms = [...secrets].flatMap((secret) => [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    unescapeUrl(secret),
    JSON.stringify(secret).slice(1, -1),
  ]);
  return [...new Set(forms)]
    .sort((a, b) => b.length - a.length)
    .reduce((rest, form) => rest.replaceAll(form, HIDDEN), text);
}
