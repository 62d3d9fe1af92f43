// What Oxbow adds for a server that it has recognised.
import { ProviderError } from '../../core/errors.ts';
import { hasImages } from '../../core/message.ts';
import {
  type HttpModel,
  type ModelRequest,
  type Provider,
  type ServerKind,
  thinkingBudgetOf,
} from '../../core/model.ts';
import { hostOf } from '../failures.ts';
import type { ServerReport } from './report.ts';
import { namingOverflows } from './silent-overflow.ts';
import { boundThinking } from './thinking-bound.ts';
import { tokensIfCut } from './truncation.ts';

/** Where the server counts the tokens itself, Oxbow steps in only if an older version lets them run on. */
const CHARS_PER_TOKEN: Record<ServerKind, number> = { ollama: 4, 'lm-studio': 4, 'llama-server': 8, vllm: 8 };

async function adapterFor(model: HttpModel, kind: ServerKind, report: ServerReport): Promise<Provider> {
  if (kind === 'ollama') return (await import('../ollama/provider.ts')).ollamaProvider(model, report);
  if (model.wire === 'anthropic') return (await import('../anthropic/provider.ts')).anthropicProvider(model);
  if (model.wire === 'responses') return (await import('../responses/provider.ts')).responsesProvider(model);
  return (await import('./dialect.ts')).selfHostedChat(model, kind, report.model?.id);
}

/** Servers accept these and then hide them from the model, which would leave the user to wonder. */
function unseenIn(request: ModelRequest, { kind, model: served }: ServerReport): 'tools' | 'images' | undefined {
  if (kind === 'llama-server' && served?.takesTools === false && request.tools.length > 0) return 'tools';
  return served?.takesImages === false && hasImages(request.messages) ? 'images' : undefined;
}

export async function selfHostedProvider(model: HttpModel, kind: ServerKind, report: ServerReport): Promise<Provider> {
  const budget = thinkingBudgetOf(model, report.isOnCpu ?? false);
  let provider = await adapterFor({ ...model, thinkingBudget: budget }, kind, report);
  if (budget !== undefined) {
    const withoutThinking = await adapterFor({ ...model, effort: 'off' }, kind, report);
    provider = boundThinking(provider, withoutThinking, budget, CHARS_PER_TOKEN[kind]);
  }
  let hasWarned = false;

  return {
    async countTokens(request, signal) {
      // The count would lack an image's tokens, and asking a router would load its model.
      const isCountable = report.model?.isLoaded && !hasImages(request.messages) && !unseenIn(request, report);
      return isCountable ? provider.countTokens?.(request, signal) : undefined;
    },
    async *stream(request, signal) {
      const unseen = unseenIn(request, report);
      if (unseen) throw new ProviderError('rejected', `${model.id} at ${hostOf(model)} does not support ${unseen}.`);
      for await (const event of namingOverflows(model, report, request, provider.stream(request, signal))) {
        const read = event.type === 'finish' && !hasWarned && event.usage?.inputTokens;
        const sent = read && tokensIfCut(request, read);
        if (sent) {
          hasWarned = true;
          const text =
            `${hostOf(model)} read ${read} tokens of a prompt of some ${sent} or more, so the model may have missed a part. ` +
            'Update the server, or set the model’s context_window to what it really holds.';
          yield { type: 'notice', level: 'warning', text };
        }
        yield event;
      }
    },
  };
}
