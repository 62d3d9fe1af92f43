// From a target, as the user names it, to the machine and the way in.
import os from 'node:os';
import { attempt, UsageError } from '../../core/errors.ts';
import { parseSshTarget, SSH_TARGET_FORM } from '../../core/ssh-target.ts';
import { expandHome } from '../paths.ts';
import { hostOptions } from './config-file.ts';

export interface SshHost {
  /** As the user named it. */
  target: string;
  hostname: string;
  port: number;
  user: string;
  /** Its name in known_hosts and among the pinned keys. */
  keyName: string;
  knownHostsFiles: string[];
  /** What happens to a host key that is not known yet. */
  newKeys: 'ask' | 'accept' | 'refuse';
  identityFiles: string[];
  /** Of the agent's keys, only those of `identityFiles` are offered. */
  identitiesOnly: boolean;
  agent?: string;
  /** The machine through which this one is reached. */
  jump?: SshHost;
}

const DEFAULT_PORT = 22;
const MAX_JUMPS = 8;
const DEFAULT_IDENTITIES = ['~/.ssh/id_ed25519', '~/.ssh/id_ecdsa', '~/.ssh/id_rsa'];
const DEFAULT_KNOWN_HOSTS = ['~/.ssh/known_hosts', '~/.ssh/known_hosts2'];
const SYSTEM_KNOWN_HOSTS = '/etc/ssh/ssh_known_hosts';
const WINDOWS_AGENT = '\\\\.\\pipe\\openssh-ssh-agent';

const localUser = (): string => attempt(() => os.userInfo().username) ?? process.env.USER ?? '';

export const accountOf = ({ user, hostname, port }: SshHost): string => `${user}@${hostname}:${port}`;

function newKeysOf(strictness = 'ask'): SshHost['newKeys'] {
  if (/^(yes|true)$/i.test(strictness)) return 'refuse';
  return /^(accept-new|no|off|false)$/i.test(strictness) ? 'accept' : 'ask';
}

function agentOf(setting: string, expand: (file: string) => string): string | undefined {
  const variable = setting === 'SSH_AUTH_SOCK' ? setting : /^\$(\w+)$/.exec(setting)?.[1];
  if (variable) return process.env[variable] || (process.platform === 'win32' ? WINDOWS_AGENT : undefined);
  return setting === 'none' ? undefined : expand(setting);
}

/** `via` is the rest of a `ProxyJump` list, which wins over the host's own. */
export function resolveHost(target: string, via: string[] = [], depth = 0): SshHost {
  const typed = parseSshTarget(target);
  if (!typed) throw new UsageError(`"${target}" is no SSH target. Give ${SSH_TARGET_FORM}.`);
  if (depth > MAX_JUMPS) throw new UsageError(`The ProxyJump of ${target} in ~/.ssh/config leads back to itself.`);
  const options = hostOptions(typed.host, typed.user);
  const all = (keyword: string): string[] | undefined => (options[keyword] ? [options[keyword]].flat() : undefined);
  const one = (keyword: string): string | undefined => all(keyword)?.[0];

  const hostname = (one('hostname') ?? '%h').replaceAll('%h', typed.host).toLowerCase();
  const port = typed.port ?? Number(one('port') ?? DEFAULT_PORT);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new UsageError(`The Port of ${target} in ~/.ssh/config must be a number from 1 to 65535.`);
  }
  const user = one('user') ?? localUser();
  const tokens: Record<string, string> = { d: os.homedir(), h: hostname, n: typed.host, p: `${port}`, r: user };
  const expand = (file: string): string =>
    expandHome(file)
      .replace(/%(.)/g, (token, letter) => ({ ...tokens, u: localUser(), '%': '%' })[letter as 'u'] ?? token)
      .replace(/\$\{(\w+)\}/g, (_, name) => process.env[name] ?? '');

  // As in OpenSSH, whichever of the two comes first holds.
  const proxy = Object.keys(options).find((keyword) => keyword === 'proxyjump' || keyword === 'proxycommand');
  const isProxied = proxy !== undefined && one(proxy)?.toLowerCase() !== 'none';
  if (isProxied && proxy === 'proxycommand' && via.length === 0) {
    throw new UsageError(`~/.ssh/config gives ${target} a ProxyCommand, which Oxbow does not run. Use ProxyJump.`);
  }
  const jumps = via.length > 0 || !isProxied ? via : (one('proxyjump') ?? '').split(',');
  const lastJump = jumps.at(-1)?.trim();

  const knownHostsFiles = [
    ...(all('userknownhostsfile') ?? DEFAULT_KNOWN_HOSTS),
    ...(all('globalknownhostsfile') ?? [SYSTEM_KNOWN_HOSTS]),
  ];
  return {
    target,
    hostname,
    port,
    user,
    keyName: one('hostkeyalias')?.toLowerCase() ?? (port === DEFAULT_PORT ? hostname : `[${hostname}]:${port}`),
    knownHostsFiles: knownHostsFiles.filter((file) => file !== 'none').map(expand),
    newKeys: newKeysOf(one('stricthostkeychecking')),
    identityFiles: (all('identityfile') ?? DEFAULT_IDENTITIES).filter((file) => file !== 'none').map(expand),
    identitiesOnly: /^(yes|true)$/i.test(one('identitiesonly') ?? ''),
    agent: agentOf(one('identityagent') ?? 'SSH_AUTH_SOCK', expand),
    jump: lastJump ? resolveHost(lastJump, jumps.slice(0, -1), depth + 1) : undefined,
  };
}
