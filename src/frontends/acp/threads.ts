import path from 'node:path';
import {
  type ListSessionsRequest,
  type ListSessionsResponse,
  type LoadSessionResponse,
  type McpServer,
  type NewSessionResponse,
  RequestError,
} from '@agentclientprotocol/sdk';
import type { Host } from '../../core/host.ts';
import { inOrder } from '../../core/in-order.ts';
import type { McpEntry } from '../../core/mcp-server.ts';
import type { Editor } from './editor.ts';
import { type SettlingSession, Thread } from './thread.ts';

export interface StoredSession {
  id: string;
  title: string;
  cwd?: string;
  updatedAt: Date;
}

export interface Engine {
  host: Pick<Host, 'open' | 'close'> & { session(handle: string): SettlingSession };
  /** Newest first: those of a folder, or of all. */
  stored(cwd?: string): Promise<StoredSession[]>;
  /** The one with exactly this id, in any folder. */
  find(id: string, cwd?: string): Promise<{ remove(): void } | undefined>;
}

const PAGE = 100;

function entryOf(server: McpServer): McpEntry {
  const table = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ('url' in server) return { type: server.type, url: server.url, headers: table(server.headers) };
  return { command: server.command, args: server.args, env: table(server.env) };
}

function checkFolder(cwd: string): void {
  if (!path.isAbsolute(cwd)) throw RequestError.invalidParams(undefined, 'cwd must be an absolute path.');
}

const notFound = (sessionId: string, text: string): RequestError =>
  new RequestError(RequestError.sessionNotFound(sessionId).code, text, { sessionId });

/** The sessions that one editor has open. */
export class Threads {
  readonly #open = new Map<string, { handle: string; thread: Thread }>();
  /** A session that is loaded while it closes must find its file free. */
  readonly #inOrder = inOrder();

  constructor(private readonly engine: Engine) {}

  get(id: string): Thread {
    const open = this.#open.get(id);
    if (!open) throw notFound(id, `The session ${id} is not open. Load it, or start a new one.`);
    return open.thread;
  }

  cancel(id: string): void {
    void this.#open.get(id)?.thread.cancel();
  }

  async create(editor: Editor, servers: McpServer[]): Promise<NewSessionResponse> {
    const { handle, thread } = await this.#start(editor, servers);
    try {
      // The workspace's own files may yet bring a model.
      const setup = await this.engine.host.session(handle).service('setup');
      if (!(await setup.awaitsTrust())) await thread.ensureModel();
      return { sessionId: thread.id, ...(await this.#introduce(thread)) };
    } catch (error) {
      await this.close(thread.id);
      throw error;
    }
  }

  load(id: string, editor: Editor, servers: McpServer[], replays: boolean): Promise<LoadSessionResponse> {
    return this.#inOrder(async () => {
      checkFolder(editor.cwd);
      if (!this.#open.has(id) && !(await this.engine.find(id, editor.cwd)))
        throw notFound(id, `There is no session ${id}. A session is saved with its first message.`);
      const { thread } = this.#open.get(id) ?? (await this.#start(editor, servers, id));
      if (replays) await thread.replay();
      return this.#introduce(thread);
    });
  }

  async list({ cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
    if (cwd) checkFolder(cwd);
    if (cursor && !/^\d+$/.test(cursor)) throw RequestError.invalidParams(undefined, 'that is no cursor of this list.');
    const from = Number(cursor ?? 0);
    const all = await this.engine.stored(cwd ?? undefined);
    const sessions = all.slice(from, from + PAGE).flatMap(({ id, title, updatedAt, cwd: own }) => {
      const folder = cwd ?? own;
      return folder
        ? { sessionId: id, cwd: folder, title: title || undefined, updatedAt: updatedAt.toISOString() }
        : [];
    });
    return { sessions, nextCursor: all.length > from + PAGE ? String(from + PAGE) : undefined };
  }

  close(id: string): Promise<void> {
    return this.#inOrder(async () => {
      const open = this.#open.get(id);
      if (!open) return;
      this.#open.delete(id);
      await open.thread.cancel();
      await this.engine.host.close(open.handle);
    });
  }

  async delete(id: string): Promise<void> {
    await this.close(id);
    (await this.engine.find(id))?.remove();
  }

  /** Settles once every running turn is interrupted and logged. */
  async cancelAll(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ thread }) => thread.cancel()));
  }

  async #start(editor: Editor, servers: McpServer[], resume?: string): Promise<{ handle: string; thread: Thread }> {
    checkFolder(editor.cwd);
    const { host } = this.engine;
    const mcpServers = Object.fromEntries(servers.map((server) => [server.name, entryOf(server)]));
    // An editor can show a question only within a session that it knows.
    const handle = await host.open({ cwd: editor.cwd, resume, mcpServers, defersTrust: true });
    const open = { handle, thread: await Thread.open(host.session(handle), editor, resume) };
    this.#open.set(open.thread.id, open);
    return open;
  }

  /** Its updates start after the response. */
  async #introduce(thread: Thread): Promise<LoadSessionResponse> {
    const description = await thread.describe();
    setImmediate(() => thread.begin());
    return description;
  }
}
