// For a server that takes no tools: they are taught in the prompt, and calls and results are written as text.
import {
  type AssistantMessage,
  assistantText,
  callsOf,
  imagesOf,
  type Message,
  type ToolMessage,
  type UserMessage,
  userContent,
} from '../../core/message.ts';
import type { ModelRequest } from '../../core/model.ts';
import { writeCalls } from '../embedded/call-syntax.ts';
import { replyGrammar } from '../embedded/reply-grammar.ts';
import { RESULT_TAG, TAUGHT_SYNTAX, taughtResult, teachTools } from '../embedded/tool-lessons.ts';

function withCallsAsText(message: AssistantMessage): AssistantMessage {
  const calls = callsOf(message);
  if (calls.length === 0) return message;
  const gap = /\S/.test(assistantText(message).slice(-1)) ? TAUGHT_SYNTAX.gap : '';
  const others = message.parts.filter((part) => part.type !== 'call');
  return { ...message, parts: [...others, { type: 'text', text: gap + writeCalls(TAUGHT_SYNTAX, calls) }] };
}

/** Only an attachment can carry an image in a user's message. */
function asAttachment({ callId, text, images }: ToolMessage): UserMessage {
  const attachment = { callId, kind: 'path', subject: 'the file that you read', text: 'An image.', images } as const;
  return { role: 'user', text: taughtResult(text), attachment };
}

/** `original` with no tools, and only the user and the assistant. */
export function withToolsInPrompt(original: ModelRequest): ModelRequest {
  const request = original.tools.length > 0 ? teachTools(original) : original;
  const messages: Message[] = [];
  for (const message of request.messages) {
    if (message.role === 'assistant') {
      messages.push(withCallsAsText(message));
      continue;
    }
    const last = messages.at(-1);
    if (imagesOf(message).length > 0) {
      messages.push(message.role === 'user' ? message : asAttachment(message));
      continue;
    }
    const text = message.role === 'user' ? userContent(message) : taughtResult(message.text);
    if (last?.role === 'user' && !last.attachment) last.text += `\n\n${text}`;
    else messages.push({ role: 'user', text });
  }
  if (original.tools.length === 0) return { ...request, messages };
  // Left alone, a small model invents tools, and then their results.
  const replyForm = { grammar: replyGrammar(TAUGHT_SYNTAX, undefined, original.tools), stop: [RESULT_TAG] };
  return { ...request, messages, replyForm };
}
