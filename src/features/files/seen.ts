import { isJsonObject } from '../../core/json.ts';
import type { FactReader, Facts } from '../../core/tool.ts';

export interface Workspace {
  root: string;
  fact: FactReader;
  /** A script makes the call. */
  isForScript?: boolean;
  /** Whether the policy keeps a file's content from the model. */
  hides?(file: string): boolean;
}

/** Larger files are only read, so no version of them is kept. */
export const MAX_EDITABLE_BYTES = 100e6;

/** What the model knows of a file. */
export type Seen = {
  version: string;
  /** The first line that it has not read. Absent once it has read them all. */
  unreadFrom?: number;
};

export function seenOf(fact: FactReader, file: string): Seen | undefined {
  const seen = fact(`file:${file}`);
  return isJsonObject(seen) ? (seen as Seen) : undefined;
}

export function seenFacts(file: string, seen: Seen): Facts {
  return { [`file:${file}`]: seen };
}

/** A 64-bit checksum of a file's content, to notice changes. Loading `node:crypto` would cost more than most reads. */
export class Version {
  private low = 0x243f6a88;
  private high = 0x13198a2e;
  private size = 0;

  /** The length of every chunk but the last is a multiple of four. */
  add(chunk: Buffer): this {
    const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
    const { length } = chunk;
    let { low, high } = this;
    for (let at = 0; at < length; at += 4) {
      const word = at + 4 <= length ? view.getInt32(at, true) : chunk.readUIntLE(at, length - at);
      low = Math.imul(low ^ word, 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul(high ^ word, 0x85ebca6b);
      high ^= high >>> 13;
    }
    this.low = low;
    this.high = high;
    this.size += length;
    return this;
  }

  toString(): string {
    return [this.size, this.low >>> 0, this.high >>> 0].map((part) => part.toString(36)).join('-');
  }
}

export function versionOf(bytes: Buffer): string {
  return new Version().add(bytes).toString();
}
