import type { HttpModel, ModelEvent } from '../../core/model.ts';
import { rootOf } from '../servers/api.ts';
import { type ClientOptions, type Decoder, streamReply } from '../transport/exchange.ts';
import { headersFor } from '../transport/headers.ts';

async function* jsonLines<Chunk>(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Chunk> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const piece of bytes) {
    const lines = decoder.decode(piece, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  if (rest.trim()) yield JSON.parse(rest);
}

/** Posts to one of Ollama's routes that answer with a stream of JSON lines. */
export function streamLines<Chunk>(
  model: HttpModel,
  route: string,
  body: object,
  signal: AbortSignal,
  decoder: (emit: (event: ModelEvent) => void) => Decoder<Chunk>,
): AsyncGenerator<ModelEvent> {
  async function open({ fetch }: ClientOptions): Promise<AsyncIterable<Chunk>> {
    const headers = Object.entries(headersFor(model, { 'content-type': 'application/json' }));
    const response = await fetch(rootOf(model) + route, { method: 'POST', headers });
    return jsonLines(response.body as AsyncIterable<Uint8Array>);
  }
  return streamReply(model, signal, { isJsonLines: true, body, open, decoder });
}
