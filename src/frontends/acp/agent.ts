import type { Readable, Writable } from 'node:stream';
import {
  type AgentCapabilities,
  type AgentContext,
  type AuthMethod,
  agent,
  type ClientCapabilities,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import type { Editor } from './editor.ts';
import { messageStream } from './stdio.ts';
import type { Threads } from './threads.ts';

export interface AgentOptions {
  input: Readable;
  output: Writable;
  /** Called at most once, when a request first needs a session. */
  load(): Promise<Threads>;
  describeError(error: unknown): string;
}

const CAPABILITIES: AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {} },
};

const SET_UP: AuthMethod = {
  type: 'terminal',
  id: 'set-up',
  name: 'Choose a model',
  description: 'Paste a key, name a server, or download a model that needs no account',
  args: ['--set-up'],
};

/** Answers an editor until it goes, and then until the running turns are interrupted and logged. */
export async function runAgent({ input, output, load, describeError }: AgentOptions): Promise<void> {
  let capabilities: ClientCapabilities = {};
  let loading: Promise<Threads> | undefined;
  const editorAt = (client: AgentContext, cwd: string): Editor => ({ client, capabilities, cwd });

  /** Editors show an error's message, and often nothing of its data. */
  async function using<Result>(work: (threads: Threads) => Promise<Result>): Promise<Result> {
    try {
      loading ??= load();
      return await work(await loading);
    } catch (error) {
      if (error instanceof RequestError) throw error;
      throw new RequestError(RequestError.internalError().code, describeError(error));
    }
  }

  const connection = agent({ name: 'oxbow' })
    .onRequest('initialize', ({ params }) => {
      capabilities = params.clientCapabilities ?? {};
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo: { name: 'oxbow', title: 'Oxbow', version: VERSION },
        agentCapabilities: CAPABILITIES,
        authMethods: capabilities.auth?.terminal ? [SET_UP] : [],
      };
    })
    .onRequest('session/new', ({ params, client }) =>
      using((threads) => threads.create(editorAt(client, params.cwd), params.mcpServers)),
    )
    .onRequest('session/load', ({ params, client }) =>
      using((threads) => threads.load(params.sessionId, editorAt(client, params.cwd), params.mcpServers, true)),
    )
    .onRequest('session/resume', ({ params, client }) =>
      using((threads) => threads.load(params.sessionId, editorAt(client, params.cwd), params.mcpServers ?? [], false)),
    )
    .onRequest('session/list', ({ params }) => using((threads) => threads.list(params)))
    .onRequest('session/close', ({ params }) => using((threads) => threads.close(params.sessionId)))
    .onRequest('session/delete', ({ params }) => using((threads) => threads.delete(params.sessionId)))
    .onRequest('session/prompt', ({ params, signal }) =>
      using(async (threads) => ({ stopReason: await threads.get(params.sessionId).prompt(params.prompt, signal) })),
    )
    .onRequest('session/set_mode', ({ params }) =>
      using(async (threads) => void (await threads.get(params.sessionId).setControl('mode', params.modeId))),
    )
    .onRequest('session/set_config_option', ({ params: { sessionId, configId, value } }) =>
      using(async (threads) => ({ configOptions: await threads.get(sessionId).setControl(configId, String(value)) })),
    )
    .onNotification('session/cancel', ({ params }) => using(async (threads) => threads.cancel(params.sessionId)))
    .connect(messageStream(input, output));

  output.on('error', () => connection.close());
  await connection.closed;
  await (await loading)?.cancelAll();
}
