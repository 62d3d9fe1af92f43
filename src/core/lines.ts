const NEWLINE = 0x0a;
const KEPT_BYTES = 200;

/** A line over the limit, of which only the start is kept. */
export interface LongLine {
  start: string;
}

/** The lines of `input` that are not blank. One over `maxBytes` is told as soon as it is. */
export async function* linesOf(input: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<string | LongLine> {
  const decoder = new TextDecoder();
  let parts: Buffer[] = [];
  let bytes = 0;
  function* endLine(): Generator<string> {
    const line = decoder.decode(Buffer.concat(parts)).trim();
    [parts, bytes] = [[], 0];
    if (line) yield line;
  }
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, newline < 0 ? undefined : newline);
      const wasTooLong = bytes > maxBytes;
      bytes += part.length;
      start += part.length + 1;
      if (!wasTooLong) parts.push(part);
      if (!wasTooLong && bytes > maxBytes) yield { start: String(Buffer.concat(parts.splice(0), KEPT_BYTES)) };
      if (newline >= 0) yield* endLine();
    }
  }
  yield* endLine();
}
