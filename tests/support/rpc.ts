import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { onTestFinished } from 'vitest';
import { until } from './until.ts';

/** A client of `oxbow serve` that shares no code with it. */
export function rpcClient(input, output) {
  const messages = [];
  const sent = new Map();
  let lastId = 0;
  readline
    .createInterface({ input })
    .on('line', (line) => messages.push(JSON.parse(line)))
    .on('error', () => {});
  const seen = () => `it among ${JSON.stringify(messages).slice(-3000)}`;
  const client = {
    messages,
    /** Each request's method, by its id. */
    sent,
    write: (text) => output.write(text),
    /** The whole response. */
    request(method, params = {}) {
      const id = ++lastId;
      sent.set(id, method);
      output.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
      return until(() => messages.find((message) => message.id === id), seen);
    },
    async call(method, params = {}) {
      const { result, error } = await client.request(method, params);
      if (error) throw new Error(error.message);
      return result;
    },
    events: (type) =>
      messages.flatMap(({ method, params }) =>
        method === 'session/event' && params.event.type === type ? params.event : [],
      ),
    event: (type, at = 0) => until(() => client.events(type)[at], seen),
    async initialize() {
      await client.call('initialize', { protocolVersion: 1 });
      return client;
    },
    /** Opens a session and attaches to it. */
    async open(request = {}) {
      const { handle } = await client.call('session/open', request);
      await client.call('session/attach', { handle });
      return handle;
    },
  };
  return client;
}

export function startStdio(world, args = []) {
  const host = world.start(['serve', ...args], { stdin: null });
  return { ...host, client: rpcClient(host.child.stdout, host.child.stdin) };
}

/** `oxbow serve --listen`, once it does. `connect` gives a client that has shaken hands. */
export async function startListening(world, args = []) {
  const host = world.start(['serve', '--listen', ...args]);
  const [, file] = await until(
    () => /Listening on (.*), as/.exec(host.output.stderr),
    () => host.output.stderr,
  );
  function connect() {
    const socket = net.connect(path.resolve(file)).on('error', () => {});
    onTestFinished(() => void socket.destroy());
    return Object.assign(rpcClient(socket, socket), { socket }).initialize();
  }
  return { ...host, file, connect };
}
