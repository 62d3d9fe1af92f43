import path from 'node:path';
import { ExpectedError } from '../../core/errors.ts';
import type { Choice } from '../../core/question.ts';
import { keepEnds, oneLine, plural, someOf } from '../../core/text.ts';
import { readTextIfExists } from '../../system/files/private-file.ts';
import { GitError } from '../../system/git/run.ts';
import { type GitStatus, readStatus, type StatusEntry } from '../../system/git/status.ts';
import { readChanges } from './changes.ts';
import { Draft } from './draft.ts';
import type { Flow, FlowHost } from './host.ts';
import { conflictsIn, linesOf } from './refs.ts';
import { lastLine, printedBy } from './running.ts';

const RECENT_SUBJECTS = 8;
const LISTED_FILES = 12;
const MAX_OUTPUT_CHARS = 8000;

const pathsOf = (entries: StatusEntry[]): string[] => entries.map((entry) => entry.path);
const stagedOf = ({ entries }: GitStatus): StatusEntry[] => entries.filter(({ staged }) => staged);

/** False when the user backs out. Secrets and other repositories are left for the user to stage. */
async function offerToStage(host: FlowHost, { entries }: GitStatus): Promise<boolean> {
  const isSecret = await host.secrecy();
  const isLeft = ({ path: file }: StatusEntry): boolean => file.endsWith('/') || isSecret(file);
  const [left, all] = [pathsOf(entries.filter(isLeft)), entries.filter((entry) => !isLeft(entry))];
  const warning =
    left.length > 0 ? `Left out, as secrets or repositories: ${someOf(left)}. /diff can stage them.` : undefined;
  if (all.length === 0) throw new ExpectedError(`There is nothing to commit. ${warning ?? ''}`.trim());
  const tracked = all.filter(({ kind }) => kind === 'tracked');
  const choices: Choice[] = [
    { id: 'all', key: 'a', label: all.length > 1 ? `Stage all ${all.length} files` : 'Stage it' },
  ];
  if (tracked.length > 0 && tracked.length < all.length) {
    choices.push({ id: 'tracked', key: 't', label: 'Leave out the new files', detail: `stages ${tracked.length}` });
  }
  const lines = all.slice(0, LISTED_FILES).map(({ unstaged = '?', path: file }) => `${unstaged} ${file}`);
  if (all.length > lines.length) lines.push(`and ${all.length - lines.length} more`);
  const answer = await host.ask({
    title: 'Nothing is staged',
    warning,
    body: { kind: 'text', text: lines.join('\n') },
    choices,
  });
  if (answer) await stage(host, answer.choice === 'all' ? all : tracked);
  return answer !== undefined;
}

async function stage({ git, signal, progress }: FlowHost, entries: StatusEntry[]): Promise<void> {
  progress({ label: 'Staging' });
  await git.write(['add', '--all'], { paths: pathsOf(entries), signal });
}

/** It differs once the branch or anything staged does. */
async function stampOf({ git }: FlowHost): Promise<string> {
  const [head, index] = await Promise.all([
    git.read(['rev-parse', '--quiet', '--verify', 'HEAD'], { okCodes: [1] }),
    git.read(['diff', '--cached', '--raw', '--no-abbrev', '--no-renames']),
  ]);
  return head.text + index.text;
}

