import { ExpectedError, messageOf, UsageError } from '../../core/errors.ts';
import { plural, someOf } from '../../core/text.ts';
import { readChanges } from './changes.ts';
import { Draft, type DraftSubject } from './draft.ts';
import { bringFeedback } from './feedback.ts';
import { gh, parseAnswer } from './gh.ts';
import type { Flow, FlowHost } from './host.ts';
import { pushBranch, pushRemote } from './push.ts';
import { type Branch, commitOf, linesOf, mergeBase, ownBranch, remotes } from './refs.ts';
import { overNetwork } from './running.ts';

interface Hub {
  nameWithOwner: string;
  defaultBranchRef: { name: string } | null;
}

const MAX_COMMITS = 50;
const TEMPLATE = /^(\.github\/|docs\/)?pull_request_template\.md$/i;

/** `OWNER/NAME`, where the remote's URL ends so. */
async function repositoryOf({ git }: FlowHost, remote: string): Promise<string | undefined> {
  const [url = ''] = await linesOf(git, ['config', `remote.${remote}.url`], [1]);
  return /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/]+:)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url)?.[1]?.toLowerCase();
}

async function remoteOf(host: FlowHost, { nameWithOwner }: Hub): Promise<string | undefined> {
  for (const remote of await remotes(host.git)) {
    if ((await repositoryOf(host, remote)) === nameWithOwner.toLowerCase()) return remote;
  }
  return undefined;
}

async function templateOf({ git }: FlowHost): Promise<string | undefined> {
  const names = await linesOf(git, ['ls-tree', '--name-only', 'HEAD', '.', '.github/', 'docs/']);
  const name = names.find((candidate) => TEMPLATE.test(candidate));
  return name && `The project's template:\n${(await git.read(['cat-file', 'blob', `HEAD:${name}`])).text}`;
}

/** What the branch adds to `base`, as `remote` has that now. */
async function readProposal(
  host: FlowHost,
  { name }: Branch,
  remote: string,
  base: string,
): Promise<{ subject: DraftSubject; commits: number; secrets: string[] }> {
  const { git } = host;
  await overNetwork(host, `Fetching ${base}`, ['fetch', '--progress', '--', remote, `refs/heads/${base}`]);
  const [head = '', tip = ''] = await Promise.all([commitOf(git, 'HEAD'), commitOf(git, 'FETCH_HEAD')]);
  const [count] = await linesOf(git, ['rev-list', '--count', `${tip}..${head}`]);
  if (count === '0') throw new ExpectedError(`${name} has no commit that ${base} lacks. /commit makes one.`);
  const [{ files, secrets }, log, template = ''] = await Promise.all([
    readChanges(host, [await mergeBase(git, tip, head), head]),
    git.read(['log', `-${MAX_COMMITS}`, '--reverse', '--no-merges', '--format=- %s%n%w(0,2,2)%b', `${tip}..${head}`]),
    templateOf(host),
  ]);
  const background = [`The commits of ${name}:\n${log.text.trim()}`, template];
  const version = `${head} ${base}`;
  const subject = {
    job: 'pull-request',
    noun: 'title and description',
    fileName: 'pull-request.md',
    version,
    files,
    background,
  } as const;
  return { subject, commits: Number(count), secrets };
}

async function openNumber(host: FlowHost, name: string, owner: string): Promise<number | undefined> {
  const args = ['pr', 'list', `--head=${name}`, '--state=open', '--json=number,headRepositoryOwner'];
  const open = parseAnswer<{ number: number; headRepositoryOwner?: { login?: string } }[]>(await gh(host, args));
  return open.find(({ headRepositoryOwner }) => headRepositoryOwner?.login?.toLowerCase() === owner)?.number;
}

async function open(host: FlowHost, givenBase: string): Promise<string | undefined> {
  const { branch, status } = await ownBranch(host);
  const remote = await pushRemote(host, branch);
  if (!remote) return undefined;
  host.progress({ label: 'Asking GitHub' });
  const hub = parseAnswer<Hub>(await gh(host, ['repo', 'view', '--json=nameWithOwner,defaultBranchRef']));
  const baseRemote = (await remoteOf(host, hub)) ?? remote;
  const base = givenBase || hub.defaultBranchRef?.name;
  if (!base) throw new ExpectedError(`${hub.nameWithOwner} has no branch to merge into yet. /push makes one.`);
  if (base === branch.name && baseRemote === remote) {
    throw new ExpectedError(`You are on ${base} itself. /branch NAME makes a branch for the pull request.`);
  }
  const fork = baseRemote === remote ? undefined : await repositoryOf(host, remote);
  const [owner = ''] = (fork ?? hub.nameWithOwner.toLowerCase()).split('/');
  const existing = await openNumber(host, branch.name, owner);
  if (existing) {
    host.notify('info', `${branch.name} has a pull request already. /push adds your new commits to it.`);
    return bringFeedback(host, String(existing));
  }

  const { subject, commits, secrets } = await readProposal(host, branch, baseRemote, base);
  const draft = new Draft(host, subject);
  await draft.start();
  const warnings = [
    secrets.length > 0 && `It publishes what may be secret: ${someOf(secrets)}.`,
    status.entries.length > 0 && `Your uncommitted changes to ${plural(status.entries.length, 'file')} are not in it.`,
  ];
  const question = {
    title: `Open a pull request from ${branch.name} into ${hub.nameWithOwner} ${base}, with ${plural(commits, 'commit')}?`,
    warning: warnings.filter(Boolean).join(' ') || undefined,
  };
  const answer = await draft.confirm(question, [
    { id: 'ready', key: 'y', label: `Push to ${remote} and open it` },
    { id: 'draft', key: 'd', label: 'The same, as a draft' },
  ]);
  if (!answer) return undefined;
  draft.keep();
  const [title = '', ...body] = draft.text.split('\n');
  const head = fork ? `${owner}:${branch.name}` : branch.name;
  const args = ['pr', 'create', `--base=${base}`, `--head=${head}`, `--title=${title}`, '--body-file=-'];
  try {
    host.notify('info', await pushBranch(host, branch, remote));
    host.progress({ label: 'Opening the pull request' });
    const url = await gh(host, answer.choice === 'draft' ? [...args, '--draft'] : args, body.join('\n').trim());
    draft.discard();
    host.tell(`The user opened the pull request ${url.trim()}`);
    return `Opened ${url.trim()}`;
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    throw new ExpectedError(`${messageOf(error)}\nYour text is kept for the next /pr.`);
  }
}

export const pr: Flow = (host, argument) => {
  const named =
    /^#?(\d+)$/.exec(argument)?.[1] ?? /^https?:\/\/[^/\s]+\/[^/\s]+\/[^/\s]+\/pull\/\d+/.exec(argument)?.[0];
  if (named) return bringFeedback(host, named);
  if (/^[-+]|[\s:*]/.test(argument))
    throw new UsageError('Use /pr or /pr BASE-BRANCH to open a pull request, and /pr NUMBER to read one.');
  return open(host, argument);
};
