import http from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import type { Route } from './http-route.ts';

/** A route that looks no name up and shares no connection, so that it can end only at one of `addresses`. */
export function pinnedRoute(url: URL, addresses: string[]): Route {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, found) => process.nextTick(found, null, all);
  const options = { lookup, autoSelectFamily: true };
  return { agent: url.protocol === 'https:' ? new https.Agent(options) : new http.Agent(options) };
}
