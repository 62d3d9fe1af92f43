// How Responses servers and their models differ. Rows that match add up, the later winning.
import type { HttpModel } from '../../core/model.ts';
import type { Lesson } from '../lessons.ts';

export interface ResponsesQuirks {
  /** Where the system prompt goes. From GPT-6.2, `instructions` come after the input and so defeat the cache. */
  systemAs: 'system' | 'developer' | 'instructions';
  /** Undefined when its id does not say, as an Azure deployment's need not. */
  reasons?: boolean;
  asksForSummary: boolean;
  takesLimit: boolean;
  /** What the efforts `off` and `max` are sent as. */
  lowestEffort: string;
  highestEffort: string;
}

const DEFAULTS: ResponsesQuirks = {
  systemAs: 'system',
  asksForSummary: true,
  takesLimit: true,
  lowestEffort: 'none',
  highestEffort: 'high',
};

const ROWS: { url?: RegExp; model?: RegExp; quirks: Partial<ResponsesQuirks> }[] = [
  { model: /^(gpt-[5-9]|o\d)/, quirks: { reasons: true, systemAs: 'developer' } },
  { model: /^gpt-[34]|chat-latest/, quirks: { reasons: false } },
  { model: /^gpt-5\.[2-5]/, quirks: { highestEffort: 'xhigh' } },
  { model: /^gpt-(5\.[6-9]|[6-9])/, quirks: { highestEffort: 'max' } },
  { model: /^o\d|-astra|^gpt-6\.\d+-sol/, quirks: { lowestEffort: 'low' } },
  { url: /\/backend-api\/codex$/, quirks: { reasons: true, systemAs: 'developer', takesLimit: false } },
];

export function quirksOf({ baseUrl, id }: HttpModel): ResponsesQuirks {
  const rows = ROWS.filter((row) => (row.url?.test(baseUrl) ?? true) && (row.model?.test(id) ?? true));
  return Object.assign({}, DEFAULTS, ...rows.map((row) => row.quirks));
}

export const LESSONS: Lesson<ResponsesQuirks>[] = [
  { refusal: /verified to generate reasoning summaries|'reasoning\.summary'/i, quirks: { asksForSummary: false } },
  { refusal: /'none' is not supported/, quirks: { lowestEffort: 'low' } },
  { refusal: /'(max|xhigh)' is not supported/, quirks: { highestEffort: 'high' } },
  { refusal: /encrypted content is not supported|'reasoning\.effort' is not supported/i, quirks: { reasons: false } },
  { refusal: /unsupported parameter\W+max_output_tokens/i, quirks: { takesLimit: false } },
  { refusal: /instructions are required|system messages are not allowed/i, quirks: { systemAs: 'instructions' } },
];