function mergeMessage({ operation, repository }: GitStatus): string | undefined {
  const text = operation && readTextIfExists(path.join(repository.gitDir, 'MERGE_MSG'));
  return text?.replace(/^#.*\n?/gm, '').trim();
}

/** Asks what to do about a commit that failed. True: try again. */
async function afterFailure(host: FlowHost, error: GitError): Promise<boolean> {
  const output = keepEnds(printedBy(error.output), MAX_OUTPUT_CHARS) || 'A hook failed, and printed nothing.';
  host.notify('error', 'Nothing was committed. Your message is kept for the next /commit.');
  host.show({ kind: 'output', text: output });
  const changed = stagedOf(await readStatus(host.git, { untracked: 'no' })).filter(({ unstaged }) => unstaged);
  const restage = {
    id: 'stage',
    key: 's',
    label: 'Stage the rest of these files first',
    detail: someOf(pathsOf(changed)),
  };
  const answer = await host.ask({
    title: 'The commit failed',
    choices: [
      { id: 'again', key: 't', label: 'Try again' },
      ...(changed.length > 0 ? [restage] : []),
      { id: 'mend', key: 'm', label: 'Have the agent mend it' },
    ],
  });
  if (answer?.choice === 'stage') await stage(host, changed);
  if (answer?.choice !== 'mend') return answer !== undefined;
  await host.hand('The user ran git commit, which failed and printed this.', output);
  host.prompt('Mend what made my commit fail. Do not commit, and leave the hooks as they are.');
  return false;
}

async function runCommit(host: FlowHost, draft: Draft): Promise<string> {
  const { git, signal, progress } = host;
  draft.keep();
  progress({ label: 'Committing' });
  const onStderr = (text: string): void => progress({ label: `Committing: ${lastLine(text)}` });
  const args = ['commit', '--quiet', '--cleanup=whitespace', '--file=-'];
  await git.write(args, { input: `${draft.text}\n`, signal, onStderr });
  draft.discard();
  const [made = '', size = ''] = await linesOf(git, ['log', '-1', '--format=%h %s', '--shortstat']);
  host.tell(`The user made the commit ${oneLine(made, 100)}`);
  return `Committed ${made}\n${size.trim()}`.trim();
}

export const commit: Flow = async (host, message) => {
  const { git, signal } = host;
  const look = (): Promise<[GitStatus, string]> => Promise.all([readStatus(git, { signal }), stampOf(host)]);
  let draft: Draft | undefined;
  for (let isFirst = true; ; isFirst = false) {
    host.progress({ label: 'Reading the changes' });
    let [status, stamp] = await look();
    const conflicts = conflictsIn(status);
    if (conflicts.length > 0) throw new ExpectedError(`Resolve and stage the conflicts first: ${someOf(conflicts)}.`);
    if (stagedOf(status).length === 0 && status.operation !== 'merge') {
      if (!(await offerToStage(host, status))) return undefined;
      [status, stamp] = await look();
    }
    const [{ files, secrets }, subjects] = await Promise.all([
      readChanges(host, ['--cached']),
      status.commit ? linesOf(git, ['log', `-${RECENT_SUBJECTS}`, '--no-merges', '--format=%<(100,trunc)%s']) : [],
    ]);
    const background =
      subjects.length > 0 ? [['Recent subjects:', ...subjects.map((line) => line.trimEnd())].join('\n')] : [];
    const version = `${status.branch} ${status.commit}`;
    const subject = {
      job: 'commit',
      noun: 'commit message',
      fileName: 'COMMIT_EDITMSG',
      version,
      files,
      background,
    } as const;
    draft ??= new Draft(host, subject);
    draft.subject = subject;
    if (isFirst) await draft.start(message || mergeMessage(status));

    const staged = pathsOf(stagedOf(status));
    const changed = staged.length === 1 ? staged[0] : plural(staged.length, 'file');
    const what = status.operation === 'merge' ? 'the merge' : changed;
    const warnings = [
      secrets.length > 0 && `Staged, but kept from the model as secret: ${someOf(secrets)}.`,
      !status.branch && !status.operation && 'No branch is checked out.',
    ];
    const question = {
      title: `Commit ${what} to ${status.branch ?? 'HEAD'}?`,
      warning: warnings.filter(Boolean).join(' ') || undefined,
    };
    if (!(await draft.confirm(question, [{ id: 'commit', key: 'y', label: 'Commit' }]))) {
      return 'Nothing was committed. The changes stay staged.';
    }
    if ((await stampOf(host)) !== stamp) {
      host.notify('warning', 'What is staged has changed meanwhile. Check that the message still fits.');
      continue;
    }
    try {
      return await runCommit(host, draft);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if (!(await afterFailure(host, error))) return undefined;
    }
  }
};
