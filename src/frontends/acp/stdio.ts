// The SDK's own framing ends the connection at a message that is too large. This one answers it, and goes on.
import type { Readable, Writable } from 'node:stream';
import { type AnyMessage, RequestError, type Stream } from '@agentclientprotocol/sdk';
import { attempt } from '../../core/errors.ts';
import { linesOf } from '../../core/lines.ts';

const MAX_MESSAGE_MB = 32;
const INVALID_REQUEST = -32600;
const LEADING_ID = /^\s*\{(?:\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*,/;

/** The SDK sends an invalid message back as the error's data, which may be huge, or too deep to write. */
function withoutEcho(message: AnyMessage): AnyMessage {
  if (!('error' in message) || message.error.code !== INVALID_REQUEST) return message;
  return { ...message, error: { ...message.error, data: undefined } };
}

export function messageStream(input: Readable, output: Writable): Stream {
  const lines = linesOf(input, MAX_MESSAGE_MB * 1e6);
  const write = (message: AnyMessage): Promise<void> | undefined =>
    output.write(`${JSON.stringify(withoutEcho(message))}\n`)
      ? undefined
      : new Promise((resolve) => output.once('drain', resolve));
  const refuse = (error: RequestError, start = ''): void => {
    const id = attempt(() => JSON.parse(LEADING_ID.exec(start)?.[1] ?? '')) ?? null;
    void write({ jsonrpc: '2.0', id, error: error.toErrorResponse() });
  };

  async function pull(controller: ReadableStreamDefaultController<AnyMessage>): Promise<void> {
    for (let next = await lines.next(); !next.done; next = await lines.next()) {
      const line = next.value;
      if (typeof line !== 'string') {
        const why = `a message can be at most ${MAX_MESSAGE_MB} MB. Send less at once, or name files by their paths`;
        refuse(RequestError.invalidRequest(undefined, why), line.start);
        continue;
      }
      const message: AnyMessage | undefined = attempt(() => JSON.parse(line));
      if (message !== undefined) return controller.enqueue(message);
      refuse(RequestError.parseError(undefined, 'each line must be one JSON message'));
    }
    controller.close();
  }

  return { readable: new ReadableStream({ pull }), writable: new WritableStream({ write }) };
}
