// Ways to mend a history that a server has rejected, from the least loss to the greatest.
import { type Result, resultsOf } from '../core/message.ts';
import type { Context } from '../history/context.ts';
import type { Revision } from '../history/record.ts';
import { hasThinking } from '../history/reduce.ts';
import { currentRequest, planCompaction } from './compaction.ts';
import { digestText } from './digest.ts';
import { newestStepStart } from './size.ts';

export interface Repair {
  revision: Revision;
  /** For the user, unless they would not miss it. */
  loss?: string;
}

const IMAGE_LEFT_OUT = '[The image is left out: the model or its server rejected it.]';
const RESULT_LEFT_OUT = '[The server rejected this result. Get what you need in another form, or in smaller parts.]';

function replacing(results: Result[], text: (result: Result) => string, thinkingKept: number): Revision {
  return { results: Object.fromEntries(results.map((result) => [result.callId, text(result)])), thinkingKept };
}

export function withoutImages({ messages }: Context): Repair | undefined {
  const results = resultsOf(messages).filter(({ images }) => images?.length);
  if (results.length === 0) return undefined;
  return { revision: replacing(results, ({ text }) => `${text}\n${IMAGE_LEFT_OUT}`, 0), loss: 'images' };
}

/** Until a model has replied, only attachments can be at fault. `room` is what messages may take. */
export function* repairsFor(context: Context, complaint: string, room: number): Generator<Repair> {
  const { messages } = context;
  const hasPast = context.reductions.length > 0 || messages.some(({ role }) => role === 'assistant');
  const images = withoutImages(context);
  const blamesThinking = !images || /think|reason|signature/i.test(complaint);
  if (blamesThinking && messages.some(hasThinking)) yield { revision: { results: {}, thinkingKept: 0 } };
  if (images) yield images;
  const newest = resultsOf(messages.slice(newestStepStart(messages)));
  if (newest.length > 0) yield { revision: replacing(newest, () => RESULT_LEFT_OUT, 0), loss: 'latest results' };
  if (!hasPast) return;
  yield { revision: planCompaction(context, room, true).revision(), loss: 'earlier messages' };
  const userTexts = currentRequest(context).map(({ text }) => text);
  const userTextsLeftOut = context.usersWords.length - userTexts.length;
  if (userTextsLeftOut === 0 && context.pins.size === 0 && !context.summary) return;
  const digest = digestText({ userTexts, userTextsLeftOut, pins: [], summary: '', calls: [] });
  yield { revision: { cut: { kept: 0, digest, summary: '' }, results: {}, thinkingKept: 0 }, loss: 'whole past' };
}
