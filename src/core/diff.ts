import { structuredPatch } from 'diff';
import type { DiffDisplay, DiffHunk, PatchedFile } from './display.ts';

export const CONTEXT_LINES = 3;
/** Past this many changed lines, working out which ones stayed takes too long, and all count as new. */
export const MAX_DIFF_EDITS = 1000;

export interface DiffLimits {
  lines: number;
  chars: number;
  lineChars: number;
}

export const PREVIEW_LIMITS: DiffLimits = { lines: 10_000, chars: 1e6, lineChars: Number.POSITIVE_INFINITY };
export const STORED_LIMITS: DiffLimits = { lines: 100, chars: 4000, lineChars: 1000 };

function rawHunks(before: string, after: string): DiffHunk[] {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_DIFF_EDITS };
  const patch = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined;
  if (patch) return patch.hunks;
  const marked = (mark: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line)
      : [];
  return [{ oldStart: 1, newStart: 1, lines: [...marked('-', before), ...marked('+', after)] }];
}

export function hunksBetween(before: string, after: string): DiffHunk[] {
  return rawHunks(before, after).map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    lines: lines.filter((line) => line[0] !== '\\').map((line) => line.replace(/\r$/, '')),
  }));
}

/** The start of `diff`, with a count of the lines left out. */
export function limitDiff(diff: DiffDisplay, limits: DiffLimits): DiffDisplay {
  const hunks: DiffHunk[] = [];
  let [linesLeft, charsLeft, omitted] = [limits.lines, limits.chars, 0];
  for (const hunk of diff.hunks) {
    const lines: string[] = [];
    for (const line of hunk.lines) {
      const shown = line.length > limits.lineChars ? `${line.slice(0, limits.lineChars).toWellFormed()}…` : line;
      charsLeft -= shown.length;
      if (--linesLeft < 0 || charsLeft < 0) break;
      lines.push(shown);
    }
    omitted += hunk.lines.length - lines.length;
    if (lines.length > 0) hunks.push({ ...hunk, lines });
  }
  return omitted > 0 ? { ...diff, hunks, omitted } : { ...diff, hunks };
}

/** The files share `limits` evenly, and a short diff leaves its room to those after it. */
export function shareLimits(files: PatchedFile[], limits: DiffLimits): PatchedFile[] {
  let { lines, chars } = limits;
  return files.map((file, at, { length }) => {
    if (!file.diff) return file;
    const diff = limitDiff(file.diff, { ...limits, lines: lines / (length - at), chars: chars / (length - at) });
    const kept = diff.hunks.flatMap((hunk) => hunk.lines);
    lines -= kept.length;
    chars -= kept.join('').length;
    return { ...file, diff };
  });
}
