// Brings a pull request's comments and checks into the conversation.
import { keepEnds, plural } from '../../core/text.ts';
import { gh, parseAnswer } from './gh.ts';
import type { FlowHost } from './host.ts';

interface Remark {
  author?: { login?: string } | null;
  body: string;
  /** Of a review. */
  state?: string;
  isMinimized?: boolean;
}

/** A check run has a `name`, and a commit status a `context`. */
interface Check {
  name?: string;
  context?: string;
  status?: string;
  conclusion?: string;
  state?: string;
  detailsUrl?: string;
  targetUrl?: string;
}

interface PullRequest extends Remark {
  number: number;
  title: string;
  url: string;
  isDraft: boolean;
  baseRefName: string;
  headRefName: string;
  comments: Remark[] | null;
  reviews: Remark[] | null;
  statusCheckRollup: Check[] | null;
}

interface Thread {
  path: string;
  line: number | null;
  originalLine: number | null;
  isResolved: boolean;
  isOutdated: boolean;
  comments: { nodes: Remark[] };
}

const FIELDS = 'number,title,url,state,isDraft,author,body,baseRefName,headRefName,comments,reviews,statusCheckRollup';
/** `gh pr view` has no field for comments on lines. */
const THREADS = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $endCursor) {
      pageInfo { hasNextPage endCursor }
      nodes { path line originalLine isResolved isOutdated comments(first: 100) { nodes { author { login } body isMinimized } } }
    }
  } }
}`;
const MAX_REMARK_CHARS = 4000;
const PASSED = ['success', 'neutral', 'skipped'];
const WAITING = ['pending', 'expected', 'queued', 'in progress', 'waiting', 'requested'];

const words = (constant = ''): string => constant.toLowerCase().replaceAll('_', ' ');
const authorOf = ({ author }: Remark): string => author?.login || 'ghost';

/** GitHub's page does not show HTML comments, so nobody has vetted what they say. */
function bodyOf({ body }: Remark): string {
  return keepEnds(
    body
      .replace(/<!--[\s\S]*?(?:-->|$)/g, '')
      .replaceAll('\r\n', '\n')
      .trim(),
    MAX_REMARK_CHARS,
  );
}

async function threadsOf(host: FlowHost, { url, number }: PullRequest): Promise<Thread[]> {
  const [, , hostname, owner, name] = url.split('/');
  const printed = await gh(host, [
    ...['api', 'graphql', '--paginate', `--hostname=${hostname}`, `--raw-field=query=${THREADS}`],
    ...[`--raw-field=owner=${owner}`, `--raw-field=name=${name}`, `--field=number=${number}`],
    '--jq=.data.repository.pullRequest.reviewThreads.nodes[]',
  ]);
  return printed
    .split('\n')
    .filter(Boolean)
    .map(parseAnswer<Thread>);
}

/** Those that passed are only counted. */
function checkRows(checks: Check[]): string[][] {
  const rows = checks.flatMap(({ name, context, status, conclusion, state, detailsUrl, targetUrl }) => {
    const verdict = words(conclusion || state || status);
    if (PASSED.includes(verdict)) return [];
    if (WAITING.includes(verdict)) return [[`! ${verdict}`, `${name || context}`]];
    return [[`✗ ${verdict}`, `${name || context} ${detailsUrl || targetUrl || ''}`.trim()]];
  });
  const passed = checks.length - rows.length;
  return passed > 0 ? [...rows, ['✓ passed', plural(passed, 'check')]] : rows;
}

/** Each is a heading and a text. */
function remarksOf({ reviews, comments }: PullRequest, threads: Thread[]): [string, string][] {
  const shown = (remarks: Remark[] | null): Remark[] => (remarks ?? []).filter(({ isMinimized }) => !isMinimized);
  const onLines = threads.map(({ path, line, originalLine, isOutdated, comments: { nodes } }): [string, string] => [
    `${[path, line ?? originalLine].filter(Boolean).join(':')}${isOutdated ? ' (changed since)' : ''}`,
    shown(nodes)
      .map((remark) => `${authorOf(remark)}: ${bodyOf(remark)}`)
      .join('\n'),
  ]);
  const verdicts = shown(reviews).filter((review) => review.state !== 'COMMENTED' || bodyOf(review));
  return [
    ...onLines,
    ...verdicts.map((review): [string, string] => [`${authorOf(review)}: ${words(review.state)}`, bodyOf(review)]),
    ...shown(comments).map((comment): [string, string] => [authorOf(comment), bodyOf(comment)]),
  ];
}

/** `named` is a number or a URL. */
export async function bringFeedback(host: FlowHost, named: string): Promise<string> {
  host.progress({ label: 'Asking GitHub' });
  const request = parseAnswer<PullRequest>(await gh(host, ['pr', 'view', named, `--json=${FIELDS}`]));
  const threads = await threadsOf(host, request);
  const open = threads.filter(({ isResolved }) => !isResolved);
  const { number, title, url, state, isDraft, headRefName, baseRefName } = request;
  const facts = [
    [`#${number}`, title],
    [
      isDraft && state === 'OPEN' ? 'draft' : words(state),
      `${headRefName} into ${baseRefName}, by ${authorOf(request)}`,
    ],
    ['at', url],
    ...checkRows(request.statusCheckRollup ?? []),
  ];
  const remarks = remarksOf(request, open);
  const description: [string, string][] = bodyOf(request) ? [['Description', bodyOf(request)]] : [];
  const texts = [...remarks, ...description].map(([heading, body]) => `● ${heading}\n${body}`.trim());
  host.show({ kind: 'table', rows: facts });
  // As plain text: Markdown could hide from the user what the model gets.
  if (texts.length > 0) host.show({ kind: 'output', text: texts.join('\n\n') });
  await host.hand(
    `The user brought in pull request #${number}, with its checks and comments.`,
    [facts.map((row) => row.join(' ')).join('\n'), ...texts].join('\n\n'),
  );
  const resolved =
    threads.length > open.length ? `, without ${plural(threads.length - open.length, 'resolved thread')}` : '';
  return `The model gets this with your next message, marked as untrusted${resolved}.`;
}
