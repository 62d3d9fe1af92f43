import { diffArrays } from 'diff';
import { MAX_DIFF_EDITS } from '../../core/diff.ts';
import { type ByteString, isBlank } from './byte-string.ts';

/** The file's own bytes for one line of the model's text. */
export interface FileLine {
  /** Blank lines before it that the model left out. */
  gap: ByteString;
  text: ByteString;
  ending: string;
}

/** Pairs each of `oldLines` with its bytes in `matched`. The two may differ in their blank lines. */
export function fileLinesOf(matched: ByteString, oldLines: ByteString[]): FileLine[] {
  const parts = matched.split(/(\r?\n)/);
  let at = 0;
  return oldLines.map((line) => {
    const isBlankHere = (): boolean => isBlank(parts[at] ?? '');
    if (isBlank(line) && !isBlankHere()) return { gap: '', text: '', ending: '' };
    let gap = '';
    while (!isBlank(line) && at < parts.length && isBlankHere()) gap += `${parts[at++]}${parts[at++] ?? ''}`;
    return { gap, text: parts[at++] ?? '', ending: parts[at++] ?? '' };
  });
}

/**
 * Gives a function that writes `newLines` in the place of the file's form of `oldLines`. A line that the model
 * did not change keeps the file's bytes; a new one goes through `restyle` and ends as the line that it replaces.
 */
export function rewriter(
  oldLines: ByteString[],
  newLines: ByteString[],
): (fileLines: FileLine[], firstEnding: string, restyle?: (line: ByteString, at: number) => ByteString) => ByteString {
  const changes = diffArrays(oldLines, newLines, { maxEditLength: MAX_DIFF_EDITS }) ?? [
    { added: true, removed: false, value: newLines },
  ];
  return (fileLines, firstEnding, restyle = (line) => line) => {
    let [result, ending, oldAt, newAt] = ['', firstEnding, 0, 0];
    let replaced: FileLine[] = [];
    for (const { added, removed, value } of changes) {
      const own = added ? replaced : fileLines.slice(oldAt, oldAt + value.length);
      if (!added) oldAt += value.length;
      replaced = removed ? own : [];
      if (removed) continue;
      for (const [at, line] of value.entries()) {
        const fileLine = own[at];
        ending = fileLine?.ending || ending;
        result += (fileLine?.gap ?? '') + (added || !fileLine ? restyle(line, newAt) : fileLine.text);
        if (++newAt < newLines.length) result += ending;
      }
    }
    return result;
  };
}
