// The one source of the protocol. The build makes `dist/protocol.d.ts` and `dist/protocol.schema.json` of it, with the
// types that it names, and adds a method `SERVICE/METHOD` for each method of each service.
import type { LiveSession, OpenRequest } from '../../core/host.ts';
import type { Op, SessionEvent } from '../../core/session.ts';

/** It rises only when a client that follows the docs would break. New methods, events and fields leave it as it is. */
export const PROTOCOL_VERSION = 1;

export const MAX_REQUEST_BYTES = 32_000_000;

export const ERROR_CODES = {
  parse: -32700,
  request: -32600,
  method: -32601,
  params: -32602,
  bug: -32603,
  failed: -32000,
  version: -32001,
  uninitialized: -32002,
  limit: -32003,
} as const;

export interface Addressed {
  /** From `session/open` or `session/list`. */
  handle: string;
}

export interface Reader extends Addressed {
  /** A name of the client's choice that comes back with each event, to tell two attachments to one session apart. */
  reader?: string;
}

export type OpParams<Type> = Addressed & Omit<Extract<Op, { type: Type }>, 'type'>;

export interface StoredSession {
  id: string;
  title: string;
  /** ISO 8601. */
  updatedAt: string;
}

export interface StoredRequest {
  cwd?: string;
  /** Those of this worktree of the folder. `true` is the one that was used last. */
  worktree?: string | true;
  limit?: number;
}

export interface StoredSessions {
  /** The folder, as a status names it. */
  cwd: string;
  /** Newest first. */
  sessions: StoredSession[];
  /** The id of the one to continue: the newest that is not an automation's. */
  latestOwn?: string;
  /** The handles of the sessions that are open in the folder, or in a worktree of it. */
  open: string[];
}

export interface Methods {
  /** The first request. */
  initialize: {
    params: { protocolVersion: number };
    result: { protocolVersion: number; version: string; pid: number; machine: string };
  };
  /** Its events wait for `session/attach`. */
  'session/open': { params: OpenRequest; result: Addressed };
  /** The open sessions, oldest first. */
  'session/list': { params: Record<never, never>; result: LiveSession[] };
  /** Starts `session/changed` notifications. */
  'session/watch': { params: Record<never, never>; result: null };
  /** What `resume` can open in a folder: by default the host's, and at most 100. */
  'session/stored': { params: StoredRequest; result: StoredSessions };
  /** Starts `session/event` notifications. A client that comes late gets `opened`, the running turn and its question. */
  'session/attach': { params: Reader; result: null };
  /** The session goes on. */
  'session/detach': { params: Reader; result: null };
  /** Interrupts its turn, and answers once that is logged. */
  'session/close': { params: Addressed; result: null };
  /** Starts a turn, after those that are running or queued. It is answered once the text is on disk. */
  'session/prompt': { params: OpParams<'prompt'>; result: null };
  /** Like `session/prompt`, but joins the running turn at its next step. */
  'session/steer': { params: OpParams<'steer'>; result: null };
  /** Runs a slash command, and is answered when that has ended. Its output and its failure are events. */
  'session/command': { params: OpParams<'command'>; result: null };
  /** Runs a command as the user, with no approval or sandbox. */
  'session/shell': { params: OpParams<'shell'>; result: null };
  /** Answers the `question` event `id`, or without `answer` dismisses it. */
  'session/answer': { params: OpParams<'answer'>; result: null };
  /** Gives back the messages that wait, in a `returned` event. */
  'session/withdraw': { params: Addressed; result: null };
  /** Interrupts the turn, and gives back the messages that wait. */
  'session/cancel': { params: Addressed; result: null };
}

export interface Notifications {
  'session/event': Reader & { event: SessionEvent };
  /** No more events follow. After `lagged`, which means that the client read too slowly, it may attach again. */
  'session/detached': Reader & { reason: 'closed' | 'lagged' };
  'session/changed': { sessions: LiveSession[] };
}
