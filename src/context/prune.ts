// The second tier: results become stubs, with no model call.
import { isJsonObject, type Json, objectAt } from '../core/json.ts';
import { wayBack } from '../core/long-output.ts';
import { type CallPart, callsOf, type Message, type Result, resultOf } from '../core/message.ts';
import { keepEnds } from '../core/text.ts';
import { estimateTokens, fitTokens } from '../core/tokens.ts';
import type { Facts } from '../core/tool.ts';
import type { Context } from '../history/context.ts';
import type { Revision } from '../history/record.ts';
import { FRAME_TOKENS, newestStepStart, sizeOf, sizeOfAll } from './size.ts';

/** The newest results stay, up to this share of the room. */
const RECENT_SHARE = 0.2;
/** The results that the model has yet to see are cut only past this share. */
const NEWEST_STEP_SHARE = 0.4;

function stubOf({ callId, images, isError }: Result, why?: string): string {
  if (images?.length) return '[Image removed. Read the file again to see it.]';
  return why ? `[Removed: ${why}.]` : `[${isError ? 'Error' : 'Output'} removed: ${wayBack(callId)}]`;
}

/** What a result's message takes with no text left in it. */
const frameOf = (message: Message): number =>
  message.role === 'user' && message.attachment
    ? sizeOf({ ...message, attachment: { ...message.attachment, text: '', images: undefined } })
    : FRAME_TOKENS;

const versionOf = (fact: Json | undefined): Json | undefined => (isJsonObject(fact) ? fact.version : undefined);

const isKept = (facts: Facts = {}): boolean => Object.values(facts).some((fact) => objectAt(fact).isKept);

/** The ids of the calls that were made again later, with the same arguments. */
function repeatedCalls(messages: readonly Message[]): Set<string> {
  const keyOf = ({ name, args }: CallPart): string => name + JSON.stringify(args);
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? callsOf(message) : []));
  const latest = new Map(calls.map((call) => [keyOf(call), call.id]));
  return new Set(calls.filter((call) => latest.get(keyOf(call)) !== call.id).map(({ id }) => id));
}

/** Cuts the largest results of `step` until the whole of it fits in `room`, as far as cutting results can do that. */
export function shortened(step: readonly Message[], room: number): Revision['results'] {
  const messages = step.filter(resultOf).sort((a, b) => sizeOf(a) - sizeOf(b));
  let left = room - sizeOfAll(step) + sizeOfAll(messages);
  const texts: [string, string][] = [];
  for (const [at, message] of messages.entries()) {
    const share = Math.floor(left / (messages.length - at));
    left -= Math.min(share, sizeOf(message));
    if (sizeOf(message) <= share) continue;
    const result = resultOf(message) as Result;
    const hint = `[${result.images?.length ? 'The image does not fit the window.' : `All of it: ${wayBack(result.callId)}`}]`;
    const start = fitTokens(result.text, share - frameOf(message) - estimateTokens(hint) - 1, keepEnds);
    const text = start ? `${start}\n${hint}` : stubOf(result);
    if (frameOf(message) + estimateTokens(text) < sizeOf(message)) texts.push([result.callId, text]);
  }
  return Object.fromEntries(texts);
}

/** Takes all that it can at once, since each prune costs the server's cache. `room` is what messages may take. */
export function planPrune(context: Context, room: number): Revision {
  const { messages } = context;
  const newest = newestStepStart(messages);
  const step = messages.slice(newest);
  // The user's own words were taken off `room` already.
  const results = shortened(step[0]?.role === 'user' ? step.filter(resultOf) : step, room * NEWEST_STEP_SHARE);
  const repeated = repeatedCalls(messages);
  let recent = sizeOfAll(messages.slice(newest));
  let thinkingFrom = newest;
  for (let at = newest - 1; at >= 0; at--) {
    const message = messages[at] as Message;
    const result = resultOf(message);
    let why: string | undefined;
    if (result) {
      const facts = Object.entries(context.factsOf(message) ?? {});
      if (facts.some(([key, fact]) => versionOf(fact) !== versionOf(context.fact(key) ?? fact))) {
        why = 'the file has changed since. Read it again';
      } else if (repeated.has(result.callId)) why = 'a later call gave a newer result';
    }
    if (!why) recent += sizeOf(message);
    const isRecent = recent <= room * RECENT_SHARE;
    if (isRecent) thinkingFrom = at;
    if (!result || ((isRecent || isKept(context.factsOf(message))) && !why) || context.holdsUsersWords(message))
      continue;
    const stub = stubOf(result, why);
    if (sizeOf(message) > frameOf(message) + 2 * estimateTokens(stub)) results[result.callId] = stub;
  }
  return { results, thinkingKept: messages.length - thinkingFrom };
}
