// What well-known programs need beyond the sandbox. Any other asks with `# needs:`.
import fs from 'node:fs';
import path from 'node:path';
import type { Need } from '../../core/rule.ts';
import { credentials, sshNeeds } from './credentials.ts';
import { gitNeeds } from './git-calls.ts';
import { FETCHER, hostsOf, isLoopback } from './hosts.ts';
import type { Invocation } from './survey.ts';
import { firstOperandAt, isFlag, valueOfFlag } from './wrappers.ts';

/** A program's name and its first two operands, and the credentials in the home folder that it then uses. */
const ONLINE: [RegExp, string[]][] = [
  [
    /^(?:npm|pnpm|yarn|bun) (?:install|i|ci|add|update|up|upgrade|dedupe|publish|view|info|show|search|audit|outdated|dlx|create)\b|^npm init \S|^yarn $/,
    ['.npmrc', '.yarnrc.yml'],
  ],
  [/^(?:pip[\d.]*|uv pip) (?:install|download|wheel|index|sync|compile)\b/, ['.netrc']],
  [/^(?:uv|poetry|pipenv|pdm) (?:sync|add|lock|install|update)\b|^uvx \S|^pipx run\b/, ['.netrc']],
  [/^twine upload\b/, ['.pypirc']],
  [/^cargo (?:fetch|add|update|search|info|vendor|generate-lockfile)\b/, []],
  [/^cargo (?:publish|yank|owner)\b/, ['.cargo/credentials.toml', '.cargo/credentials']],
  [/^go (?:get\b|mod (?:download|tidy|vendor)\b|run \S+@)/, ['.netrc']],
  [/^(?:bundle|composer) (?:install|update|add|require)\b|^dotnet (?:restore|add)\b|^deno (?:install|add|cache)\b/, []],
  [/^(?:mix deps\.get|(?:dart|flutter) pub (?:get|add|upgrade)|terraform init)\b/, []],
  [/^gh \S/, ['.config/gh']],
  [/^glab \S/, ['.config/glab-cli']],
  [/^aws \S/, ['.aws']],
  [/^(?:gcloud|gsutil|bq) \S/, ['.config/gcloud']],
  [/^az \S/, ['.azure']],
  [/^kubectl (?!kustomize)\S|^helm (?:install|upgrade|uninstall|list|status|rollback)\b/, ['.kube']],
];
/** They change the machine itself, or talk to a service that can. */
const UNCONFINABLE =
  /^(?:sudo|doas|su) |^(?:docker|docker-compose|podman|systemctl|launchctl) \S|^(?:apt|apt-get|dnf|yum|apk|brew|snap|conda|mamba|micromamba|gem|pipx|rustup|cargo|uv tool) (?:install|uninstall|remove|upgrade)\b|^(?:apt|apt-get|brew|rustup) update\b|^go install \S+@/;
const OFFLINE = /^--(?:offline|no-index|no-install|no|help|version)$/;
/** Flags that may stand before the action, with a value. */
const VALUED = '-C -w -F --prefix --cwd --dir --filter --workspace --directory --project --manifest-path';

interface Database {
  port: number;
  portFlag: string;
  variable?: string;
  logins: string[];
  /** Where it connects when no host is named. */
  sockets?(port: number): string[];
}

const DATABASES: [RegExp, Database][] = [
  [
    /^(?:psql|pg_dump|pg_restore|pg_isready|createdb|dropdb)$/,
    {
      port: 5432,
      portFlag: '-p',
      variable: 'PG',
      logins: ['.pgpass'],
      sockets: (port) => ['/var/run/postgresql', '/tmp'].map((folder) => `${folder}/.s.PGSQL.${port}`),
    },
  ],
  [
    /^(?:mysql|mariadb|mysqldump|mysqladmin)$/,
    {
      port: 3306,
      portFlag: '-P',
      logins: ['.my.cnf'],
      sockets: () => ['/var/run/mysqld/mysqld.sock', '/tmp/mysql.sock'],
    },
  ],
  [/^(?:redis|valkey)-cli$/, { port: 6379, portFlag: '-p', logins: [] }],
  [/^mongo(?:sh|dump|restore)?$/, { port: 27_017, portFlag: '--port', logins: [] }],
];

function databaseNeeds(invocation: Invocation, { port: usual, portFlag, variable, logins, sockets }: Database): Need[] {
  const { args, environment } = invocation;
  const set = (name: string): string | undefined =>
    variable &&
    (environment.find((each) => each.startsWith(`${variable}${name}=`))?.split('=')[1] ?? process.env[variable + name]);
  const [url] = hostsOf(invocation);
  const host = url ?? valueOfFlag(args, '-h', '--host') ?? set('HOST');
  const port = Number(/:(\d+)$/.exec(url ?? '')?.[1] ?? valueOfFlag(args, portFlag, '--port') ?? set('PORT') ?? usual);
  const isLocal =
    (!host || isLoopback(host) || host.startsWith('/')) && Number.isInteger(port) && port > 0 && port < 65_536;
  return [isLocal ? `port ${port}` : 'network', ...credentials(...logins, ...(host ? [] : (sockets?.(port) ?? [])))];
}

function isInstalled(program: string, folder: string): boolean {
  const modules = path.join(folder, 'node_modules');
  if ([`.bin/${program}`, program].some((name) => fs.existsSync(path.join(modules, name)))) return true;
  return path.dirname(folder) !== folder && isInstalled(program, path.dirname(folder));
}

/** `isOurs` tells a folder of the user's from one in the sandbox's own temp folder. */
export async function programNeeds(invocation: Invocation, isOurs: (folder: string) => boolean): Promise<Need[]> {
  const { name, args, folder } = invocation;
  if (name === 'git') return gitNeeds(invocation, isOurs);
  const operands = args.slice(firstOperandAt(args, VALUED)).filter((word) => !isFlag(word) && !word.startsWith('+'));
  const form = `${name} ${operands.slice(0, 2).join(' ')}`;
  if (UNCONFINABLE.test(form) && !(name === 'cargo' && args.includes('--list'))) return ['no sandbox'];
  const isPackageRunner = /^(?:npx|bunx)$/.test(name);
  const own = isPackageRunner ? args.slice(0, firstOperandAt(args, '-p --package')) : args;
  if (own.some((word) => OFFLINE.test(word)) || args.join() === '-v') return [];
  if (isPackageRunner) {
    const program = args[own.length];
    return !program || isInstalled(program, folder) ? [] : ['network', ...credentials('.npmrc')];
  }
  if (FETCHER.test(name)) {
    const hosts = hostsOf(invocation);
    return hosts.length > 0 && hosts.every(isLoopback) ? [] : ['network'];
  }
  if (/^(?:ssh|scp|sftp)$/.test(name) || (name === 'rsync' && operands.some((word) => /^[^/]+:/.test(word)))) {
    return operands.length > 0 ? ['network', ...sshNeeds()] : [];
  }
  const database = DATABASES.find(([programs]) => programs.test(name))?.[1];
  if (database) return databaseNeeds(invocation, database);
  const logins = ONLINE.find(([forms]) => forms.test(form))?.[1];
  if (!logins) return [];
  const isGlobal =
    /^(?:npm|pnpm|bun|pip[\d.]*)$/.test(name) && args.some((word) => /^(?:-g|--global|--user)$/.test(word));
  return isGlobal ? ['no sandbox'] : ['network', ...credentials(...logins)];
}
