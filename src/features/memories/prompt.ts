import type { Notify } from '../../core/question.ts';
import { estimateTokens } from '../../core/tokens.ts';
import { describeError, isExpected } from '../../system/log.ts';
import { type MemoryFiles, readMemories, SCOPES } from './store.ts';

const WINDOW_SHARE = 0.05;
const MAX_TOKENS = 4000;
const HEADING =
  'When the user corrects you or tells you a lasting preference or fact, call remember {"text": …}. Your memories:';
const MORE = '[recall searches the older ones.]';

/** Those of each scope, oldest first. A file that cannot be read is named, and counts as empty. */
export function readAll(files: MemoryFiles, notify: Notify): string[][] {
  return SCOPES.map((scope) => {
    try {
      return readMemories(files[scope]);
    } catch (error) {
      if (!isExpected(error)) throw error;
      notify('warning', describeError(error));
      return [];
    }
  });
}

/** The newest of each list in turn, as far as their share of the window holds them. The project's come last. */
export function memorySection(lists: string[][], window: number): { text: string; leftOut: number } {
  let left = Math.min(MAX_TOKENS, window * WINDOW_SHARE) - estimateTokens(HEADING + MORE);
  const kept: string[][] = lists.map(() => []);
  for (let age = 1; left > 0 && lists.some((list) => age <= list.length); age++) {
    for (const [at, list] of lists.entries()) {
      const line = age <= list.length ? `- ${list.at(-age)}` : '';
      const tokens = estimateTokens(line) + 1;
      if (!line || tokens > left) continue;
      left -= tokens;
      kept[at]?.unshift(line);
    }
  }
  const lines = kept.toReversed().flat();
  const leftOut = lists.flat().length - lines.length;
  const end = leftOut > 0 ? [MORE] : lines.length > 0 ? [] : ['(none)'];
  return { text: [HEADING, ...lines, ...end].join('\n'), leftOut };
}
