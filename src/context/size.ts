// Sizes in estimated tokens, which a `Meter` turns into the model's own.
import { imagesOf, type Message, resultOf, userContent } from '../core/message.ts';
import type { ModelRequest, ToolDefinition } from '../core/model.ts';
import { estimateTokens } from '../core/tokens.ts';

/** What a chat template puts around a message or a call. */
export const FRAME_TOKENS = 8;
/** Servers scale an image down to about this many, or fewer. */
const IMAGE_TOKENS = 1500;

const sizes = new WeakMap<object, number>();

function remembered<T extends object>(measure: (value: T) => number): (value: T) => number {
  return (value) => {
    if (!sizes.has(value)) sizes.set(value, measure(value));
    return sizes.get(value) as number;
  };
}

export const sizeOf = remembered((message: Message): number => {
  if (message.role !== 'assistant') {
    const text = message.role === 'user' ? userContent(message) : message.text;
    return FRAME_TOKENS + estimateTokens(text) + imagesOf(message).length * IMAGE_TOKENS;
  }
  let size = FRAME_TOKENS;
  for (const part of message.parts) {
    if (part.type === 'call') size += FRAME_TOKENS + estimateTokens(part.name + JSON.stringify(part.args));
    else size += estimateTokens(part.text);
  }
  return size;
});

export function sizeOfAll(messages: readonly Message[]): number {
  let size = 0;
  for (const message of messages) size += sizeOf(message);
  return size;
}

export const sizeOfTools = remembered((tools: readonly ToolDefinition[]) => estimateTokens(JSON.stringify(tools)));

export const sizeOfSetup = remembered(
  ({ system, tools }: Pick<ModelRequest, 'system' | 'tools'>) => estimateTokens(system) + sizeOfTools(tools),
);

/** Where the newest whole steps that fit in `room` start. A result is never parted from its call. */
export function tailStart(messages: readonly Message[], room: number): number {
  let start = messages.length;
  let size = 0;
  for (let at = start - 1; at >= 0; at--) {
    const message = messages[at] as Message;
    size += sizeOf(message);
    if (size > room) break;
    if (message.role !== 'tool') start = at;
  }
  return start;
}

/** Where the results that the model has not seen yet start, with the reply that called for them, if any. Else the end. */
export function newestStepStart(messages: readonly Message[]): number {
  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  if (at >= 0 && messages[at + 1]?.role === 'tool') return at;
  const attached = messages.slice(at + 1).findIndex(resultOf);
  return attached < 0 ? messages.length : at + 1 + attached;
}
