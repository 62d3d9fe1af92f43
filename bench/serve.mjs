// `oxbow serve`: its handshake, and many sessions at once, each of which reads a file at every step.
import assert from 'node:assert';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { JSONRPCClient } from 'json-rpc-2.0';
import { percentile } from './percentile.mjs';
import { BIN, model, project, spawnNode, timeNode } from './product.mjs';

const STEPS = 20;
const range = (length) => Array.from({ length }, (_, at) => at);

async function withHost(use) {
  const startedAt = performance.now();
  const child = spawnNode([BIN, 'serve'], 'pipe');
  const client = new JSONRPCClient((request) => void child.stdin.write(`${JSON.stringify(request)}\n`));
  const endings = new Map();
  readline.createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    if (!message.method) client.receive(message);
    else if (message.params.event?.type === 'turn_end') endings.get(message.params.handle)(message.params.event);
  });
  const proc = (name) => fs.readFileSync(`/proc/${child.pid}/${name}`, 'utf8');
  await client.request('initialize', { protocolVersion: 1 });
  const result = await use({
    readyMs: performance.now() - startedAt,
    rssMb: () => Number(/^Rss: +(\d+)/m.exec(proc('smaps_rollup'))[1]) / 1024,
    cpuMs: () => Number(proc('schedstat').split(' ')[0]) / 1e6,
    async runSession(text) {
      const { handle } = await client.request('session/open', {});
      const ended = new Promise((resolve) => endings.set(handle, resolve));
      await client.request('session/attach', { handle });
      await client.request('session/prompt', { handle, text });
      assert.equal((await ended).answer, 'Finished.');
    },
  });
  child.stdin.end();
  await once(child, 'close');
  return result;
}

/** A reply takes between half of `latencyMs` and one and a half times it. */
async function sessions(count, latencyMs) {
  const requestsOf = new Map();
  model.play((request) => {
    const [name] = /task-\d+/.exec(request.body);
    requestsOf.set(name, [...(requestsOf.get(name) ?? []), request]);
    const at = requestsOf.get(name).length - 1;
    assert(at === 0 || request.body.includes(`note-${at - 1}-here`));
    const writingMs = latencyMs * (0.5 + ((model.requests.length * 0.618) % 1));
    return at < STEPS ? { call: ['read', { path: `served/${at}.txt` }], writingMs } : { text: 'Finished.' };
  });
  return withHost(async (host) => {
    const before = host.cpuMs();
    await Promise.all(range(count).map((at) => host.runSession(`task-${at}`)));
    const gaps = [...requestsOf.values()].flatMap((requests) =>
      requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - requests[at].endedAt),
    );
    const cpuMs = (host.cpuMs() - before) / gaps.length;
    return { stepMs: percentile(gaps, 0.5), slowMs: percentile(gaps, 0.95), cpuMs, rssMb: host.rssMb() };
  });
}

export async function serve() {
  fs.mkdirSync(path.join(project, 'served'), { recursive: true });
  for (const at of range(STEPS))
    fs.writeFileSync(
      path.join(project, 'served', `${at}.txt`),
      `note-${at}-here\n${'A line of a file.\n'.repeat(100)}`,
    );
  // Fills the code cache.
  await sessions(1, 0);
  const starts = [];
  for (const _ of range(9)) starts.push([(await timeNode(['-e', '0'])).ms, await withHost(({ readyMs }) => readyMs)]);
  const median = (at) =>
    percentile(
      starts.map((pair) => pair[at]),
      0.5,
    );
  const [one, fifty, unpaced] = [await sessions(1, 500), await sessions(50, 500), await sessions(50, 0)];
  return {
    'Bare Node, start to exit, ms': median(0),
    'serve, start to the answer to initialize, ms': median(1),
    'Read step, 1 session, ms': one.stepMs,
    'Read step, 50 sessions, ms': fifty.stepMs,
    'Read step, 1 session, p95 ms': one.slowMs,
    'Read step, 50 sessions, p95 ms': fifty.slowMs,
    'CPU for a step, 1 session, ms': one.cpuMs,
    'CPU for a step, 50 sessions, ms': fifty.cpuMs,
    'Read step, 50 sessions and a model that takes no time, ms': unpaced.stepMs,
    'Memory with 1 session, RSS MB': one.rssMb,
    'Memory for each of 49 more, RSS MB': (fifty.rssMb - one.rssMb) / 49,
  };
}
