// Turns "replace this text by that" into splices of a file's own bytes. It touches no file.
import { ExpectedError } from '../../core/errors.ts';
import { BOM, type ByteString, encode, isBlank, lineCounter, type Splice } from './byte-string.ts';
import { checkEncodable, checkNothingLeftOut } from './content-checks.ts';
import { findExact, findTolerant, type Span } from './match.ts';
import { nearestLines } from './nearest-lines.ts';
import { type IndentPair, indentOf, reindenter } from './reindent.ts';
import { fileLinesOf, rewriter } from './rewrite.ts';

const MAX_PLACES_NAMED = 10;
const MAX_REPLACEMENTS = 100_000;
/** How far around a match its white space and the file's style are looked for. */
const NEARBY_BYTES = 2000;

export interface Content {
  bytes: ByteString;
  isUtf8: boolean;
  /** No error may quote it. */
  isSecret?: boolean;
}

export interface Replacement {
  oldText: string;
  newText: string;
  all: boolean;
}

export interface Edit {
  splices: Splice[];
  isExact: boolean;
}

export function planEdit({ bytes, isUtf8, isSecret }: Content, { oldText, newText, all }: Replacement): Edit {
  checkEncodable(newText, isUtf8);
  checkEncodable(oldText, isUtf8);
  checkNothingLeftOut(oldText, newText);
  const skipped = bytes.startsWith(BOM) ? BOM.length : 0;
  const source = bytes.slice(skipped);
  const plain = (text: string): ByteString => encode(text).replaceAll('\r\n', '\n');
  const [from, to] = [plain(oldText), plain(newText)];
  if (!from) throw new ExpectedError('old_text is empty. To insert, give a neighbouring line in both texts.');
  if (from === to) throw new ExpectedError('old_text and new_text are the same, so nothing would change.');

  const exact = findExact(source, from, { max: (all ? MAX_REPLACEMENTS : MAX_PLACES_NAMED) + 1, overlapping: !all });
  const isExact = exact.length > 0;
  const spans = isExact ? exact : findTolerant(source, from, isUtf8, MAX_PLACES_NAMED + 1);
  if (spans.length > MAX_REPLACEMENTS) {
    throw new ExpectedError(`old_text is in more than ${MAX_REPLACEMENTS} places. Use bash (sed) for so many.`);
  }
  if (spans.length > 1 && !(all && isExact)) throw ambiguous(source, spans, isExact);
  if (!isUtf8 && spans.some(({ start }) => maySplitCharacter(source, start))) {
    throw new ExpectedError('The file is not UTF-8, and old_text may start inside a character. Start it elsewhere.');
  }
  const splices = isExact
    ? exactSplices(source, spans, from, to)
    : spans.flatMap((span) => tolerantSplice(source, span, from, to) ?? []);
  if (splices.length === 0) throw notFound(source, from, to, isSecret);
  return {
    splices: splices.map(({ start, end, text }) => ({ start: start + skipped, end: end + skipped, text })),
    isExact,
  };
}

/** In GBK, Shift JIS and Big5, the later bytes of a character can look like ASCII. */
function maySplitCharacter(source: ByteString, at: number): boolean {
  return at > 0 && /^[\x80-\xff][0-9@-~]/.test(source.slice(at - 1, at + 1));
}

/** Gives the ending of the line at each offset, in ascending order. A last line takes that of the one before. */
function endingFinder(source: ByteString): (offset: number) => string {
  const last = source.lastIndexOf('\n');
  let newline = -1;
  return (offset) => {
    if (newline < offset) newline = offset > last ? last : source.indexOf('\n', offset);
    return source[newline - 1] === '\r' ? '\r\n' : '\n';
  };
}

function exactSplices(source: ByteString, spans: Span[], from: ByteString, to: ByteString): Splice[] {
  const oldLines = from.split('\n');
  const rewrite = rewriter(oldLines, to.split('\n'));
  const endingAt = endingFinder(source);
  return spans.map(({ start, end }) => ({
    start,
    end,
    text: rewrite(fileLinesOf(source.slice(start, end), oldLines), endingAt(start)),
  }));
}

