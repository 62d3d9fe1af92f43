import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { JsonObject } from '../../core/json.ts';
import type { HttpModel, ModelRequest } from '../../core/model.ts';
import { level, quirksOf } from '../chat/quirks.ts';
import { messagesOf, toolsOf } from '../chat/request.ts';
import { type Preset, presetFor, samplingOf } from '../presets.ts';
import { bounded, limitWithin } from '../reply-limits.ts';
import type { OllamaModel } from './inspect.ts';
import { userSettings } from './settings.ts';

/** Ollama's own five minutes lose the model, and its cache, while the user reads an answer. */
const KEEP_ALIVE_MINUTES = 30;

/** Ollama's messages are those of Chat Completions, with a few fields in other shapes. */
function nativeMessages(messages: (ChatCompletionMessageParam & { reasoning?: string })[]): object[] {
  const toolNames = new Map<string, string>();
  return messages.map(({ reasoning, ...message }) => {
    if (message.role === 'tool') return { ...message, tool_name: toolNames.get(message.tool_call_id) };
    if (message.role === 'assistant') {
      const tool_calls = message.tool_calls?.flatMap((call, index) => {
        if (call.type !== 'function') return [];
        const { name, arguments: json } = call.function;
        toolNames.set(call.id, name);
        return { id: call.id, function: { index, name, arguments: JSON.parse(json) } };
      });
      return { ...message, thinking: reasoning, tool_calls };
    }
    if (typeof message.content === 'string') return message;
    const parts = message.content ?? [];
    return {
      role: message.role,
      content: parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n'),
      images: parts.flatMap((part) => (part.type === 'image_url' ? part.image_url.url.replace(/^[^,]*,/, '') : [])),
    };
  });
}

/** Ollama refuses to turn on thinking in a model that has none. */
function thinkOf({ effort }: HttpModel, served: OllamaModel, preset: Preset | undefined): boolean | string | undefined {
  if (!effort || served.thinks === false) return undefined;
  if (effort === 'off') return preset?.levels?.off ?? false;
  return preset?.levels?.[effort] ? level(effort) : true;
}

/** `messages` comes last, so that each body extends the one before it. */
export function ollamaBody(model: HttpModel, served: OllamaModel, request: ModelRequest): object {
  const preset = presetFor(model.id);
  const { fields, options } = userSettings(model);
  const sampling = Object.entries(samplingOf(preset, model)).filter(([name]) => !served.ownOptions?.includes(name));
  const staysLonger = (served.expiresAt ?? 0) > Date.now() + KEEP_ALIVE_MINUTES * 60_000;
  const ownOptions: JsonObject = { ...Object.fromEntries(sampling), num_predict: model.maxOutputTokens };
  const allOptions = { ...ownOptions, ...options, num_ctx: served.contextWindow };
  return {
    model: model.id,
    stream: true,
    // Without these two, Ollama drops what does not fit and says nothing.
    truncate: false,
    shift: false,
    keep_alive: staysLonger ? undefined : `${KEEP_ALIVE_MINUTES}m`,
    think: thinkOf(model, served, preset),
    ...fields,
    options: bounded(allOptions, ['num_predict'], (limit) => limitWithin(limit, request)),
    ...(request.tools.length > 0 && { tools: toolsOf(request) }),
    messages: nativeMessages(messagesOf(model, quirksOf(model), request)),
  };
}
