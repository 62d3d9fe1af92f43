import type { HttpModel } from '../../core/model.ts';

const HOSTED_DOMAINS = `
  anthropic.com openai.com openai.azure.com googleapis.com openrouter.ai opencode.ai deepseek.com z.ai
  bigmodel.cn minimax.io minimaxi.com minimax.chat moonshot.ai moonshot.cn kimi.com mistral.ai x.ai groq.com cerebras.ai
  together.xyz together.ai fireworks.ai deepinfra.com aliyuncs.com ollama.com router.huggingface.co api.nvidia.com
  cognitiveservices.azure.com services.ai.azure.com chatgpt.com`
  .trim()
  .split(/\s+/);

/** A service that Oxbow knows by its address, and so has nothing to ask. */
export function isHostedService({ baseUrl }: Pick<HttpModel, 'baseUrl'>): boolean {
  const host = `.${new URL(baseUrl).hostname}`;
  return HOSTED_DOMAINS.some((domain) => host.endsWith(`.${domain}`));
}
