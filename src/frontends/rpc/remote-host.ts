import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0';
import { Channel, joinChannels } from '../../core/channel.ts';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import type { Host, LiveSession, OpenRequest } from '../../core/host.ts';
import { isJsonObject, parseJson } from '../../core/json.ts';
import { linesOf } from '../../core/lines.ts';
import type { Services } from '../../core/services.ts';
import type { Op, Session, SessionEvent } from '../../core/session.ts';
import { MAX_REQUEST_BYTES, type Methods, type Notifications, PROTOCOL_VERSION } from './protocol.ts';

/** A way to a host. */
export interface Link {
  input: Readable;
  output: Writable;
  /** The host has answered for the first time. */
  onAnswer?(): void;
  /** Once `input` has ended: why, and what to do. */
  explainEnd(): Promise<string>;
}

type Notification = {
  [Name in keyof Notifications]: { method: Name; params: Notifications[Name] };
}[keyof Notifications];

const MAX_MESSAGE_BYTES = 256_000_000;
const CONFIRMING_MS = 3000;

/** A `Host` in another process. When the link ends, whatever reads from it fails. */
export class RemoteHost implements Host {
  machine = '';
  readonly #client: JSONRPCClient;
  readonly #readers = new Map<string, { handle: string; events: Channel<SessionEvent> }>();
  readonly #watchers = new Set<Channel<LiveSession[]>>();
  /** The messages that the host has not yet acknowledged. */
  readonly #unconfirmed = new Set<{ text: string }>();
  #lastReader = 0;
  #lost?: ExpectedError;

  private constructor(link: Link) {
    link.output.on('error', () => {});
    this.#client = new JSONRPCClient((request) => {
      const line = Buffer.from(`${JSON.stringify(request)}\n`);
      // The host's own refusal could not name the request.
      if (line.length > MAX_REQUEST_BYTES)
        throw new Error(`The host takes at most ${MAX_REQUEST_BYTES / 1e6} MB at once.`);
      link.output.write(line);
    });
    void this.#read(link);
  }

  static async connect(link: Link): Promise<RemoteHost> {
    const host = new RemoteHost(link);
    host.machine = (await host.call('initialize', { protocolVersion: PROTOCOL_VERSION })).machine;
    link.onAnswer?.();
    return host;
  }

  call<Name extends keyof Methods>(method: Name, params: Methods[Name]['params']): Promise<Methods[Name]['result']> {
    return this.#request(method, params) as Promise<Methods[Name]['result']>;
  }

  async open(request: OpenRequest = {}): Promise<string> {
    return (await this.call('session/open', request)).handle;
  }

  session(handle: string): Session {
    return {
      send: (op) => void this.#send(handle, op),
      events: (signal) => this.#events(handle, signal),
      service: async (name) => this.#service(handle, name),
    };
  }

  list(): Promise<LiveSession[]> {
    return this.call('session/list', {});
  }

  changes(signal: AbortSignal): AsyncIterable<LiveSession[]> {
    const watcher = joinChannels(this.#watchers, signal);
    this.call('session/watch', {}).catch((error) => watcher.close(error));
    return watcher;
  }

  async close(handle: string): Promise<void> {
    await this.call('session/close', { handle });
  }

  /** Until the host has all that the user has sent. If it does not say so soon, the error holds their words. */
  async confirmed(): Promise<void> {
    if (this.#unconfirmed.size === 0) return;
    // Requests are taken in order.
    await Promise.race([this.list(), sleep(CONFIRMING_MS)]);
    if (this.#unconfirmed.size > 0) throw this.#failure('The host does not answer.');
  }

  #failure(reason: string): ExpectedError {
    const unconfirmed = [...this.#unconfirmed].map(({ text }) => `This message may not have reached it:\n${text}`);
    return new ExpectedError([reason, ...unconfirmed].join('\n'));
  }

  async #request(method: string, params: object): Promise<unknown> {
    if (this.#lost) throw this.#lost;
    try {
      return await this.#client.request(method, params);
    } catch (error) {
      throw this.#lost ?? new ExpectedError(messageOf(error));
    }
  }

  /** A refusal is told as the session would tell it. */
  async #send(handle: string, { type, ...fields }: Op): Promise<void> {
    const said = 'text' in fields ? fields : undefined;
    if (said) this.#unconfirmed.add(said);
    try {
      await this.call(`session/${type}`, { handle, ...fields });
    } catch (error) {
      for (const reader of this.#readers.values()) {
        if (reader.handle !== handle) continue;
        reader.events.push({ type: 'notice', level: 'error', text: messageOf(error) });
        if (said) reader.events.push({ type: 'returned', texts: [said.text] });
      }
    }
    if (said) this.#unconfirmed.delete(said);
  }

  #events(handle: string, signal?: AbortSignal): AsyncIterable<SessionEvent> {
    const reader = String(++this.#lastReader);
    const events = new Channel<SessionEvent>();
    this.#readers.set(reader, { handle, events });
    const detach = (): void => {
      this.#end(reader);
      this.call('session/detach', { handle, reader }).catch(() => {});
    };
    this.#attach(handle, reader);
    if (signal?.aborted) detach();
    else signal?.addEventListener('abort', detach);
    return events;
  }

  /** It fails when the session could not be opened, or another client has just closed it. */
  #attach(handle: string, reader: string): void {
    this.call('session/attach', { handle, reader }).catch((error) => {
      if (!this.#lost)
        this.#readers.get(reader)?.events.push({ type: 'notice', level: 'error', text: messageOf(error) });
      this.#end(reader);
    });
  }

  #end(reader: string): void {
    this.#readers.get(reader)?.events.close(this.#lost);
    this.#readers.delete(reader);
  }

  #service<Name extends keyof Services>(handle: string, name: Name): Services[Name] {
    const methodOf =
      (method: string) =>
      async (...given: unknown[]): Promise<unknown> => {
        const args = given.slice(0, given.findLastIndex((arg) => arg !== undefined) + 1);
        return (await this.#request(`${name}/${method}`, { handle, args })) ?? undefined;
      };
    // With a `then`, it would pass for a promise.
    const get = (_: object, key: string | symbol): unknown =>
      typeof key === 'string' && key !== 'then' ? methodOf(key) : undefined;
    return new Proxy({}, { get }) as Services[Name];
  }

  #take({ method, params }: Notification): void {
    if (method === 'session/changed') for (const watcher of this.#watchers) watcher.push(params.sessions);
    else if (method === 'session/event') this.#readers.get(params.reader ?? '')?.events.push(params.event);
    else if (method === 'session/detached' && params.reader && this.#readers.has(params.reader)) {
      if (params.reason === 'lagged') this.#attach(params.handle, params.reader);
      else this.#end(params.reader);
    }
  }

  async #read(link: Link): Promise<void> {
    let refusal: string | undefined;
    const read = async (): Promise<void> => {
      for await (const line of linesOf(link.input, MAX_MESSAGE_BYTES)) {
        // A login script on the other machine may print lines of its own.
        const message: unknown = typeof line === 'string' && parseJson(line);
        if (!isJsonObject(message)) continue;
        const response = message as unknown as JSONRPCResponse;
        if ('method' in message) this.#take(message as unknown as Notification);
        else if (response.id === null) refusal = response.error?.message;
        else this.#client.receive(response);
      }
    };
    await read().catch(() => {});
    this.#lost = this.#failure(refusal ?? (await link.explainEnd()));
    for (const reader of [...this.#readers.keys()]) this.#end(reader);
    for (const watcher of this.#watchers) watcher.close(this.#lost);
    this.#client.rejectAllPendingRequests(this.#lost.message);
  }
}
