// A long text in pieces, each of which can be read and laid out without the others.
import fs from 'node:fs';
import { attempt } from '../core/errors.ts';
import { NEWLINE } from './session-file.ts';

export const PIECE_BYTES = 32_768;
/** A piece runs on to the end of its last line, unless that is further than this. */
const REACH_BYTES = 4096;

export interface Piece {
  /** A stored output's file, or where a long message of the user's is in the log. */
  source: string | number;
  start: number;
}

export function piecesOf(source: Piece['source'], bytes: number): Piece[] {
  return Array.from({ length: Math.ceil(bytes / PIECE_BYTES) }, (_, at) => ({ source, start: at * PIECE_BYTES }));
}

/** Where the piece that is due at `at` really starts: with a line, or at least with a character. */
function boundary(bytes: Buffer, at: number): number {
  const newline = bytes.subarray(at, at + REACH_BYTES).indexOf(NEWLINE);
  if (newline >= 0) return at + newline + 1;
  let start = at;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return start;
}

/** `bytes` are the text's, from the piece's `start` on. */
function cut(bytes: Buffer, start: number): string {
  return bytes.toString('utf8', start > 0 ? boundary(bytes, 0) : 0, boundary(bytes, PIECE_BYTES));
}

export const pieceOfText = (text: string, start: number): string => cut(Buffer.from(text).subarray(start), start);

/** Empty, once the file has made room for newer ones. */
export function pieceOfFile(file: string, start: number): string {
  const descriptor = attempt(() => fs.openSync(file, 'r'));
  if (descriptor === undefined) return '';
  try {
    const buffer = Buffer.allocUnsafe(PIECE_BYTES + REACH_BYTES);
    return cut(buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, start)), start);
  } finally {
    fs.closeSync(descriptor);
  }
}
