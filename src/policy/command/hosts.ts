// The hosts that a command names.
import { readArguments } from './arguments.ts';
import { type Guess, UNKNOWN } from './guesses.ts';
import type { KnownCommand } from './known-commands.ts';
import type { Invocation } from './survey.ts';
import { isFlag } from './wrappers.ts';

export const FETCHER = /^(?:curl|wget|https?|xh|nc|ncat|telnet|ping|dig|nslookup)$/;

const LOOPBACK = /^(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1\]?)(?::\d*)?$/i;
const URL_HOST = /^(?:[^=/]*=)?([a-z][\w+.-]*):\/\/(?:[^/?#\s]*@)?(\[[\da-f:]+\]|[\w.\x01-]+)(:\d+)?/i;
const LOGIN_HOST = /^[\w.-]+@([\w-]+\.[\w.-]+)(?::|$)/;
const BARE_HOST = /^((?:[\w-]+\.)+[\w-]+|localhost|\[::1\])(:\d+)?(?:$|[/:?])/;
const VALUED = /^(?:-\w*[oOdDHFTuAebcXw]|--(?:output|data|header|json|form|user|cookie|upload|write-out)[\w-]*)$/;
/** The flags of curl that cannot send it to another host, redirects aside. */
const PLAIN_CURL: KnownCommand = {
  only: `-sSfLIivgOG -o= -H= -X= -d= -m= -w= -A= --silent --show-error --fail --location --head --include --compressed
    --output= --header= --request= --data= --json= --max-time= --retry=`,
  rest: /^https?:\/\/[\w.-]+(?::\d+)?(?:$|[/?])/,
};

export const isLoopback = (host: string): boolean => LOOPBACK.test(host);

/** Each as `name` or `name:port`. */
export function hostsOf({ name, args }: Invocation): Guess[] {
  if (/^(?:echo|printf|grep|rg|sed)$/.test(name)) return [];
  const takesBare = FETCHER.test(name) || /^(?:ssh|sftp)$/.test(name);
  return args.flatMap((word, at) => {
    const before = args[at - 1] ?? '';
    const isValue = VALUED.test(before) && !(name === 'curl' && before.endsWith('O'));
    if (name === 'curl' && isValue) return [];
    const [, scheme, host, port] = URL_HOST.exec(word.slice(0, 500)) ?? [];
    if (host) return host + (port ?? (scheme === 'http' ? ':80' : ''));
    const login = LOGIN_HOST.exec(word)?.[1];
    if (login && /^(?:git|ssh|scp|sftp|rsync)$/.test(name)) return `${login}:22`;
    if (!takesBare || isFlag(word) || isValue) return [];
    if (word.startsWith(UNKNOWN)) return UNKNOWN;
    const [, bare, barePort = ''] = BARE_HOST.exec(word) ?? [];
    return bare && !/^\d+\.\d+$/.test(bare) ? bare + barePort : [];
  });
}

/** Whether it connects to the hosts that it names and to no other. */
export function isPlainFetch({ name, args, environment }: Invocation): boolean {
  if (name !== 'curl' || environment.length > 0 || args.some((word) => word.includes(UNKNOWN))) return false;
  return (
    readArguments(
      PLAIN_CURL,
      args.map((text) => ({ text })),
    ) !== undefined
  );
}
