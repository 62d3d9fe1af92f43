// `oxbow acp`: its handshake, a first session, a long reply, and loading a long session.
import assert from 'node:assert';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { JSONRPCClient } from 'json-rpc-2.0';
import { percentile } from './percentile.mjs';
import { BIN, model, project, spawnNode, timeNode } from './product.mjs';

const CHUNKS = 20_000;
const [TURNS, STEPS] = [20, 50];
const range = (length) => Array.from({ length }, (_, at) => at);
const place = { cwd: project, mcpServers: [] };

async function withAgent(use) {
  const startedAt = performance.now();
  const child = spawnNode([BIN, 'acp'], 'pipe');
  const client = new JSONRPCClient((request) => void child.stdin.write(`${JSON.stringify(request)}\n`));
  const updates = [];
  readline.createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    if (message.method) updates.push(message.params.update);
    else client.receive(message);
  });
  const cpuMs = () => Number(fs.readFileSync(`/proc/${child.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  async function timed(method, params) {
    const [sentAt, cpuBefore] = [performance.now(), cpuMs()];
    updates.length = 0;
    const result = await client.request(method, params);
    return { ...result, ms: performance.now() - sentAt, cpuMs: cpuMs() - cpuBefore };
  }
  await client.request('initialize', { protocolVersion: 1 });
  const result = await use({ readyMs: performance.now() - startedAt, timed, updates });
  child.stdin.end();
  await once(child, 'close');
  return result;
}

async function work({ timed, updates }) {
  const { sessionId, ms: openMs } = await timed('session/new', place);
  const prompt = () => timed('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'task' }] });
  const gaps = [];
  let stepCpuMs;
  for (const turn of range(TURNS)) {
    const reads = range(STEPS).map((at) => ({
      call: ['read', { path: 'edited.txt', offset: turn * STEPS + at + 1, limit: 5 }],
    }));
    const { requests } = model.play([...reads, { text: 'Finished.' }]);
    const { stopReason, cpuMs } = await prompt();
    assert.equal(stopReason, 'end_turn');
    if (turn !== 1) continue;
    stepCpuMs = cpuMs / STEPS;
    gaps.push(...range(STEPS).map((at) => requests[at + 1].arrivedAt - requests[at].endedAt));
  }
  model.play([{ chunks: range(CHUNKS).map((at) => ` ${at}`), perSecond: Number.POSITIVE_INFINITY }]);
  const reply = await prompt();
  assert(updates.some(({ content }) => content?.text?.endsWith(` ${CHUNKS - 1}`)));
  return { sessionId, openMs, stepMs: percentile(gaps, 0.5), stepCpuMs, replyMs: reply.cpuMs };
}

export async function acp() {
  fs.writeFileSync(
    path.join(project, 'edited.txt'),
    range(TURNS * STEPS)
      .map((at) => `Line ${at}.\n`)
      .join(''),
  );
  const { sessionId, openMs, stepMs, stepCpuMs, replyMs } = await withAgent(work);
  const bareMs = (await timeNode(['-e', '0'])).ms;
  return withAgent(async ({ readyMs, timed, updates }) => {
    const load = await timed('session/load', { ...place, sessionId });
    assert.equal(updates.filter(({ status }) => status === 'completed').length, TURNS * STEPS);
    return {
      'acp, start to initialize answered, ms': readyMs,
      'The same, in times bare Node': readyMs / bareMs,
      'acp, first session/new, ms': openMs,
      'acp, step overhead, ms': stepMs,
      'acp, CPU a step, ms': stepCpuMs,
      'acp, a reply of 20,000 chunks, CPU ms': replyMs,
      'acp, loading a session of 1,000 calls, ms': load.ms,
      'The same, CPU ms': load.cpuMs,
    };
  });
}
