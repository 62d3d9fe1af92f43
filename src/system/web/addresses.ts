import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { attempt } from '../../core/errors.ts';

export interface Address {
  ip: string;
  /** Such as "loopback" or "private". A public address has none. */
  range?: string;
}

const RANGE_NAMES: Record<string, string> = {
  loopback: 'loopback',
  unspecified: 'loopback',
  linkLocal: 'link-local',
  private: 'private',
  uniqueLocal: 'private',
  carrierGradeNat: 'private',
};
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

const ownAddresses = (): string[] =>
  Object.values(attempt(networkInterfaces) ?? {}).flatMap((all = []) => all.map(({ address }) => address));

/** An IPv4 address within an IPv6 one is judged as itself. A public address in `own` is this machine's. */
export function classify(text: string, own = ownAddresses()): Address {
  const address = ipaddr.process(text);
  const ip = address.toString();
  const isV6 = address.kind() === 'ipv6';
  const judged = isV6 && address.match(NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
  const range = judged.range();
  const isPublic = range === 'unicast' && (judged.kind() === 'ipv4' || judged.match(GLOBAL_IPV6));
  if (!isPublic) return { ip, range: RANGE_NAMES[range] ?? 'reserved' };
  return own.includes(ip) ? { ip, range: 'local' } : { ip };
}

/** The addresses that a URL's host name gives away by itself. */
export function evidentAddresses(hostname: string): Address[] | undefined {
  if (/(^|\.)localhost\.?$/.test(hostname)) return ['127.0.0.1', '::1'].map((ip) => ({ ip, range: 'loopback' }));
  const literal = hostname.replace(/^\[|\]$/g, '');
  return isIP(literal) ? [classify(literal)] : undefined;
}

export async function resolveName(hostname: string): Promise<Address[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => classify(address));
}

/** As it stands in a URL. */
export const nameOf = ({ ip }: Address): string => (ip.includes(':') ? `[${ip}]` : ip);
