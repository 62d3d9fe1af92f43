import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import { type Release, tryLock } from '../system/lock.ts';
import { makePrivateFolder } from '../system/private-file.ts';
import { redact } from '../system/secrets.ts';
import { type Entry, FORMAT_VERSION, type Header, isEntry, isHeader } from './record.ts';

const NEWLINE = 0x0a;

export interface SessionContent {
  /** Missing when the first line is damaged. */
  header?: Header;
  entries: Entry[];
  damagedLines: number;
}

export function checkVersion(version: number, source: string): void {
  if (version > FORMAT_VERSION) {
    throw new UsageError(`${source} was written by a newer Oxbow (format ${version}). Update Oxbow to open it.`);
  }
}

/** Every intact record of a session file, whatever a crash left between them. */
export function parseSession(bytes: Buffer, source: string): SessionContent {
  const content: SessionContent = { entries: [], damagedLines: 0 };
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline < 0 ? bytes.length : newline;
    const line = bytes.toString('utf8', start, end).trim();
    start = end + 1;
    if (!line) continue;
    // After a power cut, a file system may leave NUL bytes in place of what it lost.
    const pieces = line.includes('\0') ? line.split(/\0+/) : [line];
    for (const value of pieces.map(parseJson)) {
      if (isEntry(value)) content.entries.push(value);
      else if (isHeader(value)) content.header ??= value;
      else content.damagedLines++;
    }
  }
  if (content.header) checkVersion(content.header.version, source);
  return content;
}

export function readSession(file: string): SessionContent {
  return parseSession(fs.readFileSync(file), file);
}

export const toLine = (record: Header | Entry): string => `${redact(JSON.stringify(record))}\n`;

/** Appends to one session file, which is made and locked with its first record. */
export class SessionWriter {
  #descriptor?: number;
  #release?: Release;
  #unwritten: Buffer = Buffer.alloc(0);

  constructor(readonly file: string) {}

  /** False while another process has the session open. */
  lock(): boolean {
    this.#release ??= tryLock(this.file);
    return this.#release !== undefined;
  }

  /** What a failure leaves unwritten goes out with the next append. */
  append(records: readonly (Header | Entry)[]): void {
    this.#unwritten = Buffer.concat([this.#unwritten, Buffer.from(records.map(toLine).join(''))]);
    this.#descriptor ??= this.#open();
    while (this.#unwritten.length > 0) {
      this.#unwritten = this.#unwritten.subarray(fs.writeSync(this.#descriptor, this.#unwritten));
    }
  }

  /** All that was appended, written or not. */
  read(): SessionContent {
    const written = fs.existsSync(this.file) ? fs.readFileSync(this.file) : Buffer.alloc(0);
    return parseSession(Buffer.concat([written, this.#unwritten]), this.file);
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#release?.();
    this.#descriptor = this.#release = undefined;
  }

  #open(): number {
    makePrivateFolder(path.dirname(this.file));
    this.lock();
    const descriptor = fs.openSync(this.file, 'a+', 0o600);
    const { size } = fs.fstatSync(descriptor);
    const last = Buffer.of(NEWLINE);
    if (size > 0) fs.readSync(descriptor, last, 0, 1, size - 1);
    if (last[0] !== NEWLINE) this.#unwritten = Buffer.concat([Buffer.of(NEWLINE), this.#unwritten]);
    return descriptor;
  }
}
