const NEWLINE = 0x0a;

/** The lines of `input` that are not blank. One over `maxBytes` is `undefined`, as soon as it is, and is not kept. */
export async function* linesOf(input: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<string | undefined> {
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
      if (bytes <= maxBytes) parts.push(part);
      else if (!wasTooLong) {
        parts = [];
        yield undefined;
      }
      if (newline >= 0) yield* endLine();
    }
  }
  yield* endLine();
}
