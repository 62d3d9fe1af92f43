// What a git command needs beyond the sandbox, and what it would throw away.
import path from 'node:path';
import type { Need } from '../../core/rule.ts';
import { credentials, sshNeeds } from './credentials.ts';
import { type Guess, shown } from './guesses.ts';
import type { GitHazards } from './read-only.ts';
import type { Invocation } from './survey.ts';
import { firstOperandAt, isFlag } from './wrappers.ts';

export interface GitCall {
  action: string;
  args: Guess[];
  folder: string;
}

const WRITES =
  /^(?:add|am|checkout|cherry-pick|commit|fetch|gc|merge|mv|prune|pull|push|rebase|repack|reset|restore|revert|rm|stage|switch|update-index|update-ref|commit-tree|write-tree|filter-branch)$/;
/** With these first operands, or these flags, an action only reads. '' stands for no operand. */
const READING_FORMS: Record<string, RegExp> = {
  stash: /^(?:list|show)$/,
  branch: /^(?:|-l|--(?:list|contains|merged|no-merged|points-at|sort|format))$/,
  tag: /^(?:|-[lv]|--(?:list|contains|merged|points-at|sort|format))$/,
  notes: /^(?:|list|show)$/,
  bisect: /^(?:log|view)$/,
  worktree: /^list$/,
  submodule: /^(?:|status|summary|foreach)$/,
  remote: /^(?:|show|get-url)$/,
};
const CONNECTS =
  /^(?:(?:fetch|pull|push|clone|ls-remote) |remote (?:update|show|prune)$|submodule (?:update|add)$|lfs (?:pull|push|fetch)$)/;
/** The sandbox never lets a repository's configuration be made or changed. */
const CONFIGURES = /^(?:init |remote (?:add|remove|rm|rename|set-url)$|submodule (?:add|init)$)/;
const SSH_URL = /(?:^|\s)(?:ssh:\/\/|[\w.-]+@[\w.-]+:)/;

const runGit = async (folder: string, args: string[]): Promise<string | undefined> =>
  (await import('./git-helpers.ts')).git(folder, args);

export function gitCall({ args, folder }: Invocation): GitCall {
  const at = firstOperandAt(args, '-C -c --git-dir --work-tree --namespace');
  const moves = args.slice(0, at).filter((_, index) => args[index - 1] === '-C');
  return { action: args[at] ?? '', args: args.slice(at + 1), folder: path.resolve(folder, ...moves.map(shown)) };
}

function writesRepository({ action, args }: GitCall): boolean {
  if (action === 'apply') return args.some((word) => /^(?:--index|--cached|--3way|-3)$/.test(word));
  if (action === 'reflog') return /^(?:expire|delete)$/.test(args[0] ?? '');
  const reading = Object.hasOwn(READING_FORMS, action) ? READING_FORMS[action] : undefined;
  if (!reading) return WRITES.test(action) && !args.includes('--dry-run') && !args.includes('--help');
  const first = action === 'stash' ? args[0] : args.find((word) => !isFlag(word));
  return ![first ?? '', ...args.filter(isFlag)].some((word) => reading.test(word.split('=')[0] ?? ''));
}

