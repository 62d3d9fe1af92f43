// The two ways to ask a model for a summary.
import { assistantText, callsOf, type Message, resultOf, userContent } from '../core/message.ts';
import { keepEnds } from '../core/text.ts';
import { estimateTokens, fitTokens } from '../core/tokens.ts';
import { FRAME_TOKENS, sizeOf } from './size.ts';

const WORDS_PER_TOKEN = 0.5;
/** The least that a result is cut to, before whole messages go. */
const MIN_ITEM_CHARS = 200;

export function summaryAsk(template: string, maxTokens: number, focus = ''): string {
  const ask = template.trim().replace('{words}', String(Math.floor(maxTokens * WORDS_PER_TOKEN)));
  // A long focus must not crowd out the conversation.
  return focus ? `${ask}\nThe user wants it to focus on: ${fitTokens(focus, maxTokens, keepEnds)}` : ask;
}

/**
 * The most whole steps that fit in `room`, followed by the question, so that the server reuses its cache. Nothing when
 * those would leave out any of the first `dropped` messages, but for the user's last words, which the digest carries.
 */
export function continuation(
  messages: readonly Message[],
  dropped: number,
  ask: string,
  room: number,
): Message[] | undefined {
  const question: Message = { role: 'user', text: '', notes: [ask] };
  let size = sizeOf(question);
  let end = 0;
  for (const [at, message] of messages.entries()) {
    size += sizeOf(message);
    if (size > room) break;
    if (messages[at + 1]?.role !== 'tool') end = at + 1;
  }
  const isWhole = messages.slice(end, dropped).every((message) => message.role === 'user' && message.text);
  return isWhole ? [...messages.slice(0, end), question] : undefined;
}

function linesOf(message: Message): string[] {
  if (message.role === 'user') return [`${message.attachment ? 'Result' : 'User'}: ${userContent(message)}`];
  if (message.role === 'tool') return [`Result: ${message.text}`];
  const text = assistantText(message);
  const calls = callsOf(message).map(({ name, args }) => `Call: ${name} ${JSON.stringify(args)}`);
  return text ? [`Assistant: ${text}`, ...calls] : calls;
}

/** The conversation as one text that fits in `room`, for any model: the longest items are cut first, then the middle. */
export function transcript(messages: readonly Message[], ask: string, room: number): Message[] {
  const opening = Math.max(
    0,
    messages.findIndex((message) => !resultOf(message)),
  );
  const [first = '', ...items] = [...messages.slice(opening, opening + 1), ...messages.toSpliced(opening, 1)].flatMap(
    linesOf,
  );
  const textRoom = room - estimateTokens(ask) - 3 * FRAME_TOKENS;
  // The first item holds the task or the last summary.
  const start = fitTokens(first, textRoom / 2, keepEnds);
  const restRoom = textRoom - estimateTokens(start);
  let rest = items.join('\n');
  for (let maxChars = 16_000; maxChars >= MIN_ITEM_CHARS && estimateTokens(rest) > restRoom; maxChars /= 3) {
    rest = items.map((item) => keepEnds(item, maxChars)).join('\n');
  }
  const text = `<conversation>\n${start}\n${fitTokens(rest, restRoom, keepEnds)}\n</conversation>\n${ask}`;
  return [{ role: 'user', text }];
}
