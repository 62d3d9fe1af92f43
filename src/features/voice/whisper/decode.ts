import type { Decoder } from './network.ts';

/** A model's generation_config.json. An English-only model has no use for languages and tasks. */
export interface Generation {
  decoder_start_token_id: number;
  eos_token_id: number;
  no_timestamps_token_id: number;
  suppress_tokens?: number[];
  is_multilingual?: boolean;
  lang_to_id?: Record<string, number>;
  task_to_id?: { transcribe: number };
}

/** The decoder has 448 places, of which the opening takes four. */
const MAX_TOKENS = 440;
const LOOP = { repeats: 4, tokens: 16 };
/** Whisper's own rule: it doubts that there is speech, and is unsure of the words too. */
const NO_SPEECH = { chance: 0.6, logChanceOfWords: -1 };

function logChance(scores: Float32Array, token: number): number {
  const own = scores[token] as number;
  let sum = 0;
  for (let at = 0; at < scores.length; at++) sum += Math.exp((scores[at] as number) - own);
  return -Math.log(sum);
}

/** The token that would carry on a phrase that has been repeated too often. */
function loopingToken(tokens: number[]): number | undefined {
  for (let period = 1; period * LOOP.repeats <= tokens.length; period++) {
    const length = Math.max(period * LOOP.repeats, LOOP.tokens);
    const tail = tokens.slice(-length);
    if (tail.length === length && tail.every((token, at) => token === tail[at % period])) return tokens.at(-period);
  }
  return undefined;
}

/** Takes the likeliest token at each step. Without `language` it detects one. Gives nothing if there is no speech. */
export async function decode(
  next: Decoder,
  generation: Generation,
  language: string | undefined,
): Promise<{ tokens: number[]; language: string } | undefined> {
  const { eos_token_id: end, no_timestamps_token_id: noTimestamps, lang_to_id: languages = {} } = generation;
  let scores = await next([generation.decoder_start_token_id]);
  // The token for "no speech" stands just before this one in every vocabulary.
  const noSpeech = Math.exp(logChance(scores, noTimestamps - 1));
  const opening = [noTimestamps];
  let spoken = 'en';
  if (generation.is_multilingual && generation.task_to_id) {
    const [likeliest] = Object.entries(languages).sort(([, a], [, b]) => (scores[b] as number) - (scores[a] as number));
    spoken = language ?? likeliest?.[0].slice(2, -2) ?? spoken;
    opening.unshift(languages[`<|${spoken}|>`] as number, generation.task_to_id.transcribe);
  }
  // With a cache, the exported decoder reads one token at a time.
  for (const token of opening) scores = await next([token]);

  const tokens: number[] = [];
  let certainty = 0;
  while (tokens.length < MAX_TOKENS) {
    // All tokens after `end` are markers.
    const allowed = scores.subarray(0, tokens.length > 0 ? end + 1 : end);
    for (const token of [...(generation.suppress_tokens ?? []), loopingToken(tokens) ?? -1])
      allowed[token] = Number.NEGATIVE_INFINITY;
    let best = 0;
    for (let at = 1; at < allowed.length; at++) if ((allowed[at] as number) > (allowed[best] as number)) best = at;
    if (noSpeech > NO_SPEECH.chance) certainty += logChance(scores, best);
    if (best === end) break;
    tokens.push(best);
    scores = await next([best]);
  }
  return certainty / (tokens.length + 1) < NO_SPEECH.logChanceOfWords ? undefined : { tokens, language: spoken };
}
