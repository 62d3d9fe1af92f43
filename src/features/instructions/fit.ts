import { wayBack } from '../../core/long-output.ts';
import { estimateTokens, fitTokens } from '../../core/tokens.ts';

export interface Instructions {
  /** The file as the user would name it, which is also its id for `read_output`. */
  name: string;
  text: string;
}

/** Before a heading, a paragraph, a line, a sentence or a word: the first kind that loses little. */
const BREAKS = ['\n#', '\n\n', '\n', '. ', ' '];
const MIN_KEPT_SHARE = 0.7;

function startOf(text: string, maxChars: number): string {
  const start = text.slice(0, maxChars);
  const ends = BREAKS.map((mark) => start.lastIndexOf(mark) + 1);
  const kept = start.slice(
    0,
    ends.find((end) => end >= maxChars * MIN_KEPT_SHARE),
  );
  // Half a block of code would swallow the note after it.
  const fences = [...kept.matchAll(/^ *```/gm)];
  const openAt = fences.length % 2 === 1 ? (fences.at(-1)?.index ?? 0) : 0;
  return (openAt > maxChars / 2 ? kept.slice(0, openAt) : kept).trimEnd().toWellFormed();
}

/** The most tokens that one text may take. Small ones stay whole, and the large ones share the rest. */
function shareOf(sizes: number[], maxTokens: number): number {
  let left = maxTokens;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - at));
    if (size > share) return share;
    left -= size;
  }
  return maxTokens;
}

/** Each text under its heading, all within `maxTokens`, and the names of those that had to be cut. */
export function fitInstructions(
  all: Instructions[],
  maxTokens: number,
  headingOf: (name: string) => string,
): { sections: string[]; cut: string[] } {
  const sizes = all.map(({ name, text }) => estimateTokens(`${headingOf(name)}\n${text}`));
  const share = shareOf(sizes, maxTokens);
  const cut: string[] = [];
  const sections = all.map(({ name, text }, at) => {
    const heading = headingOf(name);
    const noteAt = (offset: number): string => `[Cut. recall searches the rest, or ${wayBack(name, offset)}]`;
    const frameTokens = estimateTokens(`${heading}\n\n${noteAt(text.length)}`);
    if ((sizes[at] as number) <= Math.max(share, frameTokens)) return `${heading}\n${text}`;
    cut.push(name);
    const start = fitTokens(text, Math.max(0, share - frameTokens), startOf);
    return [heading, start, noteAt(start.length)].filter(Boolean).join('\n');
  });
  return { sections, cut };
}
