// Keys for a program that is running. What it makes of them cannot be known, so they are judged by what it may do.
import type { Effect } from '../../core/permission.ts';
import {
  type Concern,
  type Context,
  combined,
  isFull,
  isLooking,
  type Judgement,
  refusedByMode,
} from '../judgement.ts';
import { Inquiry } from './inquiry.ts';
import { refuseCatastrophe } from './judge.ts';
import { judgeRestrictions } from './restrictions.ts';
import { isScratch } from './step-needs.ts';
import { surveyLine } from './survey.ts';

type Keys = Extract<Effect, { kind: 'keys' }>;

/** How the program can do more than any command may do unasked. */
function reachOf({ sandbox }: Keys, { places }: Context): string | undefined {
  if (!sandbox) return 'runs outside the sandbox';
  const hasAccess = Object.values(sandbox.access).some((given) => (Array.isArray(given) ? given.length > 0 : given));
  const hasOtherFolders = sandbox.folders.some((folder) => !places.folders.includes(folder));
  return hasAccess || hasOtherFolders ? 'has more access than the sandbox usually gives' : undefined;
}

function judgeByMode(keys: Keys, context: Context): Judgement {
  const { mode } = context;
  const reach = reachOf(keys, context);
  if (!reach && keys.sandbox?.isReadOnly) return {};
  if (isLooking(mode)) return refusedByMode(`\`${keys.program}\` could change things, so it takes no keys.`, mode);
  if (isFull(mode) || (!reach && mode.permission === 'auto')) return { mayChangeFiles: true };
  const warning = reach && `\`${keys.program}\` ${reach}, and may run what it is sent.`;
  return { concerns: [{ warning }], mayChangeFiles: true };
}

/** The program may be a shell, so the text is held to all that refuses a command or warns of a loss. */
async function judgeAsCommands({ text, isExact, sandbox }: Keys, context: Context): Promise<Judgement> {
  const { places, rules, mode } = context;
  // Each line also counts alone, since an open quote in one would hide the next.
  const lines = [...new Set([text, ...text.split('\n')].map((line) => line.trim()))].filter(Boolean);
  const surveys = lines.map((line) => surveyLine(line, places.root));
  const refused = refuseCatastrophe(surveys);
  if (refused) return refused;
  const inquiry = new Inquiry(lines, surveys, context);
  const concerns: Concern[] = [];
  // The sandbox holds the rules on files by itself.
  const rule = rules.active.find(({ verdict, kind }) => verdict !== 'allow' && (!sandbox || kind === 'run'));
  if (rule && (!isExact || surveys[0]?.unparsed))
    concerns.push({ warning: `What these keys enter cannot be told, so your rule "${rule.text}" may apply.` });
  for (const step of isFull(mode) || sandbox?.isReadOnly ? [] : inquiry.steps) {
    const { uncovered, discarded } = await inquiry.losses(step, (file) => Boolean(sandbox) && isScratch(file, places));
    for (const warning of [discarded, uncovered]) if (warning) concerns.push({ warning });
  }
  return combined([judgeRestrictions(inquiry), { concerns }]);
}

export async function judgeKeys(keys: Keys, context: Context): Promise<Judgement> {
  return combined([judgeByMode(keys, context), await judgeAsCommands(keys, context)]);
}
