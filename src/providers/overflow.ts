// How servers say that a prompt does not fit, and which sizes they name.
import type { OverflowSizes } from '../core/errors.ts';

/** Limits on a request's bytes, which say nothing of the window. */
export const TOO_MANY_BYTES = ['request_too_large', 'decoded body exceeds'];

export const TOO_MANY_TOKENS = [
  '(prompt|input) (is )?too long',
  'context.length.exceeded',
  'context.window.exceeded',
  'exceeds? (the )?context (window|length|limit)',
  'maximum (context|prompt|model|allowed input) length',
  '"code":\\s*"?1261\\b',
  'prompt exceeds max length',
  'context window exceeds limit',
  'input token count.{0,80}exceeds the maximum',
  'prompt token count.{0,20}exceeds the limit',
  'input tokens exceed the configured limit',
  'exceeded model token limit',
  'range of input length should be',
  'reduce the length of the messages',
  'exceed_context_size_error',
  'exceeds the available context size',
  'context size has been exceeded',
  "(greater|longer) than the (model's )?context length",
  'context length of only',
  'cannot truncate prompt',
];

/** `#` stands for the figure. The first wording that is found counts. */
const WINDOW = [
  'n_ctx\\W+#',
  'available context size \\(#',
  'tokens > # maximum',
  'exceed context limit: \\d+ \\+ \\d+ > #',
  '(?:context|prompt|model|allowed input) length (?:is |of only |of |\\()#',
  'model with # maximum context length',
  'maximum number of tokens allowed \\(?#',
  '(?:exceeds? the (?:configured )?limit of|model token limit:) #',
  'range of input length should be \\[1, #',
];

/** vLLM's "at least N input tokens" is left out: that is the window, plus one, less the output limit. */
const PROMPT = [
  'n_prompt_tokens\\W+#',
  'request \\(# tokens\\) exceeds',
  'prompt is too long: #',
  'exceed context limit: #',
  'messages resulted in #',
  '(?:request has|(?:request|prompt) contains) # (?:input )?tokens',
  '# tokens from the input messages',
  '(?:input token count|input length|the input|prompt) \\((?:length )?#',
  '(?:prompt token count of|input length) #',
  'keep the first #',
  'n_keep\\W+#',
];
/** OpenAI and OpenRouter give a total, and then its parts. */
const TOTAL = ['you requested (?:about )?# tokens'];
const OUTPUT_PART = ['# (?:in|for) the (?:completion|output)'];

/** The figure in the first of `wordings` that `text` has. */
export function figureIn(text: string, wordings: string[]): number | undefined {
  for (const wording of wordings) {
    const digits = new RegExp(wording.replace('#', '\\b(\\d{1,3}(?:,\\d{3}){1,2}\\b|\\d{1,9})'), 'i').exec(text)?.[1];
    if (digits) return Number(digits.replaceAll(',', '')) || undefined;
  }
  return undefined;
}

export function overflowSizes(body: string): OverflowSizes {
  // Servers written in Go escape ">", and each gateway on the way escapes the backslash again.
  const text = body.replace(/\\{1,8}u003e/gi, '>');
  const total = figureIn(text, TOTAL);
  const prompt = figureIn(text, PROMPT) ?? (total && total - (figureIn(text, OUTPUT_PART) ?? 0));
  return { window: figureIn(text, WINDOW), prompt };
}
