// A scripted model that records when each request came and when its reply ended.
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { framesFor, isWait } from '../tests/support/wire-frames.mjs';

const GENERATES = /\/(completions|responses|messages)(\?|$)/;

/** Each wait in the reply is a number: the milliseconds from its start at which it goes on. */
function replyOf({ text, chunks, perSecond, call, writingMs, calls }) {
  const paced = chunks?.flatMap((chunk, at) => [(at * 1000) / perSecond, chunk]);
  const written = call && [...call, writingMs ? { pieces: [writingMs, JSON.stringify(call[1])] } : {}];
  return { text: paced ?? text, calls: written ? [written] : calls };
}

async function send(frames, request, response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const start = performance.now();
  let unsent = '';
  for (const frame of frames) {
    if (!isWait(frame)) unsent += frame;
    else if (start + frame > performance.now()) {
      response.write(unsent);
      unsent = '';
      await sleep(Math.max(0, start + frame - performance.now()));
    }
  }
  request.endedAt = performance.now();
  response.end(unsent);
}

/**
 * A step is `{ text }`, `{ chunks, perSecond }`, `{ call: [name, args], writingMs? }` or `{ calls }`, each with an optional
 * `latencyMs`, and `inputTokens` to report. In place of a list, a function may give each.
 */
export async function startModel() {
  const model = { steps: [], requests: [] };
  let replies = 0;
  const server = http.createServer({ noDelay: true, keepAliveTimeout: 120_000 }, (incoming, response) => {
    const parts = [];
    incoming.on('data', (part) => parts.push(part));
    incoming.on('end', async () => {
      if (!GENERATES.test(incoming.url)) return void response.writeHead(404).end();
      const request = { arrivedAt: performance.now(), body: Buffer.concat(parts) };
      const at = model.requests.push(request) - 1;
      const step = Array.isArray(model.steps) ? model.steps[at] : model.steps(request);
      if (step.latencyMs) await sleep(step.latencyMs);
      await send(framesFor(incoming.url)(replyOf(step), ++replies, step.inputTokens), request, response);
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  server.unref();
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  model.play = (steps) => Object.assign(model, { steps, requests: [] });
  return model;
}
