// Finds text in a file by folding both to a plain form, and traces each match back to the file's own bytes.
import type { ByteString } from './byte-string.ts';

export interface Span {
  start: number;
  end: number;
}

interface Fold {
  pattern: RegExp;
  /** Always one character. */
  to(found: string): string;
}

function plainForm(found: string): string {
  if (found.includes('\n')) return '\n';
  if (!found.startsWith('\xe2')) return ' ';
  const code = found.charCodeAt(2);
  if (code >= 0x98 && code <= 0x9f) return code < 0x9c ? "'" : '"';
  return code >= 0x90 && code <= 0x95 ? '-' : ' ';
}

const LINE_ENDINGS: Fold = { pattern: /\r\n/g, to: () => '\n' };
const WHITE_SPACE: Fold = { pattern: /[ \t\r\n]{2,}|\t/g, to: plainForm };
/** Also the UTF-8 of typographic spaces, dashes and quotes. */
const PUNCTUATION: Fold = {
  pattern: /[ \t\r\n]{2,}|\t|\xc2\xa0|\xe2\x80[\x80-\x8a\x90-\x95\x98-\x9f\xaf]/g,
  to: plainForm,
};

/** Maps ascending offsets in the folded text to offsets in `source`. */
function unfolder(source: ByteString, { pattern }: Fold): (offset: number) => number {
  const folds = source.matchAll(pattern);
  let next = folds.next().value;
  let shift = 0;
  return (offset) => {
    for (; next && next.index - shift < offset; next = folds.next().value) shift += next[0].length - 1;
    return offset + shift;
  };
}

export interface Search {
  /** Stops after so many. */
  max: number;
  /** Counts matches that overlap, as a test of uniqueness must. */
  overlapping: boolean;
}

function find(
  source: ByteString,
  needle: ByteString,
  fold: Fold,
  { max, overlapping }: Search,
  fits: (before: string, after: string) => boolean = () => true,
): Span[] {
  const folded = source.replace(fold.pattern, fold.to);
  const [startOf, endOf] = [unfolder(source, fold), unfolder(source, fold)];
  const spans: Span[] = [];
  for (let at = folded.indexOf(needle); at >= 0 && spans.length < max; ) {
    const end = at + needle.length;
    if (fits(folded[at - 1] ?? '\n', folded[end] ?? '\n')) spans.push({ start: startOf(at), end: endOf(end) });
    at = spans.length < max ? folded.indexOf(needle, overlapping ? at + 1 : end) : -1;
  }
  return spans;
}

/** `text` has LF endings, which match CRLF too. */
export function findExact(source: ByteString, text: ByteString, search: Search): Span[] {
  return find(source, text, LINE_ENDINGS, search);
}

/**
 * Matches whatever the amount of white space and, in UTF-8, the style of quotes and dashes. A span leaves out
 * the white space around `text`, but the file must have some there too: " x = 1\n" is not in "max = 10".
 */
export function findTolerant(source: ByteString, text: ByteString, isUtf8: boolean, max: number): Span[] {
  const fold = isUtf8 ? PUNCTUATION : WHITE_SPACE;
  const [, lead, needle, trail] = /^([ \n]?)(.*?)([ \n]?)$/s.exec(text.replace(fold.pattern, fold.to)) ?? [];
  if (!needle) return [];
  const meets = (wanted: string | undefined, found: string): boolean => !wanted || found === wanted || found === '\n';
  const fits = (before: string, after: string): boolean => meets(lead, before) && meets(trail, after);
  return find(source, needle, fold, { max, overlapping: true }, fits);
}

/** One line in the form that `findTolerant` compares, without the white space around it. */
export function tolerantForm(line: ByteString, isUtf8: boolean): ByteString {
  const { pattern, to } = isUtf8 ? PUNCTUATION : WHITE_SPACE;
  return line.replace(pattern, to).replace(/^ | $/g, '');
}