async function remoteNeeds({ action, args, folder }: GitCall): Promise<Need[]> {
  const named = args.find((word) => /:\/\//.test(word) || SSH_URL.test(word));
  if (!named && action === 'clone') return [];
  const remotes = named ? [named] : ((await runGit(folder, ['remote', '-v'])) ?? '').trim().split('\n');
  const chosen = remotes.filter((line) => args.includes(line.split('\t')[0] ?? ''));
  const urls = (chosen.length > 0 ? chosen : remotes).join('\n');
  // Most of what is cloned over HTTPS is public.
  const logsIn = /https?:\/\//.test(urls) && action !== 'clone';
  const tokens = logsIn
    ? credentials(
        '.git-credentials',
        '.config/git/credentials',
        '.netrc',
        ...(urls.includes('github') ? ['.config/gh'] : []),
      )
    : [];
  return ['network', ...(SSH_URL.test(urls) ? sshNeeds() : []), ...tokens];
}

/** `isOurs` tells a repository of the user's from one in the sandbox's own temp folder. */
export async function gitNeeds(invocation: Invocation, isOurs: (folder: string) => boolean): Promise<Need[]> {
  const call = gitCall(invocation);
  const operands = call.args.filter((word) => !isFlag(word));
  const form = `${call.action} ${operands[0] ?? ''}`;
  const remote = CONNECTS.test(form) ? await remoteNeeds(call) : [];
  if (!isOurs(call.action === 'init' ? path.resolve(call.folder, shown(operands.at(-1) ?? '')) : call.folder))
    return remote;
  const reads = call.args.some((word) => /^(?:get|list|-l|--list|--get.*)$/.test(word));
  const sets =
    call.action === 'config' && !reads && (operands.length > 1 || call.args.some((word) => word.startsWith('--unset')));
  if (sets || CONFIGURES.test(form)) return ['no sandbox'];
  return writesRepository(call) ? [...remote, 'git'] : remote;
}

function discards({ action, args }: GitCall, namesFile: boolean): boolean {
  const has = (form: RegExp): boolean => args.some((word) => form.test(word));
  if (action === 'reset') return has(/^--hard$/);
  if (action === 'restore') return !has(/^(?:--staged|-S)$/) || has(/^(?:--worktree|-W)$/);
  if (action === 'clean') return !has(/^(?:-[a-z]*n|--dry-run)/i);
  if (action === 'switch') return has(/^(?:-f|--force|--discard-changes)$/);
  return action === 'checkout' && (namesFile || has(/^(?:--|-f|--force)$|[\0\x01*]/));
}

/** The paths to which a `restore` or `checkout` keeps. Empty when they cannot be told. */
function pathsRestored({ action, args }: GitCall): string[] {
  if (action !== 'restore' && action !== 'checkout') return [];
  const paths = args.includes('--') ? args.slice(args.indexOf('--') + 1) : action === 'restore' ? args : [];
  return paths.every((word) => /^[\w.][^\0\x01]*$/.test(word)) ? paths : [];
}

const HISTORY_LOSSES: [action: string, form: RegExp, warning: string][] = [
  ['stash', /^(?:drop|clear)$/, 'It deletes stashed work'],
  ['branch', /^(?:-[a-z]*D|-df|-fd)/, 'It can delete unmerged commits'],
  [
    'push',
    /^(?:-[a-z]*[fd]|--(?:force|delete|mirror|prune)|[+:].)/,
    'It can overwrite or delete commits on the remote',
  ],
  ['reflog', /^(?:expire|delete)$/, 'It deletes the record of earlier commits'],
];

/** A warning on deleting what only git holds, which no checkpoint covers. */
export function historyLoss(invocation: Invocation): string | undefined {
  const { action, args } = gitCall(invocation);
  const loss = HISTORY_LOSSES.find(([name, form]) => name === action && args.some((word) => form.test(word)));
  return loss && `${loss[2]}, which undo could not bring back.`;
}

export interface Discard {
  /** It would throw away work that no commit holds. */
  isDirty: boolean;
  /** What `git clean` may delete. */
  removed: string[];
}

/** `namesFile` is whether one of its arguments is a file or folder. */
export async function gitDiscard(
  invocation: Invocation,
  namesFile: boolean,
  hazards: GitHazards,
): Promise<Discard | undefined> {
  const call = gitCall(invocation);
  const { action, args, folder } = call;
  if (!discards(call, namesFile)) return undefined;
  // Asking git would run the repository's helpers outside any sandbox.
  if (await hazards(folder)) return { isDirty: true, removed: [] };
  const status = async (untracked: string, paths: string[]): Promise<string> =>
    (await runGit(folder, ['--no-optional-locks', 'status', '--porcelain', `-u${untracked}`, '--', ...paths])) ?? '';
  if (action !== 'clean') return { isDirty: Boolean(await status('no', pathsRestored(call))), removed: [] };
  const takesIgnored = args.some((word) => /^-[a-z]*x/i.test(word));
  const paths = args
    .filter((word, at) => !isFlag(word) && !/^(?:-\w*e|--exclude)$/.test(args[at - 1] ?? ''))
    .map(shown);
  const scope = paths.some((each) => each.includes('…')) ? [] : paths;
  const listing = await runGit(folder, [
    'ls-files',
    '-z',
    '--others',
    '--directory',
    ...(takesIgnored ? [] : ['--exclude-standard']),
    '--',
    ...scope,
  ]);
  const removed = (listing ?? '')
    .split('\0')
    .filter(Boolean)
    .map((name) => path.resolve(folder, name));
  return { isDirty: /^\?\?/m.test(await status('normal', scope)), removed };
}
