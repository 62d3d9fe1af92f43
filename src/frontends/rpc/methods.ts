import { setImmediate as nextRound } from 'node:timers/promises';
import { JSONRPCErrorException } from 'json-rpc-2.0';
import type { Host, LiveSession } from '../../core/host.ts';
import type { Services } from '../../core/services.ts';
import type { Op, SessionEvent } from '../../core/session.ts';
import type { Outbox } from './outbox.ts';
import {
  type Addressed,
  ERROR_CODES,
  type Methods,
  type Notifications,
  type Reader,
  type StoredRequest,
  type StoredSessions,
} from './protocol.ts';

export interface ServedHost extends Host {
  stored(request: StoredRequest & { limit: number }): Promise<StoredSessions>;
  /** Until the commands that the session has been sent have ended. */
  settled(handle: string): Promise<void>;
}

type Handlers = {
  [Name in Exclude<keyof Methods, 'initialize' | `session/${Op['type']}`>]: (
    params: Methods[Name]['params'],
  ) => Promise<Methods[Name]['result']> | Methods[Name]['result'];
};

const STORED_BY_DEFAULT = 100;
const MAX_ATTACHMENTS = 500;

const keyOf = ({ handle, reader }: Reader): string => JSON.stringify([handle, reader]);

/** What one client's requests do, once their parameters are known to be right. */
export class ClientMethods {
  readonly #attachments = new Map<string, AbortController>();
  readonly #leaving = new AbortController();
  #isWatching = false;

  constructor(
    private readonly host: ServedHost,
    private readonly outbox: Outbox,
  ) {}

  readonly #handlers: Handlers = {
    'session/open': async (request) => ({ handle: await this.host.open(request) }),
    'session/list': () => this.host.list(),
    'session/watch': () => {
      if (!this.#isWatching) void this.#watch();
      this.#isWatching = true;
      return null;
    },
    'session/stored': ({ limit = STORED_BY_DEFAULT, ...where }) =>
      this.host.stored({ ...where, limit: Math.max(0, limit) }),
    'session/attach': (reader) => {
      const session = this.host.session(reader.handle);
      this.#detach(reader);
      if (this.#attachments.size >= MAX_ATTACHMENTS)
        throw new JSONRPCErrorException(`A client may have ${MAX_ATTACHMENTS} attachments.`, ERROR_CODES.limit);
      const attachment = new AbortController();
      this.#attachments.set(keyOf(reader), attachment);
      void this.#relay(reader, session.events(attachment.signal), attachment.signal);
      return null;
    },
    'session/detach': (reader) => this.#detach(reader),
    'session/close': ({ handle }) => this.host.close(handle).then(() => null),
  };

  async run(method: string, params: object): Promise<unknown> {
    if (method in this.#handlers) return this.#handlers[method as keyof Handlers](params as never);
    const [owner, name = ''] = method.split('/');
    const { handle, ...rest } = params as Addressed;
    const session = this.host.session(handle);
    if (owner !== 'session') {
      const service: object = await session.service(owner as keyof Services);
      const { args = [] } = rest as { args?: unknown[] };
      return (await Reflect.apply(Reflect.get(service, name), service, args)) ?? null;
    }
    session.send({ ...rest, type: name } as Op);
    // The wait lets the command's events go first.
    if (name === 'command') await this.host.settled(handle).then(() => nextRound());
    return null;
  }

  /** Its sessions go on, and keep for the next client what this one would have been told. */
  leave(): void {
    this.#leaving.abort();
    for (const attachment of this.#attachments.values()) attachment.abort();
  }

  #detach(reader: Reader): null {
    this.#attachments.get(keyOf(reader))?.abort();
    this.#attachments.delete(keyOf(reader));
    return null;
  }

  #notify<Name extends keyof Notifications>(method: Name, params: Notifications[Name]): void {
    this.outbox.send({ jsonrpc: '2.0', method, params });
  }

  async #relay(reader: Reader, events: AsyncIterable<SessionEvent>, signal: AbortSignal): Promise<void> {
    let reason: 'closed' | 'lagged' = 'closed';
    for await (const event of events) {
      if (signal.aborted) return;
      this.#notify('session/event', { ...reader, event });
      if (this.outbox.isLagging && event.type !== 'opened') {
        reason = 'lagged';
        break;
      }
    }
    if (signal.aborted) return;
    this.#detach(reader);
    this.#notify('session/detached', { ...reader, reason });
  }

  /** A client that is behind gets only the newest list. */
  async #watch(): Promise<void> {
    let newest: LiveSession[] | undefined;
    const tell = async (): Promise<void> => {
      await nextRound();
      await this.outbox.drained();
      if (newest) this.#notify('session/changed', { sessions: newest });
      newest = undefined;
    };
    for await (const list of this.host.changes(this.#leaving.signal)) {
      if (!newest) void tell();
      newest = list;
    }
  }
}
