import { type Message, resultOf } from '../core/message.ts';
import type { Revision } from './record.ts';

/** What `messages` become. Those that do not change keep their identity. */
export function reduced(messages: readonly Message[], { cut, results, thinkingKept }: Revision): Message[] {
  let start = cut ? Math.max(0, messages.length - cut.kept) : 0;
  // A damaged record may have shifted the count.
  while (messages[start]?.role === 'tool') start++;
  const thinkingFrom = messages.length - thinkingKept - start;
  const kept = messages.slice(start).map((message, at): Message => {
    const result = resultOf(message);
    if (result && Object.hasOwn(results, result.callId)) {
      const stub = { text: results[result.callId] as string, images: undefined };
      if (message.role === 'tool') return { ...message, ...stub };
      if (message.role === 'user')
        return { ...message, attachment: message.attachment && { ...message.attachment, ...stub } };
    }
    if (message.role !== 'assistant' || at >= thinkingFrom || !hasThinking(message)) return message;
    return { ...message, parts: message.parts.filter((part) => part.type !== 'thinking') };
  });
  return cut ? [{ role: 'user', text: '', notes: [cut.digest] }, ...kept] : kept;
}

export function hasThinking(message: Message): boolean {
  return message.role === 'assistant' && message.parts.some((part) => part.type === 'thinking');
}
