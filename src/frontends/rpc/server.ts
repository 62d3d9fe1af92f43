import os from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextRound, setTimeout as sleep } from 'node:timers/promises';
import {
  createJSONRPCErrorResponse as errorResponse,
  isJSONRPCID,
  JSONRPCErrorException,
  type JSONRPCRequest,
  type JSONRPCResponse,
  JSONRPCServer,
} from 'json-rpc-2.0';
import { isJsonObject, type Json, parseJson } from '../../core/json.ts';
import { linesOf } from '../../core/lines.ts';
import { ClientMethods, type ServedHost } from './methods.ts';
import { Outbox } from './outbox.ts';
import { faultIn, methodNames } from './params.ts';
import { ERROR_CODES, MAX_REQUEST_BYTES, type Methods, PROTOCOL_VERSION } from './protocol.ts';

export interface ServerOptions {
  /** It is not asked for before the first request that needs it. */
  host(): Promise<ServedHost>;
  /** In words for the user. */
  explain(error: unknown): { message: string; isBug: boolean };
}

const MAX_BATCH = 100;
const MAX_UNANSWERED = 256;
/** How long a client that has stopped writing may wait for its answers. */
const PARTING_MS = 5000;

function isRequest(message: Json): boolean {
  if (!isJsonObject(message) || typeof message.method !== 'string') return false;
  const { id = null, params } = message;
  return isJSONRPCID(id) && typeof (params ?? {}) === 'object';
}

/** One client's side of the host: it reads requests in order, checks them, and answers each as it ends. */
class Connection {
  readonly #outbox: Outbox;
  #methods?: Promise<ClientMethods>;
  #isInitialized = false;
  readonly #server = new JSONRPCServer({ errorListener: () => {} });
  readonly #answers = new Set<Promise<unknown>>();
  #unanswered = 0;

  constructor(
    output: Writable,
    private readonly options: ServerOptions,
  ) {
    this.#outbox = new Outbox(output);
    for (const method of methodNames()) this.#server.addMethod(method, (params) => this.#run(method, params ?? {}));
    this.#server.mapErrorToJSONRPCErrorResponse = (id, error) => {
      if (error instanceof JSONRPCErrorException) return errorResponse(id, error.code, error.message, error.data);
      const { message, isBug } = options.explain(error);
      return errorResponse(id, isBug ? ERROR_CODES.bug : ERROR_CODES.failed, message);
    };
  }

  async serve(input: Readable): Promise<void> {
    const outbox = this.#outbox;
    // A read fails when the client is killed.
    await Promise.race([this.#read(input).catch(() => {}), outbox.closed]);
    (await this.#methods)?.leave();
    const answered = Promise.all(this.#answers).then(() => outbox.drained());
    await Promise.race([answered, outbox.closed, sleep(PARTING_MS)]);
  }

  async #read(input: Readable): Promise<void> {
    for await (const line of linesOf(input.iterator({ destroyOnReturn: false }), MAX_REQUEST_BYTES)) {
      if (this.#outbox.isLagging) await this.#outbox.drained();
      if (this.#outbox.isClosed) return;
      const answer: Promise<unknown> = this.#answer(typeof line === 'string' ? line : undefined)
        .then((response) => response && this.#outbox.send(response))
        // No string can hold it.
        .catch(() =>
          this.#outbox.send(errorResponse(null, ERROR_CODES.limit, 'The answer is too large. Ask for less.')),
        )
        .finally(() => this.#answers.delete(answer));
      this.#answers.add(answer);
      // A flood from one client leaves the others their turn.
      await nextRound();
    }
  }

  async #answer(line: string | undefined): Promise<object | null> {
    if (line === undefined)
      return errorResponse(null, ERROR_CODES.limit, `A message may have ${MAX_REQUEST_BYTES / 1e6} MB.`);
    const message = parseJson(line);
    if (message === undefined)
      return errorResponse(null, ERROR_CODES.parse, 'This is not JSON. Each message is one line of JSON.');
    if (!Array.isArray(message) || message.length === 0) return this.#answerOne(message);
    if (message.length > MAX_BATCH)
      return errorResponse(null, ERROR_CODES.limit, `A batch may have ${MAX_BATCH} requests.`);
    const responses = (await Promise.all(message.map((each) => this.#answerOne(each)))).filter(Boolean);
    return responses.length > 0 ? responses : null;
  }

  async #answerOne(message: Json): Promise<JSONRPCResponse | null> {
    if (isRequest(message)) return this.#server.receive(message as unknown as JSONRPCRequest);
    const id = isJsonObject(message) && isJSONRPCID(message.id) ? message.id : null;
    return errorResponse(id, ERROR_CODES.request, 'A request is {"jsonrpc": "2.0", "id", "method", "params": {…}}.');
  }

  async #run(method: string, params: object): Promise<unknown> {
    if (!this.#isInitialized && method !== 'initialize')
      throw new JSONRPCErrorException('Send initialize first.', ERROR_CODES.uninitialized);
    const fault = faultIn(method, params);
    if (fault) throw new JSONRPCErrorException(`Wrong parameters for ${method}. ${fault}`, ERROR_CODES.params);
    if (method === 'initialize') return this.#initialize(params as Methods['initialize']['params']);
    // These end the waits of others.
    if (this.#unanswered >= MAX_UNANSWERED && method !== 'session/cancel' && method !== 'session/answer')
      throw new JSONRPCErrorException(`${MAX_UNANSWERED} requests are still unanswered.`, ERROR_CODES.limit);
    this.#unanswered++;
    this.#methods ??= this.options.host().then((host) => new ClientMethods(host, this.#outbox));
    return (await this.#methods).run(method, params).finally(() => this.#unanswered--);
  }

  #initialize({ protocolVersion }: Methods['initialize']['params']): Methods['initialize']['result'] {
    if (protocolVersion !== PROTOCOL_VERSION) {
      const message = `The host, Oxbow ${VERSION}, speaks protocol ${PROTOCOL_VERSION}, and the client ${protocolVersion}. Update the older one.`;
      throw new JSONRPCErrorException(message, ERROR_CODES.version, { supported: [PROTOCOL_VERSION] });
    }
    this.#isInitialized = true;
    return { protocolVersion, version: VERSION, pid: process.pid, machine: os.hostname() };
  }
}

/** Serves one client until it has gone. Its sessions stay open, and the caller ends the streams. */
export function serveClient(input: Readable, output: Writable, options: ServerOptions): Promise<void> {
  return new Connection(output, options).serve(input);
}
