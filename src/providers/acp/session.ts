// One session of an agent, over the Agent Client Protocol.
import { Readable, Writable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import { isJsonObject, type Json } from '../../core/json.ts';
import type { AgentModel } from '../../core/model.ts';
import type { AgentClient, AgentPrompt, AgentSession } from '../../core/other-agent.ts';
import { oneLine } from '../../core/text.ts';
import { untilAborted } from '../../core/until-aborted.ts';
import { SessionOptions } from './options.ts';
import type { AgentProgram } from './program.ts';
import { Updates } from './updates.ts';

/** A command such as `npx` may have to download the agent first. */
const START_LIMIT_S = 120;
const CANCEL_GRACE_MS = 3000;
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
const AUTH_REQUIRED = -32000;

const STOPPED_SHORT: Partial<Record<acp.StopReason, string>> = {
  max_tokens: 'met its output limit. Say "continue".',
  max_turn_requests: 'met its limit of steps. Say "continue".',
  refusal: 'refused to go on. Rephrase, or try another model.',
};

const after = (ms: number): Promise<undefined> => setTimeout(ms, undefined, { ref: false });

function linesOf(text: string, line?: number | null, limit?: number | null): string {
  if (!line && !limit) return text;
  const start = Math.max(1, line ?? 1) - 1;
  return text
    .split(/(?<=\n)/)
    .slice(start, limit ? start + limit : undefined)
    .join('');
}

class AcpSession implements AgentSession {
  id = '';
  readonly #connection: acp.ClientConnection;
  #about?: acp.InitializeResponse;
  #options?: SessionOptions;
  /** Outside a prompt, as while a loaded session is replayed, nothing is shown and nothing is allowed. */
  #turn?: { client: AgentClient; updates: Updates; signal: AbortSignal };
  #hasWarnedOfMode = false;

  constructor(
    private readonly spec: AgentModel,
    private readonly program: AgentProgram,
    private readonly root: string,
  ) {
    const output = Readable.toWeb(program.output) as ReadableStream<Uint8Array>;
    this.#connection = acp
      .client()
      .onNotification('session/update', ({ params }) => this.#turn?.updates.apply(params.update))
      .onRequest('session/request_permission', async ({ params }) => ({ outcome: await this.#decide(params) }))
      .onRequest('fs/read_text_file', async ({ params: { path, line, limit } }) => {
        const text = await this.#serve((client) => client.read(path));
        if (text === undefined) throw acp.RequestError.resourceNotFound(path);
        return { content: linesOf(text, line, limit) };
      })
      .onRequest('fs/write_text_file', async ({ params: { path, content } }) => {
        await this.#serve((client) => client.write(path, content));
        return {};
      })
      .connect(acp.ndJsonStream(Writable.toWeb(program.input), output, { maxMessageBytes: MAX_MESSAGE_BYTES }));
  }

  isAlive(): boolean {
    return !this.#connection.signal.aborted;
  }

  close(): void {
    this.#connection.close();
    this.program.stop();
  }

  async open(known: string | undefined): Promise<void> {
    const { agent } = this.#connection;
    this.#about = await agent.request('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: 'oxbow', version: VERSION },
      clientCapabilities: { fs: { readTextFile: true, writeTextFile: true } },
    });
    if (this.#about.protocolVersion !== acp.PROTOCOL_VERSION) {
      const versions = `version ${this.#about.protocolVersion} of ACP, and Oxbow version ${acp.PROTOCOL_VERSION}`;
      throw new ExpectedError(`${this.spec.label} speaks ${versions}. Update the older of the two.`);
    }
    const place = { cwd: this.root, mcpServers: [] };
    const loaded = known ? await this.#load({ ...place, sessionId: known }) : undefined;
    const session: acp.NewSessionResponse = loaded ?? (await agent.request('session/new', place));
    this.id = session.sessionId;
    this.#options = new SessionOptions(this.spec, agent, session);
    await this.#options.chooseModel();
  }

  async prompt(prompt: AgentPrompt, client: AgentClient, signal: AbortSignal): Promise<void> {
    const { agent } = this.#connection;
    try {
      await untilAborted(this.#followMode(client), signal);
      this.#turn = { client, signal, updates: new Updates(this.spec.agent, this.root, client) };
      const reply = agent.request('session/prompt', { sessionId: this.id, prompt: this.#blocksOf(prompt, client) });
      const ending = await untilAborted(reply, signal).catch((error) => {
        if (!signal.aborted) throw error;
        return this.#cancel(reply);
      });
      const why = ending && STOPPED_SHORT[ending.stopReason];
      if (why) throw new ExpectedError(`${this.spec.label} ${why}`);
    } catch (error) {
      if (!signal.aborted) throw await this.explain(error);
    } finally {
      // Updates that came just before the reply are still on their way through the connection.
      await setImmediate();
      this.#turn = undefined;
    }
  }

  async explain(error: unknown): Promise<ExpectedError> {
    const { label, signInCommand } = this.spec;
    if (error instanceof ExpectedError) return error;
    if (!this.isAlive()) {
      const how = await Promise.race([this.program.ended, after(1000)]);
      this.close();
      const again = this.id ? '\nYour next message starts it again.' : '';
      return new ExpectedError(`${label} ${how ?? `broke off the connection: ${messageOf(error)}`}${again}`);
    }
    const { code, data } = error as { code?: number; data?: Json };
    if (code === AUTH_REQUIRED) {
      // A new process finds the new sign-in.
      this.close();
      const ways = this.#about?.authMethods?.map(({ name, description }) => description ?? name).join('; ');
      const remedy = signInCommand
        ? `Run \`${signInCommand}\``
        : `Sign in with its own command${ways ? ` (${ways})` : ''}`;
      return new ExpectedError(`${label} needs you to sign in. ${remedy} in another terminal, then ask again.`);
    }
    const detail = isJsonObject(data) ? (data.details ?? data.message) : data;
    const words = [messageOf(error), typeof detail === 'string' && !messageOf(error).includes(detail) && detail];
    return new ExpectedError(`${label} failed: ${oneLine(words.filter(Boolean).join(': '), 1000)}`);
  }

  /** Resuming spares the replay that loading brings. */
  async #load(request: acp.LoadSessionRequest): Promise<acp.NewSessionResponse | undefined> {
    const { agent } = this.#connection;
    const { loadSession, sessionCapabilities } = this.#about?.agentCapabilities ?? {};
    if (!loadSession && !sessionCapabilities?.resume) return undefined;
    try {
      const loaded = await (sessionCapabilities?.resume
        ? agent.request('session/resume', request)
        : agent.request('session/load', request));
      await setImmediate();
      return { ...loaded, sessionId: request.sessionId };
    } catch (error) {
      if (!this.isAlive() || (error as acp.RequestError).code === AUTH_REQUIRED) throw error;
      return undefined;
    }
  }

  async #followMode(client: AgentClient): Promise<void> {
    if ((await this.#options?.follow(client.mode())) || this.#hasWarnedOfMode) return;
    this.#hasWarnedOfMode = true;
    const text = `${this.spec.label} has no mode that only reads. Oxbow refuses the changes that it asks for, and cannot stop those that it makes unasked.`;
    client.tell({ type: 'warning', text });
  }

  #blocksOf({ texts, images }: AgentPrompt, client: AgentClient): acp.ContentBlock[] {
    const canSee = this.#about?.agentCapabilities?.promptCapabilities?.image;
    if (images.length > 0 && !canSee) client.tell({ type: 'warning', text: `${this.spec.label} takes no images.` });
    return [
      ...(canSee ? images : []).map(
        ({ base64, mediaType }) => ({ type: 'image', data: base64, mimeType: mediaType }) as const,
      ),
      ...texts.map((text) => ({ type: 'text', text }) as const),
    ];
  }

  /** An agent that goes on after it was told to stop is ended. */
  async #cancel(reply: Promise<unknown>): Promise<undefined> {
    this.#connection.agent.notify('session/cancel', { sessionId: this.id }).catch(() => {});
    const stopped = reply.catch(() => {}).then(() => true);
    if (await Promise.race([stopped, after(CANCEL_GRACE_MS)])) return;
    this.close();
    await this.program.ended;
  }

  /** Never "always": the agent would stop asking, and the user's rules and modes would no longer hold. */
  async #decide({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const turn = this.#turn;
    const [allow, reject] = ['allow_once', 'reject_once'].map((wanted) => options.find(({ kind }) => kind === wanted));
    if (turn && !allow) {
      const text = `${this.spec.label} asked for a permission that cannot be given just once, so it was refused.`;
      turn.client.tell({ type: 'warning', text });
    }
    const isAllowed = turn && allow && (await turn.updates.ask(toolCall));
    const option = turn?.signal.aborted ? undefined : isAllowed ? allow : reject;
    return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
  }

  async #serve<Result>(work: (client: AgentClient) => Promise<Result>): Promise<Result> {
    try {
      if (!this.#turn) throw new ExpectedError('Oxbow serves files only during a prompt.');
      return await work(this.#turn.client);
    } catch (error) {
      throw new acp.RequestError(acp.RequestError.internalError().code, messageOf(error));
    }
  }
}

export async function openSession(
  spec: AgentModel,
  program: AgentProgram,
  root: string,
  known: string | undefined,
  signal: AbortSignal,
): Promise<AgentSession> {
  const session = new AcpSession(spec, program, root);
  const limit = AbortSignal.timeout(START_LIMIT_S * 1000);
  try {
    await untilAborted(untilAborted(session.open(known), limit), signal);
    return session;
  } catch (error) {
    if (!limit.aborted) throw await session.explain(error);
    throw new ExpectedError(`${spec.label} did not answer in ${START_LIMIT_S} s. Check that its command speaks ACP.`);
  }
}
