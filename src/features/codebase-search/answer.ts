import path from 'node:path';
import { roomFor } from '../../core/long-output.ts';
import { plural } from '../../core/text.ts';
import type { ToolOutput } from '../../core/tool.ts';
import type { Line, Ranked } from './rank.ts';

const MAX_FILES = 12;
/** So many are named before any gets a second line. */
const FIRST_FILES = 5;
const MAX_CHARS = 6000;
const MAX_LINE_CHARS = 160;
/** Of the best score: what is below it only shares a common word. */
const LEAST_FILE = 0.3;
const LEAST_LINE = 0.5;
const NOTHING =
  'No file has these words. Try the words that the code would use, or grep. ' +
  'Ignored, secrets and binary files are not searched, nor are those over 1 MB.';

function excerptOf({ number, text, column }: Line): string {
  const start = column > MAX_LINE_CHARS - 40 ? column - 40 : 0;
  const part = text.slice(start).trim();
  const end = part.length > MAX_LINE_CHARS ? '…' : '';
  return `${number}:${start > 0 ? '…' : ''}${part.slice(0, MAX_LINE_CHARS).toWellFormed()}${end}`;
}

/** A copy, as in a build's output, has the same name and the same best lines as a file that ranks higher. */
function withoutCopies(ranked: Ranked[]): Ranked[] {
  const seen = new Set<string>();
  const copies: Ranked[] = [];
  const firsts = ranked.filter((each) => {
    const key = [path.parse(each.file).name, ...each.lines.slice(0, 2).map(({ text }) => text.trim())].join('\n');
    if (seen.has(key)) return void copies.push(each);
    return seen.add(key);
  });
  return [...firsts, ...copies];
}

/** The best files with their best lines, as many as fit in `maxChars`. */
export function answerOf(ranked: Ranked[], show: (file: string) => string, maxChars: number): ToolOutput {
  const least = (ranked[0]?.score ?? 0) * LEAST_FILE;
  const files = withoutCopies(ranked.filter(({ score }) => score >= least)).slice(0, MAX_FILES);
  if (files.length === 0) return { text: NOTHING, summary: 'no files' };
  const pieces = files.flatMap(({ file, lines }, place) => {
    const telling = lines.filter(({ score }) => score >= (lines[0] as Line).score * LEAST_LINE);
    const [first, ...more] = telling.slice(0, place < FIRST_FILES ? undefined : 2);
    const late = place < FIRST_FILES ? 0 : place;
    return [
      { place, number: 0, text: show(file), turn: late },
      ...(first ? [{ place, number: first.number, text: excerptOf(first), turn: late + 0.5 }] : []),
      ...more.map((line, at) => ({ place, number: line.number, text: excerptOf(line), turn: place + 1 + at * 4 })),
    ];
  });
  let room = roomFor(pieces.map(({ text }) => text).join('\n'), Math.min(MAX_CHARS, maxChars));
  const shown = pieces
    .sort((a, b) => a.turn - b.turn)
    .filter(({ text }, at) => {
      room -= text.length + 1;
      return room >= 0 || at === 0;
    })
    .sort((a, b) => a.place - b.place || a.number - b.number);
  return {
    text: shown.map(({ text }) => text).join('\n'),
    summary: plural(shown.filter(({ number }) => number === 0).length, 'file'),
  };
}
