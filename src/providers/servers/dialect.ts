// The fields that vLLM, llama-server and LM Studio each obey in a Chat Completions request.
import { isJsonObject, type JsonObject } from '../../core/json.ts';
import type { HttpModel, Provider, ServerKind } from '../../core/model.ts';
import { chatProvider } from '../chat/provider.ts';
import { type ChatQuirks, level } from '../chat/quirks.ts';
import { type Preset, presetFor, samplingOf } from '../presets.ts';
import { countAtLlamaServer } from './token-count.ts';

const ENABLE_THINKING = { on: { enable_thinking: true }, off: { enable_thinking: false } };
const BUDGET_FIELDS: Partial<Record<ServerKind, string>> = {
  'llama-server': 'thinking_budget_tokens',
  vllm: 'thinking_token_budget',
};

function templateArguments({ effort, request }: HttpModel, preset: Preset | undefined): JsonObject | undefined {
  const own = request?.chat_template_kwargs;
  const ownLevel = effort && preset?.levels?.[effort];
  const { on, off } = preset?.thinkingSwitch ?? ENABLE_THINKING;
  const all = {
    ...preset?.templateArguments,
    ...(effort && !preset?.neverThinks && (effort === 'off' && !ownLevel ? off : on)),
    ...(ownLevel && { reasoning_effort: ownLevel }),
    ...(isJsonObject(own) && own),
  };
  return Object.keys(all).length > 0 ? all : undefined;
}

/** `servedId` is the server's own id for the model, which llama-server lets the user leave out or misspell. */
export function selfHostedChat(model: HttpModel, kind: ServerKind, servedId = model.id): Provider {
  const preset = presetFor(servedId) ?? presetFor(model.id);
  const { repeat_penalty, ...sampling } = samplingOf(preset, model);
  const quirks: Partial<ChatQuirks> = {
    fields: {
      ...sampling,
      [kind === 'vllm' ? 'repetition_penalty' : 'repeat_penalty']: repeat_penalty,
      ...(kind === 'llama-server' && { return_progress: true }),
    },
    effortFields(effort) {
      // LM Studio drops a template's arguments, and vLLM builds gpt-oss's prompt without a template.
      const needsField = kind === 'lm-studio' ? !preset?.neverThinks : kind === 'vllm' && preset?.levels?.off;
      return needsField ? { reasoning_effort: (effort === 'off' && preset?.levels?.off) || level(effort) } : {};
    },
    budgetField: preset?.neverThinks || model.effort === 'off' ? undefined : BUDGET_FIELDS[kind],
    takesGrammar: kind === 'llama-server',
    strictRoles: preset?.strictRoles,
  };
  if (kind === 'lm-studio') return chatProvider(model, quirks);
  const request = { ...model.request, chat_template_kwargs: templateArguments(model, preset) };
  return chatProvider({ ...model, request }, quirks, kind === 'llama-server' ? countAtLlamaServer : undefined);
}
