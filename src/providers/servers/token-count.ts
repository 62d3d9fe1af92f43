import type { JsonObject } from '../../core/json.ts';
import type { HttpModel } from '../../core/model.ts';
import { lookUp } from './api.ts';

/** The tokens that llama-server makes of a chat request. Neither route takes a slot, so its cache stays as it is. */
export async function countAtLlamaServer(
  model: HttpModel,
  body: object,
  signal: AbortSignal,
): Promise<number | undefined> {
  const rendered = await lookUp<{ prompt?: string }>(model, '/apply-template', signal, body as JsonObject);
  if (typeof rendered?.prompt !== 'string') return undefined;
  const text = { model: model.id, content: rendered.prompt, add_special: true, parse_special: true };
  return (await lookUp<{ tokens?: number[] }>(model, '/tokenize', signal, text))?.tokens?.length;
}
