import type { TurnChanges } from '../../core/changes.ts';
import { describeReduction } from '../../core/context-use.ts';
import type { Progress } from '../../core/model.ts';
import type { CallReport, Said, Session, SessionEvent, TurnOutcome } from '../../core/session.ts';
import { formatBytes, inert } from '../../core/text.ts';

const say = (text: string): void => void process.stderr.write(`${inert(text)}\n`);

function howToAllow(rules: string[] | undefined): string {
  return `${rules ? `permissions.allow = ${JSON.stringify(rules)} or ` : ''}--permission-mode full allows it`;
}
const NAMED_FILES = 10;

function describeChanges({ files, count, uncovered }: TurnChanges): string {
  const names = files.slice(0, NAMED_FILES).map(({ path, kind }) => (kind === 'changed' ? path : `${path} (${kind})`));
  if (count > names.length) names.push(`${count - names.length} more`);
  const covered = count > 0 ? [`changed ${names.join(', ')}; \`oxbow undo\` takes that back`] : [];
  const rest = uncovered.length > 0 ? [`undo does not cover ${uncovered.slice(0, NAMED_FILES).join(', ')}`] : [];
  return [...covered, ...rest].join('; ');
}

/** Tells of a download at its start and at each tenth, and of nothing shorter. */
export function progressReporter(): (progress: Progress) => void {
  let last = '';
  return ({ label, done = 0, total, unit }) => {
    if (unit !== 'bytes') return;
    const line = total ? `${label}: ${Math.floor((done * 10) / total) * 10}% of ${formatBytes(total)}` : label;
    if (line !== last) say(line);
    last = line;
  };
}

function reportCall(
  { name, subject, outcome, summary, neededApproval, neededRules }: CallReport,
  isWatched: boolean,
): void {
  if (neededApproval) say(`oxbow: denied, as it needs approval: ${name} ${subject} (${howToAllow(neededRules)})`);
  else if (outcome === 'denied') say(`oxbow: ${summary}: ${name} ${subject}`);
  else if (isWatched) say(`· ${name} ${subject}${summary ? ` (${summary})` : ''}`);
}

/** What belongs on stderr. With `isWatched`, that includes a line for each call. */
function report(event: SessionEvent, isWatched: boolean): void {
  switch (event.type) {
    case 'notice':
      say(`oxbow: ${event.text}`);
      break;
    case 'retry':
      say(
        `oxbow: ${event.reason} Trying again in ${Math.ceil(event.delayMs / 1000)} s (${event.attempt}/${event.maxAttempts}).`,
      );
      break;
    case 'attached':
      if (event.outcome === 'error') say(`oxbow: not attached: ${event.text}`);
      else if (event.outcome === 'denied')
        say(
          `oxbow: not attached: ${event.subject} (${event.summary}${event.neededApproval ? `; ${howToAllow(event.neededRules)}` : ''})`,
        );
      else if (isWatched || event.isCut) say(`oxbow: attached ${event.subject} (${event.summary})`);
      break;
    case 'call_end':
      reportCall(event, isWatched);
      break;
    case 'nested_call':
      reportCall(event.call, false);
      break;
    case 'subagent':
      if (event.call) reportCall({ ...event.call, name: `subagent #${event.number}: ${event.call.name}` }, isWatched);
      break;
    case 'reduced': {
      const text = describeReduction(event);
      if (text && isWatched) say(`· ${text}`);
      break;
    }
    case 'turn_end':
      if (event.changes && isWatched) say(`oxbow: ${describeChanges(event.changes)}`);
      if (event.error) say(`oxbow: ${event.error}`);
      break;
  }
}

/** A plan that the model put to the user is part of the answer. */
export const withPlan = (plan: string, answer: string): string =>
  [answer.includes(plan) ? '' : plan, answer].filter(Boolean).join('\n\n');

function printAnswer(plan: string, answer: string): void {
  const text = withPlan(plan, answer);
  if (text) process.stdout.write(`${process.stdout.isTTY ? inert(text) : text}\n`);
}

/** Runs one turn. Stdout gets the answer, or with `json` every event, one to a line. */
export async function runHeadless(session: Session, task: Said, { json }: { json: boolean }): Promise<TurnOutcome> {
  const reportProgress = progressReporter();
  const isWatched = !json && process.stderr.isTTY;
  let plan = '';
  session.send({ type: 'prompt', ...task });
  for await (const event of session.events()) {
    if (json)
      process.stdout.write(`${JSON.stringify(event.type === 'attached' ? { ...event, images: undefined } : event)}\n`);
    else if (event.type === 'call_end' && event.display?.kind === 'markdown') plan = event.display.text.trim();
    else if (event.type === 'turn_end') printAnswer(plan, event.answer);
    if (event.type === 'progress' && event.progress) reportProgress(event.progress);
    report(event, isWatched);
    if (event.type === 'turn_end') return event.outcome;
  }
  return 'failed';
}
