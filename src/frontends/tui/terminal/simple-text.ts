// Most terminal text needs no Unicode tables, which cost tens of milliseconds to load and more to consult.
// The build points Ink and its helpers at this file too.

/** Characters that are one grapheme and one cell each, whatever stands beside them among these. */
const NARROW =
  ' -~\u00a0-\u00ac\u00ae-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u22ff\u2400-\u2426\u2500-\u25fc\u2713-\u2718\u276f\u2800-\u28ff';
/** The same, in two cells: most of Chinese, Japanese and Korean. */
const WIDE = '\u3001-\u3029\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60';

export const NARROW_TEXT: RegExp = new RegExp(`^[${NARROW}]*$`);
const UNJOINED_TEXT = new RegExp(`^[${NARROW}${WIDE}\\t\\n\\x1b]*$`);
const SIMPLE_TEXT = new RegExp(`^[${NARROW}${WIDE}]*$`);
const NARROW_RUNS = new RegExp(`[${NARROW}]+`, 'g');

/** Its cells, if it has only narrow and wide characters. */
export const simpleWidth = (text: string): number | undefined =>
  SIMPLE_TEXT.test(text) ? text.length + text.replace(NARROW_RUNS, '').length : undefined;

/** Rows of narrow and wide characters, with no escape sequences but colours and styles. */
export const isSimplyStyled = (text: string): boolean => SIMPLE_TEXT.test(text.replace(/\x1b\[[\d;]*m|\n/g, ''));

export interface Grapheme {
  segment: string;
  index: number;
}

let fullSegmenter: Intl.Segmenter | undefined;

const PIECE_CHARS = 256;

/** Node copies the whole text for each grapheme, so a long one is read in pieces. A piece's last may go on in the next. */
function* graphemesOf(full: Intl.Segmenter, text: string): Generator<Grapheme> {
  for (let from = 0, size = PIECE_CHARS; from < text.length; ) {
    const isLast = from + size >= text.length;
    const piece = text.slice(from, from + size);
    const found = [...full.segment(isLast ? piece : piece.replace(/[\ud800-\udbff]$/, ''))];
    const read = isLast ? piece.length : (found.pop()?.index ?? 0);
    for (const { segment, index } of found) yield { segment, index: from + index };
    from += read;
    size = read > 0 ? PIECE_CHARS : size * 2;
  }
}

/** Stands in for a grapheme `Intl.Segmenter`. */
export const segmenter = {
  segment(text: string): Iterable<Grapheme> & { containing(index: number): Grapheme | undefined } {
    if (UNJOINED_TEXT.test(text)) {
      const graphemes = text.split('').map((segment, index) => ({ segment, index }));
      return { [Symbol.iterator]: () => graphemes.values(), containing: (index) => graphemes[index] };
    }
    fullSegmenter ??= new Intl.Segmenter();
    const full = fullSegmenter;
    return { [Symbol.iterator]: () => graphemesOf(full, text), containing: (at) => full.segment(text).containing(at) };
  },
};
