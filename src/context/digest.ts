// The message that takes the place of older ones. Code writes all of it but the summary, so the user's words stay exact.
import { type CallPart, callsOf, type Message, subjectOf } from '../core/message.ts';
import { keepEnds, oneLine, plural } from '../core/text.ts';
import { estimateTokens, fitTokens } from '../core/tokens.ts';

export interface DigestParts {
  /** Oldest first, each as it is to be shown. */
  userTexts: string[];
  userTextsLeftOut: number;
  pins: string[];
  summary: string;
  /** Calls that no summary covers. */
  calls: string[];
}

const OPENING = 'Older messages were removed to save room; recall {"query"} searches them.';
const CLOSING = 'Go on from here.';

const tagged = (tag: string, text: string): string => `<${tag}>\n${text}\n</${tag}>`;

export function digestText({ userTexts, userTextsLeftOut, pins, summary, calls }: DigestParts): string {
  const leftOut = userTextsLeftOut > 0 ? ` (${plural(userTextsLeftOut, 'other')} left to recall)` : '';
  return [
    OPENING,
    (userTexts.length > 0 || leftOut) && `The user's messages, oldest first${leftOut}:`,
    ...userTexts.map((text) => tagged('user', text)),
    ...pins,
    summary && tagged('summary', summary),
    calls.length > 0 && `Your latest calls: ${calls.join('; ')}`,
    CLOSING,
  ]
    .filter(Boolean)
    .join('\n');
}

/** The digest's own words, with every heading. */
export const DIGEST_TOKENS = 80;
export const ITEM_TOKENS = 8;

/** A text that would be cut to less than this is of no use, and is left to `recall`. */
const MIN_USEFUL_TOKENS = 40;

export function cutToFit(text: string, room: number): string {
  return estimateTokens(text) > room && room < MIN_USEFUL_TOKENS ? '' : fitTokens(text, room, keepEnds);
}

/** The newest calls and attachments of `messages` that fit in `room`, oldest first. */
export function callLines(messages: readonly Message[], room: number): string[] {
  const results = new Map(messages.flatMap((message) => (message.role === 'tool' ? [[message.callId, message]] : [])));
  const calls = messages.flatMap((message): Pick<CallPart, 'id' | 'name' | 'args'>[] => {
    if (message.role !== 'user') return message.role === 'assistant' ? callsOf(message) : [];
    const { attachment } = message;
    return attachment ? [{ id: '', name: 'the user attached', args: { subject: attachment.subject } }] : [];
  });
  const lines: string[] = [];
  let left = room;
  for (const { id, name, args } of calls.toReversed()) {
    const line = `${oneLine(`${name} ${subjectOf(args)}`, 80)}${results.get(id)?.isError ? ' (failed)' : ''}`;
    left -= estimateTokens(line) + 1;
    if (left < 0) break;
    lines.unshift(line);
  }
  return lines;
}
