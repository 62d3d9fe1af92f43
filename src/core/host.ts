import type { McpEntry } from './mcp-server.ts';
import type { PermissionMode } from './permission.ts';
import type { Session, Status } from './session.ts';

/** What is left out is as the host was started. */
export interface OpenRequest {
  /** Absolute, or from `~`. */
  cwd?: string;
  /** In place of `cwd`: a new folder that only this user can read. */
  isScratch?: boolean;
  /** A stored session's id, or `true` to let the user pick one. One that the host has open is not opened again. */
  resume?: string | true;
  /** In this worktree of the workspace, which is made if there is none. `true` names a new one. */
  worktree?: string | true;
  model?: string;
  permissionMode?: PermissionMode;
  plan?: boolean;
  /** Nobody will answer questions, so what would ask is denied. */
  isUnattended?: boolean;
  /** It opens without the workspace's untrusted files, and the `setup` service asks about them later. */
  defersTrust?: boolean;
  /** The client's own, by name, as in `.mcp.json`. They win over those of the settings. */
  mcpServers?: Record<string, McpEntry>;
}

export interface LiveSession {
  /** It stays the same when `/new` or `/resume` puts another session in this place. */
  handle: string;
  /** `waiting` is for an answer. */
  state: 'idle' | 'working' | 'waiting';
  /** A turn has ended, and no client has read its events since. */
  isUnseen: boolean;
  /** The turn that ended unseen has failed. */
  hasFailed?: boolean;
  /** As it was opened. */
  isUnattended?: boolean;
  /** Missing until its `opened` event. */
  status?: Status;
}

/** Sessions that run at once in one process, whether or not a client is reading them. */
export interface Host {
  /** Gives the handle. A question about trust, and then `opened`, come among the session's events. */
  open(request?: OpenRequest): Promise<string>;
  session(handle: string): Session;
  /** Oldest first. */
  list(): Promise<LiveSession[]>;
  /** The list, each time that it changes. */
  changes(signal: AbortSignal): AsyncIterable<LiveSession[]>;
  /** Interrupts its turn, waits until that is logged, and ends its events. */
  close(handle: string): Promise<void>;
}
