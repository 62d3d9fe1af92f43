// ox.fetch of a service's code.
import sniffEncoding from 'html-encoding-sniffer';
import { ExpectedError } from '../../core/errors.ts';
import { isJsonObject, type Json, type JsonObject, objectAt } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import type { CallContext } from '../../core/tool.ts';
import { type DownloadOptions, download, type Gate } from '../../system/web/download.ts';
import { fetchGate, type RouteOptions } from '../../system/web/route.ts';
import { hostOf, webUrl } from '../../system/web/url.ts';
import type { Credentials } from './credentials.ts';
import { HEADER_NAME } from './manifest.ts';
import type { Service } from './service.ts';

const OPTIONS = ['method', 'headers', 'query', 'json', 'form', 'body'];
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
/** They carry a credential, lead to another site, change the method, or would cut an echoed key into pieces. */
const OWN_HEADER =
  /^(cookie|authorization|host|(if-)?range|accept-(encoding|charset)|connection|content-length|transfer-encoding|upgrade|te|expect|proxy-.*|x-forwarded-.*|x-(http-)?method(-override)?)$/;

export interface RequestScope {
  service: Service;
  mayChange: boolean;
  credentials: Credentials;
  gate: Gate;
  signal: AbortSignal;
}

/** Passes the declared hosts, unless a rule of the user's is against one or its name leads to a private address. */
export function serviceGate(
  { name, manifest: { hosts } }: Service,
  route: RouteOptions,
  context: Pick<CallContext, 'further'>,
): Gate {
  const admitted = new Map<string, ReturnType<Gate>>();
  const admit: Gate = async (url, timed) => {
    const effects = [{ kind: 'connect', host: hostOf(url), isExpected: true } as const];
    await context.further({ subject: url.origin, effects, run: async () => {} });
    return fetchGate(url, true, route, context)(url, timed);
  };
  return async (url, timed) => {
    const { origin } = url;
    if (!hosts.includes(origin)) {
      throw new ExpectedError(
        `${name} may not reach ${origin}, so nothing was sent there: it declares ${hosts.length > 0 ? `only ${hosts.join(', ')}` : 'no host'}. Another host needs a revision of its hosts, which the user approves.`,
      );
    }
    if (!admitted.has(origin)) admitted.set(origin, admit(new URL(origin), timed));
    return admitted.get(origin);
  };
}

/** A list repeats its name, and null leaves it out. */
function fieldsOf(option: string, given: Json | undefined): [string, string][] {
  const fields = Object.entries(objectAt(given)).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value === null ? [] : [[name, value] as const])),
  );
  if (!isJsonObject(given ?? {}) || fields.some(([, value]) => typeof value === 'object'))
    throw new ExpectedError(`${option} is an object of texts, numbers or lists of them, such as {"page[size]": 5}.`);
  return fields.map(([name, value]) => [name, String(value)]);
}

function headersOf(given: Json | undefined): Record<string, string> {
  const headers = fieldsOf('headers', given).map(([name, value]) => [name.toLowerCase(), value] as const);
  for (const [name, value] of headers) {
    if (OWN_HEADER.test(name))
      throw new ExpectedError(
        `Code cannot set the header ${name}. Oxbow applies credentials, by auth in service.json.`,
      );
    if (!HEADER_NAME.test(name) || /[^\t -~]/.test(value))
      throw new ExpectedError(`The header ${oneLine(name, 60)} has characters that no header can.`);
  }
  return Object.fromEntries(headers);
}

function sendOf({ method: given, json, form, body }: JsonObject, mayChange: boolean): DownloadOptions['send'] {
  if (body !== undefined && typeof body !== 'string') throw new ExpectedError('body is a string. Use json or form.');
  const content =
    json !== undefined
      ? { body: JSON.stringify(json), type: 'application/json' }
      : form
        ? { body: String(new URLSearchParams(fieldsOf('form', form))), type: 'application/x-www-form-urlencoded' }
        : { body };
  const method = String(given ?? (content.body === undefined ? 'GET' : 'POST')).toUpperCase();
  if (!METHODS.includes(method)) throw new ExpectedError(`method is one of: ${METHODS.join(', ')}.`);
  const isRead = method === 'GET' || method === 'HEAD';
  if (isRead && content.body !== undefined) throw new ExpectedError(`A ${method} has no body. Use query.`);
  if (!isRead && !mayChange)
    throw new ExpectedError(`An action whose access is "read" cannot send a ${method}. Declare it as "write".`);
  return { method, ...content };
}

function decoded(bytes: Buffer, type = ''): string {
  const transportLayerEncodingLabel = /charset="?([\w-]+)/i.exec(type)?.[1];
  // Only a page may name its encoding within itself.
  const start = /html/i.test(type) ? bytes : bytes.subarray(0, 3);
  const encoding = sniffEncoding(start, { transportLayerEncodingLabel, defaultEncoding: 'UTF-8' });
  // Unless it streams, Node 20 and 22 take windows-1252 for Latin-1.
  return new TextDecoder(encoding).decode(bytes, { stream: true });
}

/** An option that is null counts as left out, and so do all of them: that is how `undefined` arrives. */
function optionsOf(given: Json | undefined): JsonObject {
  const entries = Object.entries(objectAt(given));
  const [stray] = entries.find(([key]) => !OPTIONS.includes(key)) ?? [];
  if (stray === undefined && isJsonObject(given ?? {}))
    return Object.fromEntries(entries.filter(([, value]) => value !== null));
  const fault = stray === undefined ? 'takes its options as an object' : `has no option "${oneLine(stray, 60)}"`;
  throw new ExpectedError(`ox.fetch ${fault}. It has: ${OPTIONS.join(', ')}.`);
}

export async function request([address, options]: Json[], scope: RequestScope): Promise<Json> {
  const { service, credentials, signal } = scope;
  const url = typeof address === 'string' ? webUrl(address, service.manifest.hosts[0]) : undefined;
  if (!url || url.username || url.password)
    throw new ExpectedError('ox.fetch needs a path, or an http or https URL with no user.');
  const given = optionsOf(options);
  for (const field of fieldsOf('query', given.query)) url.searchParams.append(...field);
  const own = headersOf(given.headers);
  const answer = await download(url, {
    accept: 'application/json, text/html;q=0.9, */*;q=0.8',
    send: sendOf(given, scope.mayChange),
    gate: scope.gate,
    signal,
    headersFor: async (to) => ({ ...own, ...(await credentials.apply(to)) }),
    onAnswer: (from, headers) => credentials.learn(from, headers),
  });
  const { status, headers, bytes } = answer;
  const shown = Object.entries(headers).filter(([name]) => !name.startsWith('set-cookie'));
  const clean = (text: unknown): Promise<string> => credentials.clean(String(text));
  return {
    status,
    ok: status >= 200 && status < 300,
    url: await clean(answer.url),
    headers: Object.fromEntries(await Promise.all(shown.map((pair) => Promise.all(pair.map(clean))))),
    body: await clean(decoded(bytes, headers['content-type'])),
  };
}
