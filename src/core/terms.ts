// The words of a query, and where a text has them.
const MAX_QUERY_CHARS = 1000;
const MAX_TERMS = 16;
const COMMON = new Set(
  `a about after again an and any are as at be been before but by can could did do does earlier for from had has have
  how i in into is it its many me much my of on or our said say should so some than that the their them then there they
  this to told up us was we were what when where which who why will with would you your`.split(/\s+/),
);

/** What the English forms of a word share: "tested" and "testing" give "test", and "retries" gives "retry". */
function stemOf(word: string): string {
  if (!/^[a-z]+$/.test(word)) return word;
  if (/...ie[sd]$/.test(word)) return `${word.slice(0, -3)}y`;
  const stem = /^(.{4,}?)(?:ations?|ions?|ing|e[sd]?|(?<!s)s)$/.exec(word)?.[1];
  return stem?.replace(/(?<=...)([^aeiouls])\1$/, '$1') ?? word.replace(/(?<=..[^s])s$/, '');
}

/** Lower case, and longest first. Names are split at `_`, `.` and capitals, and the segmenter splits Chinese and the like. */
export function termsOf(query: string): string[] {
  const spaced = query.slice(0, MAX_QUERY_CHARS).replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  const runs = spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const words = runs.flatMap((run) =>
    /^\w+$/.test(run)
      ? run
      : Array.from(new Intl.Segmenter('en', { granularity: 'word' }).segment(run), ({ segment }) => segment),
  );
  const telling = words.filter((word) => !COMMON.has(word));
  const terms = [...new Set((telling.length > 0 ? telling : words).map(stemOf))];
  return terms.sort((a, b) => b.length - a.length).slice(0, MAX_TERMS);
}

const isLower = (code: number): boolean => code >= 97 && code <= 122;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** Whether a word or a number goes on across `at`. A capital starts a new word. */
function isJoined(text: string, at: number): boolean {
  const before = text.charCodeAt(at - 1);
  const after = text.charCodeAt(at);
  return isLower(after) ? isLower(before | 32) : isDigit(before) && isDigit(after);
}

export type Finder = (text: string, found: (term: number, at: number) => void) => void;

/** A term counts where it starts a word, so "port" is not in "import". A short one or a number must end it too. */
export function finderOf(terms: string[]): Finder {
  const pattern = new RegExp(terms.map((term) => term.replace(/(?<=...)y$/, '(?:y|ie)')).join('|'), 'gi');
  const mustEnd = terms.map((term) => term.length < 3 || /\d$/.test(term));
  return (text, found) => {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (isJoined(text, match.index)) continue;
      const word = match[0].toLowerCase();
      const term = terms.indexOf(terms.includes(word) ? word : word.replace(/ie$/, 'y'));
      if (term >= 0 && !(mustEnd[term] && isJoined(text, pattern.lastIndex))) found(term, match.index);
    }
  };
}
