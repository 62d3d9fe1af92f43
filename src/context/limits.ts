const MAX_RESERVE = 32_000;
const MAX_RESULT_CHARS = 50_000;
const MIN_RESULT_CHARS = 400;

/** The most tokens that a prompt may take. The rest of the window is the reply's: a sixth of a small one, an eighth of others. */
export function promptLimit(window: number, maxOutputTokens = 0): number {
  const usual = Math.min(MAX_RESERVE, Math.max(window / 8, Math.min(window / 6, 4096)));
  return Math.floor(window - Math.max(usual, Math.min(maxOutputTokens, window / 4)));
}

/** One result may take about a quarter of `room`, the tokens that the system prompt and the tools leave free. */
export function resultChars(room: number): number {
  return Math.max(MIN_RESULT_CHARS, Math.min(MAX_RESULT_CHARS, Math.floor(room * 0.9)));
}
