// A scripted Chat Completions server that records when each request came and when its reply ended.
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const frame = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

async function pace(response, chunks, perSecond) {
  const start = performance.now();
  for (const [at, content] of chunks.entries()) {
    const wait = start + (at * 1000) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
    response.write(frame({ content }));
  }
}

/**
 * A step is `{ text }`, `{ chunks, perSecond }`, `{ call: [name, args], writingMs? }` or `{ calls }`, each with an optional
 * `latencyMs`. In place of a list, a function may give each.
 */
export async function startModel() {
  const model = { steps: [], requests: [] };
  const server = http.createServer({ noDelay: true }, (incoming, response) => {
    const parts = [];
    incoming.on('data', (part) => parts.push(part));
    incoming.on('end', async () => {
      if (incoming.method !== 'POST') return void response.writeHead(404).end();
      const request = { arrivedAt: performance.now(), body: Buffer.concat(parts) };
      const at = model.requests.push(request) - 1;
      const { text, chunks, perSecond, call, writingMs, calls, latencyMs } = Array.isArray(model.steps)
        ? model.steps[at]
        : model.steps(request);
      if (latencyMs) await sleep(latencyMs);
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      if (chunks) await pace(response, chunks, perSecond);
      const id = `call${model.requests.length}`;
      if (calls) {
        const tool_calls = calls.map(([name, args], index) => ({
          index,
          id: `${id}x${index}`,
          function: { name, arguments: JSON.stringify(args) },
        }));
        return void response.end(`${frame({ tool_calls }, 'tool_calls')}data: [DONE]\n\n`);
      }
      const opening = call && frame({ tool_calls: [{ index: 0, id, function: { name: call[0], arguments: '' } }] });
      if (writingMs) {
        response.write(opening);
        await sleep(writingMs);
      }
      const tool_calls = call && [{ index: 0, function: { arguments: JSON.stringify(call[1]) } }];
      request.endedAt = performance.now();
      const last = frame({ content: text, tool_calls }, call ? 'tool_calls' : 'stop');
      response.end(`${call && !writingMs ? opening : ''}${last}data: [DONE]\n\n`);
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  server.unref();
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  model.play = (steps) => Object.assign(model, { steps, requests: [] });
  return model;
}
