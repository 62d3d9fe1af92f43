import { type JsonObject, objectAt } from '../../core/json.ts';
import {
  type AssistantMessage,
  assistantText,
  type CallPart,
  callsOf,
  type Image,
  imagesOf,
  type Message,
  userContent,
} from '../../core/message.ts';
import type { HttpModel, ModelRequest } from '../../core/model.ts';
import { argumentsText, portableName, safeId } from '../call-names.ts';
import { limitWithin } from '../reply-limits.ts';
import { conversationId } from '../transport/headers.ts';
import { MESSAGE_GAP, type Outline } from './decoder.ts';
import type { ResponsesQuirks } from './quirks.ts';

/** The API refuses a lower limit. */
const MIN_OUTPUT_TOKENS = 16;

const inputParts = (text: string, images: Image[]): JsonObject[] => [
  { type: 'input_text', text: text.toWellFormed() },
  ...images.map(({ mediaType, base64 }) => ({
    type: 'input_image',
    detail: 'auto',
    image_url: `data:${mediaType};base64,${base64}`,
  })),
];

const callItem = ({ id, name, args }: CallPart, itemId?: string): JsonObject => ({
  type: 'function_call',
  id: itemId,
  call_id: safeId(id),
  name: portableName(name),
  arguments: argumentsText(args),
  status: 'completed',
});

/** Without an id, the plain form is the one that every server takes. */
function messageItem(text: string, { id, phase }: { id?: string; phase?: string } = {}): JsonObject {
  const content = id ? [{ type: 'output_text', text: text.toWellFormed(), annotations: [] }] : text.toWellFormed();
  return { type: 'message', id, role: 'assistant', content, status: id && 'completed', phase };
}

function outlineOf({ parts }: AssistantMessage): Outline {
  const outlines = parts.map((part) => part.type === 'thinking' && objectAt(part.replay).outline);
  return (outlines.findLast(Array.isArray) ?? []) as Outline;
}

/** The items as the model wrote them. What the outline does not account for follows it, with no ids. */
function assistantItems(message: AssistantMessage, isOwn: boolean): JsonObject[] {
  const outline = isOwn ? outlineOf(message) : [];
  const lastMessage = outline.findLast(({ type }) => type === 'message');
  const calls = new Map(callsOf(message).map((call) => [call.id, call]));
  let rest = assistantText(message);
  const items: JsonObject[] = [];
  for (const entry of outline) {
    if (entry.type === 'reasoning') items.push(entry);
    else if (entry.type === 'message') {
      const text = entry === lastMessage ? rest : rest.slice(0, entry.chars);
      rest = rest.slice(text.length + MESSAGE_GAP.length);
      if (text) items.push(messageItem(text, entry));
    } else {
      const call = calls.get(entry.call_id);
      if (call) items.push(callItem(call, entry.id));
      calls.delete(entry.call_id);
    }
  }
  if (rest) items.push(messageItem(rest));
  items.push(...[...calls.values()].map((call) => callItem(call)));
  // The API refuses reasoning that nothing follows.
  return items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
}

function itemsOf(message: Message, model: HttpModel): JsonObject[] {
  if (message.role === 'assistant') return assistantItems(message, message.model === model.name);
  const images = imagesOf(message);
  if (message.role === 'user') {
    return [{ type: 'message', role: 'user', content: inputParts(userContent(message), images) }];
  }
  const output = images.length > 0 ? inputParts(message.text, images) : message.text.toWellFormed();
  return [{ type: 'function_call_output', call_id: safeId(message.callId), output }];
}

/** The output limit that is sent, if one is set. */
export function responsesLimit(model: HttpModel, quirks: ResponsesQuirks, request: ModelRequest): number | undefined {
  const own = model.request?.max_output_tokens;
  const limit = typeof own === 'number' ? own : model.maxOutputTokens;
  return limit && quirks.takesLimit ? Math.max(MIN_OUTPUT_TOKENS, limitWithin(limit, request)) : undefined;
}

function reasoningFields({ effort }: HttpModel, quirks: ResponsesQuirks): JsonObject {
  if (quirks.reasons === false) return {};
  const level = effort === 'off' ? quirks.lowestEffort : effort === 'max' ? quirks.highestEffort : effort;
  const summary = quirks.asksForSummary && effort !== 'off' && (quirks.reasons || effort) ? 'auto' : undefined;
  return { include: ['reasoning.encrypted_content'], reasoning: (level || summary) && { effort: level, summary } };
}

/** Nothing is stored on the server. `input` comes last, so that each body extends the one before it. */
export function responsesBody(model: HttpModel, quirks: ResponsesQuirks, request: ModelRequest): object {
  const { system } = request;
  const isInInput = system && quirks.systemAs !== 'instructions';
  // Left to its default, `strict` makes every optional parameter a required one.
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: 'function',
    name,
    description,
    parameters,
    strict: false,
  }));
  return {
    model: model.id,
    stream: true,
    store: false,
    prompt_cache_key: conversationId(request),
    ...reasoningFields(model, quirks),
    ...(quirks.systemAs === 'instructions' && { instructions: system }),
    ...(tools.length > 0 && { tools }),
    ...model.request,
    max_output_tokens: responsesLimit(model, quirks, request),
    input: [
      ...(isInInput ? [{ type: 'message', role: quirks.systemAs, content: inputParts(system, []) }] : []),
      ...request.messages.flatMap((message) => itemsOf(message, model)),
    ],
  };
}
