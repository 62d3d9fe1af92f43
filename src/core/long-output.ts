// What the model gets of an output that is too long: both ends, and the error lines between them.
import { estimateTokens } from './tokens.ts';

const MAX_LINE_CHARS = 200;
/** For the marks that stand for what is left out. */
const MARK_CHARS = 70;
const ERRORS_SHARE = 0.4;
/** The end gets more: it has the verdict. */
const HEAD_SHARE = 0.4;
/** A cap in characters is meant for text that has at least this many to a token. */
const CHARS_PER_TOKEN = 3;

/** What a tool that stores its own output leaves free for the line that names `read_output`. */
export const WAY_BACK_CHARS = 70;

/** The call that pages through a text. */
export const wayBack = (id: string, offset?: number): string => `read_output ${JSON.stringify({ id, offset })}`;

/** `maxChars`, or fewer for text as dense as `sample`: numbers or Chinese would fill the window, and be cut again. */
export function roomFor(sample: string, maxChars: number): number {
  return Math.floor(maxChars * Math.min(1, (sample.length + 1) / (estimateTokens(sample) * CHARS_PER_TOKEN + 1)));
}

/** Where a page that starts at `start` ends: after a whole line if one ends near its limit, and never within a character. */
export function pageEnd(text: string, start: number, room: number): number {
  const page = text.slice(start, start + room);
  if (start + room >= text.length) return text.length;
  const lineEnd = page.lastIndexOf('\n') + 1;
  return start + (lineEnd > room * 0.7 ? lineEnd : page.replace(/[\ud800-\udbff]$/, '').length);
}

/** Lines that say what went wrong, the most telling kind first. The last kind counts only in a failure. */
export const CAUSES = [
  /^\W*(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?:|E {3}|panic:|thread .* panicked)|(?:^|: |- )(?:fatal )?error(?: TS\d+|\[\w+\])?: |^fatal: |^\s+\S+_test\.go:\d+: /,
  /^\s*(?:not ok|--- FAIL|FAIL(?:ED)?\b|[✖✗×●] )|\bERR(?:OR\b|!)|\bFATAL\b/,
  /\b(?:error|failed|cannot|not found|no such|denied|refused|invalid|unexpected)\b/i,
];
/** Blank lines, stack frames, carets, and passing tests, whose names may mention errors. */
export const NOISE = /^[\s^~|⎯=_-]*$|^\s+at .*[\d)] ?\{?$|^Node\.js v\d|^\s*(?:[✓✔]|ok \d|# Subtest)/;
/** Every line that `CAUSES` match has one of these, which are quick to find in a long text. */
const SUSPECT =
  /err|exception|e {3}|panic|fatal|_test\.go|not ok|fail|[✖✗×●]|cannot|not found|no such|denied|refused|invalid|unexpected/gi;

/** The most telling error lines of `text` that fit in `maxChars`, each once, in their order. */
export function errorLinesIn(text: string, maxChars: number, hasFailed: boolean): string[] {
  const causes = hasFailed ? CAUSES : CAUSES.slice(0, -1);
  const kinds = causes.map(() => ({ lines: new Map<string, number>(), chars: 0 }));
  const maxLineChars = Math.min(MAX_LINE_CHARS, maxChars - 1);
  const suspect = new RegExp(SUSPECT);
  for (let match = suspect.exec(text); match; match = suspect.exec(text)) {
    const start = text.lastIndexOf('\n', match.index) + 1;
    const newline = text.indexOf('\n', match.index);
    suspect.lastIndex = newline < 0 ? text.length : newline;
    const line = text.slice(start, Math.min(suspect.lastIndex, start + MAX_LINE_CHARS));
    const kind = kinds[causes.findIndex((cause) => cause.test(line))];
    const shown = suspect.lastIndex - start > maxLineChars ? `${line.slice(0, maxLineChars - 1)}…` : line;
    if (!kind || kind.lines.has(shown) || kind.chars > maxChars || NOISE.test(line)) continue;
    kind.lines.set(shown, start);
    kind.chars += shown.length + 1;
    if (kind === kinds[0] && kind.chars > maxChars) break;
  }
  let left = maxChars;
  return kinds
    .flatMap(({ lines }) => [...lines])
    .filter(([line]) => {
      left -= line.length + 1;
      return left >= 0;
    })
    .sort((a, b) => a[1] - b[1])
    .map(([line]) => line);
}

/** `text` within `maxChars`. `totalChars` is the length of the whole, where `text` is only a part. */
export function capOutput(text: string, maxChars: number, hasFailed: boolean, totalChars = text.length): string {
  if (totalChars <= maxChars && totalChars === text.length) return text;
  const most = Math.max(0, Math.min(maxChars - MARK_CHARS, text.length));
  const room = roomFor(text.slice(0, most / 2) + text.slice(text.length - most / 2), most);
  const endsOf = (chars: number): [string, string] => [
    text.slice(0, chars * HEAD_SHARE).replace(/\n[^\n]{0,200}$/, ''),
    text.slice(text.length - Math.floor(chars * (1 - HEAD_SHARE))).replace(/^[^\n]{0,200}\n(?=.)/, ''),
  ];
  const errorsRoom = Math.floor(room * ERRORS_SHARE);
  const [leastHead, leastTail] = endsOf(room - errorsRoom);
  const found = errorLinesIn(text.slice(leastHead.length, text.length - leastTail.length), errorsRoom, hasFailed);
  const [head, tail] = endsOf(room - found.join('\n').length);
  const errors = found.filter((line) => !head.includes(line) && !tail.includes(line));
  const leftOut = `${totalChars - head.length - tail.length} characters left out`;
  const middle = errors.length > 0 ? [`[… ${leftOut}, with these errors:]`, ...errors, '[…]'] : [`[… ${leftOut} …]`];
  return [head, ...middle, tail].join('\n').toWellFormed();
}
