// Finds where each hunk belongs: in order, after its `@@` lines, and never by a guess between two places.
import { ExpectedError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { type ByteString, decode, isBlank } from '../byte-string.ts';
import type { Content } from '../edit-engine.ts';
import { tolerantForm } from '../match.ts';
import { nearestLines } from '../nearest-lines.ts';
import { type IndentPair, indentOf, reindenter } from '../reindent.ts';
import { LineFinder } from './line-finder.ts';
import type { Hunk, HunkLine } from './parse.ts';

/** How many lines around a hunk the file's style is looked for in. */
const NEARBY_LINES = 40;

export interface Placed {
  /** The index of the file's line that its first kept or removed line is. */
  start: number;
  /** The added ones are in the file's indentation. */
  lines: HunkLine[];
  isExact: boolean;
}

const textsWithout = (mark: HunkLine['mark'], lines: HunkLine[]): ByteString[] =>
  lines.flatMap((line) => (line.mark === mark ? [] : line.text));
export const oldLinesOf = (lines: HunkLine[]): ByteString[] => textsWithout('+', lines);
export const newLinesOf = (lines: HunkLine[]): ByteString[] => textsWithout('-', lines);

/** Empty lines at a hunk's end may only set it apart from the next one. */
function readingsOf(lines: HunkLine[]): HunkLine[][] {
  const bare = lines.slice(0, lines.findLastIndex(({ mark, text }) => mark !== ' ' || text) + 1);
  if (bare.length === lines.length) return [lines];
  return oldLinesOf(bare).length > 0 ? [lines, bare] : [bare];
}

/** The texts of `hunks` are bytes, as the file's `lines` are. */
export class Placer {
  readonly #wanted: ByteString[];
  readonly #exact: LineFinder;
  #tolerantFinder?: LineFinder;

  constructor(
    private readonly content: Content,
    private readonly lines: ByteString[],
    private readonly hunks: Hunk[],
  ) {
    this.#wanted = hunks.flatMap((hunk) => [...hunk.anchors, ...oldLinesOf(hunk.lines)]);
    this.#exact = new LineFinder(lines, this.#wanted);
  }

  get #tolerant(): LineFinder {
    this.#tolerantFinder ??= new LineFinder(this.lines, this.#wanted, (line) =>
      tolerantForm(line, this.content.isUtf8),
    );
    return this.#tolerantFinder;
  }

  /** In the order of the file. */
  place(): Placed[] {
    const appended: Placed[] = [];
    const found: { placed: Placed; name: string; isPinned: boolean }[] = [];
    let cursor = 0;
    for (const [at, hunk] of this.hunks.entries()) {
      const name = this.hunks.length > 1 ? `Hunk ${at + 1}` : 'The hunk';
      const readings = readingsOf(hunk.lines);
      const [lines = []] = readings;
      if (oldLinesOf(lines).length === 0) {
        if (hunk.anchors.length > 0 && !hunk.endsFile && lines.length > 0) {
          throw new ExpectedError(`${name} only adds lines, so its place is unclear. Give a kept line next to them.`);
        }
        appended.push({ start: this.lines.length, lines, isExact: true });
        continue;
      }
      const anchor = this.#anchor(hunk.anchors, cursor, name);
      const from = anchor ?? cursor;
      const placed = this.#first(readings, from, hunk.endsFile);
      if (!placed) throw this.#miss(hunk, readings, from, name);
      // A hunk that changes nothing serves as an anchor.
      const isLed = found.at(-1)?.placed.lines.every(({ mark }) => mark === ' ') ?? false;
      found.push({ placed, name, isPinned: anchor !== undefined || isLed });
      cursor = placed.start + oldLinesOf(placed.lines).length;
    }
    for (const [at, { placed, name, isPinned }] of found.entries()) {
      const other = isPinned
        ? undefined
        : this.#matches(placed, placed.start + 1, found[at + 1]?.placed.start).next().value;
      if (other) {
        throw new ExpectedError(
          `${name} fits at line ${placed.start + 1} and at line ${other.start + 1}. ` +
            'Add kept lines, or put the line that starts its function or class after "@@".',
        );
      }
    }
    return [...found.map(({ placed }) => placed), ...appended];
  }

  /** The line of the last anchor. One that an earlier hunk has passed, such as the class of both, tells nothing. */
  #anchor(anchors: ByteString[], cursor: number, name: string): number | undefined {
    let found: number | undefined;
    for (const anchor of anchors) {
      const from = found === undefined ? cursor : found + 1;
      const whole = (start: number): number | undefined =>
        this.#exact.starts([anchor], start).next().value ?? this.#tolerant.starts([anchor], start).next().value;
      const below = whole(from);
      if (below === undefined && whole(0) !== undefined) continue;
      const line = below ?? this.#tolerant.holding(anchor, from);
      if (line >= 0) found = line;
      else if (this.#tolerant.holding(anchor, 0) < 0) {
        const quoted = oneLine(decode(anchor), 80);
        throw new ExpectedError(`${name}: no line has "${quoted}". After "@@", copy a line from above the change.`);
      }
    }
    return found;
  }

  #first(readings: HunkLine[][], from: number, endsFile: boolean): Placed | undefined {
    for (const isExact of [true, false]) {
      for (const lines of readings) {
        const start = endsFile ? Math.max(from, this.lines.length - oldLinesOf(lines).length) : from;
        const placed = this.#matches({ lines, isExact }, start).next().value;
        if (placed) return placed;
      }
    }
    return undefined;
  }

  *#matches({ lines, isExact }: Omit<Placed, 'start'>, from: number, to?: number): Generator<Placed, undefined> {
    const old = oldLinesOf(lines);
    for (const start of (isExact ? this.#exact : this.#tolerant).starts(old, from, to)) {
      const restyled = isExact ? lines : this.#reindented(lines, old, start);
      if (restyled) yield { start, lines: restyled, isExact };
    }
  }

  /** Undefined when the file nests its lines otherwise than the hunk does. */
  #reindented(lines: HunkLine[], old: ByteString[], start: number): HunkLine[] | undefined {
    const pairs = old.flatMap((line, at): IndentPair[] =>
      isBlank(line) ? [] : [[indentOf(line), indentOf(this.lines[start + at] ?? '')]],
    );
    const nearby = this.lines.slice(Math.max(0, start - NEARBY_LINES), start + old.length + NEARBY_LINES);
    const reindent = reindenter(pairs, newLinesOf(lines), nearby);
    return reindent && lines.map((line) => (line.mark === '+' ? { mark: '+', text: reindent(line.text) } : line));
  }

  #miss({ lines, endsFile }: Hunk, readings: HunkLine[][], from: number, name: string): ExpectedError {
    const elsewhere = this.#first(readings, 0, false);
    if (elsewhere) {
      const advice =
        endsFile && this.#first(readings, from, false)
          ? 'which is not the end of the file. Leave out "*** End of File".'
          : 'before the end of an earlier hunk or its "@@" line. Hunks go in the order of the file, and do not overlap.';
      return new ExpectedError(`${name} fits at line ${elsewhere.start + 1}, ${advice}`);
    }
    const made = newLinesOf(lines);
    const isApplied =
      lines.some(({ mark }) => mark === '+') &&
      new LineFinder(this.lines, made).starts(made, 0).next().value !== undefined;
    const nearest = !this.content.isSecret && nearestLines(this.content.bytes, oldLinesOf(lines));
    return new ExpectedError(
      `${name} has kept or removed lines that are not in the file` +
        `${isApplied ? ', but its result is: it may have been applied already' : ''}. ` +
        (nearest
          ? `Copy them from the nearest lines, without their numbers:\n${nearest}`
          : 'Read the file and copy them.'),
    );
  }
}