/** Widens a tolerant match over as much of the white space around it as `from` has. */
function widen(source: ByteString, { start, end }: Span, from: ByteString): Span {
  const lines = from.split('\n');
  const first = lines.findIndex((line) => !isBlank(line));
  const breaksAfter = lines.length - 1 - lines.findLastIndex((line) => !isBlank(line));
  const lead = first > 0 ? `(\\r?\\n[ \\t]*){0,${first}}` : indentOf(from) && '[ \\t]*';
  const trail = breaksAfter > 0 ? `([ \\t]*\\r?\\n){0,${breaksAfter}}` : /[ \t]$/.test(from) ? '[ \\t]*' : '';
  const before = new RegExp(`${lead}$`).exec(source.slice(Math.max(0, start - NEARBY_BYTES), start))?.[0] ?? '';
  const after = new RegExp(`^${trail}`).exec(source.slice(end, end + NEARBY_BYTES))?.[0] ?? '';
  return { start: start - before.length, end: end + after.length };
}

/** Undefined when the match nests its lines otherwise than `from` does. */
function tolerantSplice(source: ByteString, match: Span, from: ByteString, to: ByteString): Splice | undefined {
  const [oldLines, newLines] = [from.split('\n'), to.split('\n')];
  // Indentation after the last line break belongs to the next line, which keeps its own.
  if (oldLines.length > 1 && isBlank(oldLines.at(-1) ?? '') && newLines.at(-1) === oldLines.at(-1)) {
    newLines[newLines.length - 1] = oldLines[oldLines.length - 1] = '';
  }
  const { start, end } = widen(source, match, from);
  const nearby = source
    .slice(Math.max(0, start - NEARBY_BYTES), end + NEARBY_BYTES)
    .split('\n')
    .slice(start > NEARBY_BYTES ? 1 : 0);

  function spliceFrom(at: number, startsLine: boolean): Splice | undefined {
    const fileLines = fileLinesOf(source.slice(at, end), oldLines);
    const hasIndent = (index: number): boolean => startsLine || index > 0;
    const pairs = oldLines.flatMap((line, index): IndentPair[] =>
      hasIndent(index) && !isBlank(line) ? [[indentOf(line), indentOf(fileLines[index]?.text ?? '')]] : [],
    );
    const reindent = reindenter(pairs, newLines, nearby);
    if (!reindent) return undefined;
    const restyle = (line: ByteString, index: number): ByteString => (hasIndent(index) ? reindent(line) : line);
    return { start: at, end, text: rewriter(oldLines, newLines)(fileLines, endingFinder(source)(at), restyle) };
  }

  const lineStart = start === 0 ? 0 : source.lastIndexOf('\n', start - 1) + 1;
  if (!isBlank(source.slice(lineStart, start)) || isBlank(oldLines[0] ?? '')) return spliceFrom(start, false);
  // A first line with no indentation was either sent so, with the whole block, or copied from its first word.
  return spliceFrom(lineStart, true) ?? (indentOf(from) ? undefined : spliceFrom(start, false));
}

function ambiguous(source: ByteString, spans: Span[], isExact: boolean): ExpectedError {
  const lineAt = lineCounter(source);
  const lines = new Set(spans.slice(0, MAX_PLACES_NAMED).map(({ start }) => lineAt(start)));
  const count = spans.length > MAX_PLACES_NAMED ? `more than ${MAX_PLACES_NAMED}` : spans.length;
  const places = `${count} places (line ${[...lines].join(', ')})`;
  return new ExpectedError(
    isExact
      ? `old_text is in ${places}. Add neighbouring lines to pick one, or set replace_all.`
      : `old_text is in ${places}, with other white space or punctuation. Copy it exactly, with neighbouring lines.`,
  );
}

function notFound(source: ByteString, from: ByteString, to: ByteString, isSecret = false): ExpectedError {
  const isApplied = to.length > 20 && findExact(source, to, { max: 1, overlapping: false }).length > 0;
  const nearest = !isSecret && nearestLines(source, from.split('\n'));
  return new ExpectedError(
    `old_text is not in the file${isApplied ? ', but new_text is: the edit may have been made already' : ''}. ` +
      (nearest ? `Copy it from the nearest lines, without their numbers:\n${nearest}` : 'Read the file and copy it.'),
  );
}
