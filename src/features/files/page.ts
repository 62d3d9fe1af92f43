import { ExpectedError } from '../../core/errors.ts';
import { roomFor } from '../../core/long-output.ts';

export interface PageRequest {
  /** From 1. */
  firstLine: number;
  maxLines: number;
  maxChars: number;
}

export interface Page {
  /** Without their endings. */
  lines: string[];
  /** The page is the start of one line that does not fit. */
  isCut: boolean;
  /** Unknown when the scan stopped after the page. */
  totalLines?: number;
}

const NEWLINE = 10;
const MAX_BYTES_PER_CHAR = 3;
const CHUNKS_PER_TICK = 16;

/**
 * Cuts a page out of a stream of chunks, holding no more than the page. A chunk is not used after the next
 * one is taken. With `toEnd` it takes every chunk, and so counts the lines.
 */
export async function takePage(
  chunks: Iterable<Buffer>,
  { firstLine, maxLines, maxChars }: PageRequest,
  { toEnd, signal }: { toEnd: boolean; signal: AbortSignal },
): Promise<Page> {
  const kept: Buffer[] = [];
  let room = (maxChars + 2) * MAX_BYTES_PER_CHAR;
  let line = 1;
  let endsInLine = false;
  let taken = 0;
  for (const chunk of chunks) {
    let from = line >= firstLine ? 0 : chunk.length;
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
      if (++line === firstLine) from = at + 1;
    }
    endsInLine = chunk.at(-1) !== NEWLINE;
    const part = chunk.subarray(from, from + room);
    if (part.length > 0) kept.push(Buffer.from(part));
    room -= part.length;
    if (room === 0 && !toEnd) return fit(kept, maxLines, maxChars);
    if (++taken % CHUNKS_PER_TICK === 0) await new Promise(setImmediate);
    if (signal.aborted) throw new ExpectedError('The read was interrupted.');
  }
  return { ...fit(kept, maxLines, maxChars), totalLines: endsInLine ? line : line - 1 };
}

function fit(kept: Buffer[], maxLines: number, mostChars: number): Page {
  const text = Buffer.concat(kept)
    .toString()
    .replace(/^\ufeff/, '');
  const maxChars = roomFor(text.slice(0, mostChars), mostChars);
  const end = text.length > maxChars ? text.lastIndexOf('\n', maxChars) + 1 : text.length;
  if (end === 0 && text) return { lines: [text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, '')], isCut: true };
  const lines = text.slice(0, end).split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return { lines: lines.slice(0, maxLines), isCut: false };
}
