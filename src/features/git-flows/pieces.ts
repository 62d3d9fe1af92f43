// A diff with line numbers, handed out in pieces that fit a window.
import { estimateTokens } from '../../core/tokens.ts';
import type { FileChange } from './changes.ts';
import { takeLines } from './fit.ts';

interface Line {
  text: string;
  file: FileChange;
  /** The best place to cut is before a file, and the next best before a hunk. */
  starts?: 'file' | 'hunk';
}

/** A cut moves back to such a place, unless that wastes more than this share of the piece. */
const MAX_WASTE = 0.4;

function* numbered(file: FileChange): Generator<Line> {
  yield { text: `=== ${file.heading}`, file, starts: 'file' };
  for (const [at, { newStart, lines }] of file.hunks.entries()) {
    if (at > 0) yield { text: '...', file, starts: 'hunk' };
    let number = newStart;
    for (const line of lines) {
      if (line[0] !== '\\') yield { text: line[0] === '-' ? ` ${line}` : `${number++} ${line}`, file };
    }
  }
}

export class Pieces {
  readonly #lines: Line[];

  constructor(files: FileChange[]) {
    this.#lines = files.flatMap((file) => [...numbered(file)]);
  }

  get length(): number {
    return this.#lines.length;
  }

  /** The piece that starts at line `from`, and where the next one does. It has at least one line. */
  at(from: number, room: number): { text: string; next: number } {
    const first = this.#lines[from] as Line;
    const heading = first.starts === 'file' ? '' : `=== ${first.file.heading}, continued\n`;
    const { taken } = takeLines(this.#textsFrom(from), room - estimateTokens(heading));
    let count = Math.max(1, taken.length);
    if (from + count < this.length) {
      const near = this.#lines.slice(from, from + count + 1);
      const cuts = ['file', 'hunk'].map((kind) => near.findLastIndex(({ starts }) => starts === kind));
      count = cuts.find((cut) => cut >= count * (1 - MAX_WASTE)) ?? count;
    }
    const texts = this.#lines.slice(from, from + count).map(({ text }) => text);
    return { text: heading + texts.join('\n'), next: from + count };
  }

  /** How many pieces there are from line `from` on. */
  count(from: number, room: number): number {
    let count = 0;
    for (let at = from; at < this.length; at = this.at(at, room).next) count++;
    return count;
  }

  *#textsFrom(from: number): Generator<string> {
    for (let at = from; at < this.length; at++) yield (this.#lines[at] as Line).text;
  }
}
