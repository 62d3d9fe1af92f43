// A patch as the user sees it.
import { isUtf8 } from 'node:buffer';
import { isBinary } from '../../core/binary.ts';
import type { FileDiff } from '../../core/git-service.ts';
import { hunksOf, type RawHunk, type Section, sidesOf } from '../../system/git-patch.ts';

export const MAX_DIFF_BYTES = 20e6;
const MAX_LINE_CHARS = 2000;
const MODES: Record<string, string> = {
  100644: 'a plain file',
  100755: 'executable',
  120000: 'a symbolic link',
  160000: 'a submodule',
};

export type Content = Omit<FileDiff, 'version'>;

export const noteOnly = (note: string): Content => ({ hunks: [], notes: [note] });
export const TOO_LARGE = `Too large to show: over ${MAX_DIFF_BYTES / 1e6} MB.`;
export const BINARY = 'A binary file.';
const AS_LATIN_1 = 'Lines that are not UTF-8 are shown as Latin-1. Their bytes are kept.';

function lineNotes(lines: string[]): string[] {
  const ends = { '+': new Set<string>(), '-': new Set<string>() };
  let unended = '';
  for (const [at, line] of lines.entries()) {
    const sign = line[0];
    if (sign !== '+' && sign !== '-') continue;
    if (lines[at + 1]?.[0] === '\\') unended += sign;
    else ends[sign].add(line.endsWith('\r') ? 'CRLF' : 'LF');
  }
  const [before, after] = [ends['-'], ends['+']].map((kinds) => [...kinds].sort().join(' and '));
  return [
    before && after && before !== after && `Line endings change from ${before} to ${after}.`,
    unended === '+' && 'It ends with no line break.',
    unended === '-' && after && 'It now ends with a line break.',
    lines.some((line) => line.length > MAX_LINE_CHARS) && `Lines are cut at ${MAX_LINE_CHARS} characters.`,
  ].filter((note) => typeof note === 'string' && note !== '') as string[];
}

/** `raw` hold a character for each byte. A line that is not UTF-8 stays so, and then a change of any byte shows. */
export function describeHunks(raw: RawHunk[], notes: string[] = []): Content {
  let hasLatin1 = false;
  const decode = (line: string): string => {
    const bytes = /[\x80-\xff]/.test(line) ? Buffer.from(line, 'latin1') : undefined;
    if (bytes && isUtf8(bytes)) return bytes.toString();
    hasLatin1 ||= bytes !== undefined;
    return line;
  };
  const hunks = raw.map((hunk) => ({ ...hunk, lines: hunk.lines.map(decode) }));
  const cut = (line: string): string =>
    line.length > MAX_LINE_CHARS ? `${line.slice(0, MAX_LINE_CHARS).toWellFormed()}…` : line;
  return {
    hunks: hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.filter((line) => line[0] !== '\\').map(cut) })),
    notes: [...notes, ...(hasLatin1 ? [AS_LATIN_1] : []), ...lineNotes(hunks.flatMap((hunk) => hunk.lines))],
  };
}

export function describeSections(sections: Section[]): Content {
  const sides = sections.map(sidesOf);
  const [before, after] = [sides[0]?.old.mode, sides.at(-1)?.new.mode];
  const notes: string[] = [];
  if (before && after && before !== after) notes.push(`It was ${MODES[before]}, and is now ${MODES[after]}.`);
  else if ((after ?? before) === '120000') notes.push('A symbolic link.');
  if (sections.some(({ header }) => /^Binary files /m.test(header))) notes.push(BINARY);
  return describeHunks(
    sections.flatMap(({ body }) => hunksOf(body)),
    notes,
  );
}

export function describeNewFile(bytes: Buffer): Content {
  if (isBinary(bytes)) return noteOnly(BINARY);
  if (bytes.length === 0) return noteOnly('An empty file.');
  const lines = bytes
    .toString('latin1')
    .split('\n')
    .map((line) => `+${line}`);
  if (lines.at(-1) === '+') lines.pop();
  else lines.push('\\');
  return describeHunks([{ oldStart: 1, newStart: 1, lines }]);
}
