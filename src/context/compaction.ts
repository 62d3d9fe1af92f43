// The third and fourth tiers: a digest takes the place of all but the newest steps. With any summary, or none, it fits.
import { type Message, resultsOf } from '../core/message.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Context, UsersWords } from '../history/context.ts';
import type { Revision } from '../history/record.ts';
import { reduced } from '../history/reduce.ts';
import { callLines, cutToFit, DIGEST_TOKENS, digestText, ITEM_TOKENS } from './digest.ts';
import { planPrune, shortened } from './prune.ts';
import { newestStepStart, sizeOfAll, tailStart } from './size.ts';

/** Of the room that the current request leaves: each part's share, and the most tokens that it gets in a large window. */
const SHARES = {
  recentSteps: [0.15, 20_000],
  newestStep: [0.35, Number.POSITIVE_INFINITY],
  summary: [0.15, 3000],
  pins: [0.3, 20_000],
  userTexts: [0.3, 30_000],
  all: [0.7, Number.POSITIVE_INFINITY],
} as const;
/** Once the model has answered a message that all but fills the window, it gives way to the work. */
const ANSWERED_REQUEST_SHARE = 0.75;
const CALL_LINES_TOKENS = 400;

export interface Compaction {
  /** How many messages the digest replaces. */
  dropped: number;
  /** The most tokens that the summary may take. */
  summaryRoom: number;
  /** Without a new summary, the last one stays, along with a list of the latest calls. */
  revision(summary?: string): Revision;
}

const sizeOfText = (text: string): number => (text ? estimateTokens(text) + ITEM_TOKENS : 0);
const sizeOfTexts = (texts: Iterable<string>): number => [...texts].reduce((sum, text) => sum + sizeOfText(text), 0);

/** The turn's prompt and the user's latest words, which come before everything else. */
export function currentRequest({ usersWords }: Context): UsersWords[] {
  const prompt = usersWords.findLast(({ startsTurn }) => startsTurn);
  return [...new Set([prompt, usersWords.at(-1)])].filter((words) => words !== undefined);
}

/** The least that a request with these words of the user's can be brought down to. */
export const leastSizeWith = (texts: string[]): number => DIGEST_TOKENS + sizeOfTexts(texts);

/** Small ones stay whole, and large ones share the rest. */
function shareOut(texts: readonly string[], room: number): string[] {
  const shown = new Map<string, string>();
  let left = room;
  for (const [at, text] of texts.toSorted((a, b) => a.length - b.length).entries()) {
    shown.set(text, cutToFit(text, Math.floor(left / (texts.length - at)) - ITEM_TOKENS));
    left -= sizeOfText(shown.get(text) as string);
  }
  return texts.map((text) => shown.get(text) as string);
}

/** Adds older messages to `shown`, newest first. One that is too long gives way to those that are not. */
function addOlderWords(shown: Map<UsersWords, string>, older: UsersWords[], room: number): void {
  let left = room;
  const take = (words: UsersWords, text: string): void => {
    shown.set(words, text);
    left -= sizeOfText(text);
  };
  for (const words of older.toReversed()) {
    // No tokenizer gets far past eight characters a token, so most that cannot fit are not even measured.
    if (words.text.length < left * 8 && sizeOfText(words.text) <= left) take(words, words.text);
  }
  const tooLong = older.findLast((words) => !shown.has(words));
  if (tooLong) take(tooLong, cutToFit(tooLong.text, left - ITEM_TOKENS));
}

interface Tail {
  edit: Revision;
  tail: Message[];
}

/** The newest steps, pruned; or else the very newest, cut down; or nothing. */
function chooseTail(context: Context, room: number, share: (part: keyof typeof SHARES) => number): Tail {
  const { messages } = context;
  const pruning = planPrune(context, room);
  const start = Math.max(1, tailStart(reduced(messages, pruning), share('recentSteps')));
  const newest = newestStepStart(messages);
  const isRecentEnough = start <= newest;
  const from = isRecentEnough ? start : newest;
  const cuts = isRecentEnough ? pruning.results : shortened(messages.slice(from), share('newestStep'));
  const ids = resultsOf(messages.slice(from)).map(({ callId }) => callId);
  const results = Object.fromEntries(ids.flatMap((id) => (Object.hasOwn(cuts, id) ? [[id, cuts[id] as string]] : [])));
  const edit: Revision = { results, thinkingKept: pruning.thinkingKept };
  for (const attempt of [edit, { ...edit, thinkingKept: 0 }]) {
    const tail = reduced(messages.slice(from), attempt);
    if (sizeOfAll(tail) <= share('newestStep')) return { edit: attempt, tail };
  }
  return { edit: { results: {}, thinkingKept: 0 }, tail: [] };
}

/** `room` is what messages may take. With `keepsNoStep`, nothing that a model or a tool wrote stays as it was. */
export function planCompaction(context: Context, room: number, keepsNoStep = false): Compaction {
  const { messages, usersWords, pins } = context;
  const request = currentRequest(context);
  const requestRoom = Math.floor((room - DIGEST_TOKENS) * (context.hasAnswered ? ANSWERED_REQUEST_SHARE : 1));
  const requestTexts = shareOut(
    request.map(({ text }) => text),
    requestRoom,
  );
  const free = Math.max(0, room - leastSizeWith(requestTexts));
  const share = (part: keyof typeof SHARES): number => Math.floor(Math.min(free * SHARES[part][0], SHARES[part][1]));

  const { edit, tail } = chooseTail(context, room, keepsNoStep ? () => 0 : share);
  const inTail = new Set(tail);
  const shown = new Map(request.map((words, at) => [words, requestTexts[at] as string]));
  let left = share('all') - share('summary') - sizeOfAll(tail);
  const pinTexts = shareOut([...pins.values()], Math.min(left, share('pins'))).filter(Boolean);
  left -= sizeOfTexts(pinTexts);
  const dropped = usersWords.filter(({ message }) => !inTail.has(message));
  const older = dropped.filter((words) => !shown.has(words));
  addOlderWords(shown, older, Math.min(left, share('userTexts')));
  const userTexts = dropped.flatMap((words) => shown.get(words) || []);

  const head = messages.slice(0, messages.length - tail.length);
  return {
    dropped: head.length,
    summaryRoom: share('summary'),
    revision(fresh) {
      const summary = fresh ?? context.summary;
      // A step too large to keep was also too large for the model that wrote the summary.
      const uncovered = fresh ? head.slice(newestStepStart(messages)) : head;
      const calls = callLines(uncovered, Math.min(CALL_LINES_TOKENS, share('summary') / (summary ? 3 : 1)));
      const digest = digestText({
        userTexts,
        userTextsLeftOut: dropped.length - userTexts.length,
        pins: pinTexts,
        summary: cutToFit(summary, share('summary') - estimateTokens(calls.join('; '))),
        calls,
      });
      return { ...edit, cut: { kept: tail.length, digest, summary } };
    },
  };
}
