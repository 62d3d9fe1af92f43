export const MAX_URL_CHARS = 4000;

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
