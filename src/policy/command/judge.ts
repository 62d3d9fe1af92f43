// Judges the commands of one call. The shell parser loads with this file.
import { describeError, isExpected } from '../../system/log.ts';
import { type Context, combined, isFull, isLooking, type Judgement, refusedByMode } from '../judgement.ts';
import { catastropheIn } from './catastrophes.ts';
import { fitsInRule, shell } from './certain.ts';
import { judgeConfined } from './confined.ts';
import { Inquiry } from './inquiry.ts';
import { judgeRestrictions } from './restrictions.ts';
import { type Survey, surveyLine } from './survey.ts';
import { judgeUnconfined } from './unconfined.ts';

/** PowerShell is not parsed, so a rule must be its whole text. */
function judgePowerShell(lines: string[], { mode, rules }: Context): Judgement {
  if (isLooking(mode))
    return refusedByMode('PowerShell commands cannot be judged: use the read, grep and glob tools.', mode);
  const concerns = lines
    .map((line) => ({ rule: fitsInRule(line) && !/[$*]/.test(line) ? `run: ${line.trim()}` : undefined }))
    .filter(({ rule }) => !rules.active.some(({ verdict, text }) => verdict === 'allow' && text === rule));
  return { concerns, mayChangeFiles: true };
}

async function judgeByMode(inquiry: Inquiry): Promise<Judgement> {
  const { context, lines } = inquiry;
  const { mode } = context;
  if (isFull(mode)) return { mayChangeFiles: shell.kind === 'powershell' || !(await inquiry.isReadOnly()) };
  if (shell.kind === 'powershell') return judgePowerShell(lines, context);
  const isConfined = (mode.permission === 'auto' || isLooking(mode)) && (await context.hasSandbox());
  return isConfined ? judgeConfined(inquiry) : judgeUnconfined(inquiry);
}

/** Nothing is known of the commands, so no deny rule can be ruled out. */
function judgeUnseen(why: string, { mode, rules }: Context): Judgement {
  const warning = `The command cannot be judged: ${why}`;
  if (isLooking(mode)) return refusedByMode(warning, mode);
  if (!rules.active.some(({ verdict }) => verdict === 'deny')) return { concerns: [{ warning }], mayChangeFiles: true };
  return { refusal: { reason: `${warning} Use a simpler one.`, summary: 'it cannot be judged' } };
}

export function refuseCatastrophe(surveys: Survey[]): Judgement | undefined {
  const catastrophe = surveys.map(catastropheIn).find(Boolean);
  if (!catastrophe) return undefined;
  const reason = `Refused in every mode: it would ${catastrophe}. If that is really wanted, the user must do it.`;
  return { refusal: { reason, summary: `refused: it would ${catastrophe}` } };
}

async function judgeSeen(lines: string[], context: Context): Promise<Judgement> {
  const surveys = lines.map((line) => surveyLine(line, context.places.root));
  const refused = refuseCatastrophe(surveys);
  if (refused) return refused;
  const inquiry = new Inquiry(lines, surveys, context);
  const restricted = judgeRestrictions(inquiry);
  if (restricted.refusal) return restricted;
  const unparsed = shell.kind === 'powershell' ? undefined : surveys.find((survey) => survey.unparsed)?.unparsed;
  const mustAsk =
    unparsed && (!isFull(context.mode) || context.rules.active.some(({ verdict }) => verdict !== 'allow'));
  const doubt = mustAsk ? { concerns: [{ warning: `It cannot be judged, since it has ${unparsed}.` }] } : {};
  return combined([restricted, doubt, await judgeByMode(inquiry)]);
}

export async function judgeCommands(lines: string[], context: Context): Promise<Judgement> {
  try {
    return await judgeSeen(lines, context);
  } catch (error) {
    // The parser and the walk over its tree both recurse.
    if (!(error instanceof RangeError) && !isExpected(error)) throw error;
    const unseen = judgeUnseen(error instanceof RangeError ? 'It nests too deeply.' : describeError(error), context);
    const isConfined = !unseen.refusal && context.mode.permission === 'auto' && (await context.hasSandbox());
    return isConfined ? { ...unseen, sandbox: { isReadOnly: false, access: {} } } : unseen;
  }
}
