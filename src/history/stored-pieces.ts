// A stored output in pieces, each of which can be read without the others.
import fs from 'node:fs';
import { attempt } from '../core/errors.ts';
import { NEWLINE } from './session-file.ts';

const PIECE_BYTES = 32_768;
/** A piece runs on to the end of its last line, unless that is further than this. */
const REACH_BYTES = 4096;

export interface Piece {
  file: string;
  start: number;
}

/** None, once the file has made room for newer ones. */
export function piecesOf(file: string): Piece[] {
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return Array.from({ length: Math.ceil(size / PIECE_BYTES) }, (_, at) => ({ file, start: at * PIECE_BYTES }));
}

/** Where the piece that is due at `at` really starts: with a line, or at least with a character. */
function boundary(bytes: Buffer, at: number): number {
  const newline = bytes.subarray(at, at + REACH_BYTES).indexOf(NEWLINE);
  if (newline >= 0) return at + newline + 1;
  let start = at;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return start;
}

export function readPiece({ file, start }: Piece): string {
  const descriptor = attempt(() => fs.openSync(file, 'r'));
  if (descriptor === undefined) return '';
  try {
    const buffer = Buffer.allocUnsafe(PIECE_BYTES + REACH_BYTES);
    const bytes = buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, start));
    return bytes.toString('utf8', start > 0 ? boundary(bytes, 0) : 0, boundary(bytes, PIECE_BYTES));
  } finally {
    fs.closeSync(descriptor);
  }
}
