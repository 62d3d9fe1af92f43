// Branches, remotes and commits.
import { ExpectedError } from '../../core/errors.ts';
import type { Git } from '../../system/git/run.ts';
import { type GitStatus, readStatus } from '../../system/git/status.ts';
import type { FlowHost } from './host.ts';

export interface Branch {
  /** With its remote's name before it, if it `isRemote`. */
  name: string;
  isRemote: boolean;
  at: Date;
  subject: string;
  upstream?: { remote: string; branch: string };
  pushRemote?: string;
}

const FIELDS = [
  'refname',
  'symref',
  'committerdate:unix',
  'upstream:remotename',
  'upstream:remoteref',
  'push:remotename',
  'subject',
];
const USUAL_BASES = ['origin/HEAD', 'main', 'master', 'origin/main', 'origin/master'];

export async function linesOf(git: Git, args: string[], okCodes?: number[]): Promise<string[]> {
  return (await git.read(args, { okCodes })).text.split('\n').filter(Boolean);
}

/** Newest first. */
export async function branches(git: Git, patterns = ['refs/heads', 'refs/remotes']): Promise<Branch[]> {
  const format = `--format=${FIELDS.map((field) => `%(${field})`).join('%00')}`;
  return (await linesOf(git, ['for-each-ref', '--sort=-committerdate', format, ...patterns])).flatMap((line) => {
    const [ref = '', target, seconds, remote, remoteRef = '', pushRemote, subject = ''] = line.split('\0');
    if (target) return [];
    return {
      name: ref.replace(/^refs\/\w+\//, ''),
      isRemote: ref.startsWith('refs/remotes/'),
      at: new Date(Number(seconds) * 1000),
      subject,
      upstream: remote ? { remote, branch: remoteRef.replace('refs/heads/', '') } : undefined,
      pushRemote: pushRemote || undefined,
    };
  });
}

/** Undefined when `name` stands for no commit. */
export async function commitOf(git: Git, name: string): Promise<string | undefined> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`];
  const [id = ''] = await linesOf(git, args, [1, 128]);
  return /^\w+$/.test(id) ? id : undefined;
}

export async function mergeBase(git: Git, one: string, other: string): Promise<string> {
  const [id] = await linesOf(git, ['merge-base', one, other], [1]);
  if (!id)
    throw new ExpectedError('The two branches share no history here. In a shallow clone, `git fetch --unshallow`.');
  return id;
}

/** The branch that others are merged into, as far as this clone shows it. */
export async function mainBranch(git: Git): Promise<{ name: string; id: string } | undefined> {
  for (const usual of USUAL_BASES) {
    const id = await commitOf(git, usual);
    if (id) return { id, name: (await linesOf(git, ['rev-parse', '--abbrev-ref', usual]))[0] ?? usual };
  }
  return undefined;
}

export async function remotes(git: Git): Promise<string[]> {
  const names = await linesOf(git, ['remote']);
  if (names.length === 0) throw new ExpectedError('This repository has no remote. Add one: git remote add origin URL');
  return names;
}

export const conflictsIn = ({ entries }: GitStatus): string[] =>
  entries.filter(({ kind }) => kind === 'conflict').map(({ path }) => path);

export function refuseUnfinished({ operation }: GitStatus): void {
  if (operation) {
    throw new ExpectedError(`A ${operation} is under way. End it first: git ${operation} --continue, or --abort.`);
  }
}

/** The branch that is checked out, which must have a commit. */
export async function ownBranch({ git, signal }: FlowHost): Promise<{ branch: Branch; status: GitStatus }> {
  const status = await readStatus(git, { untracked: 'no', signal });
  refuseUnfinished(status);
  if (!status.branch) throw new ExpectedError('No branch is checked out. /branch NAME makes one here.');
  const [branch] = status.commit ? await branches(git, [`refs/heads/${status.branch}`]) : [];
  if (!branch) throw new ExpectedError(`${status.branch} has no commit yet. /commit makes one.`);
  return { branch, status };
}
