import { shortHash } from './hash.ts';

export interface McpProgram {
  type: 'stdio';
  command: string;
  args: string[];
  /** On top of Oxbow's own environment, which lacks its keys. */
  env: Record<string, string>;
  /** From the workspace. */
  cwd?: string;
}

export interface McpAddress {
  /** `sse` is the transport that streamable HTTP replaced. */
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
  /** For an authorization server that does not register clients by itself. */
  oauth?: {
    clientId?: string;
    clientSecret?: string;
    clientMetadataUrl?: string;
    callbackPort?: number;
    scopes?: string;
  };
}

/** A server as a client names it. */
export type McpEntry =
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { type?: 'http' | 'sse'; url: string; headers?: Record<string, string> };

/** An MCP server to use, whoever named it: a file, a plugin or a client. Its variables are filled in. */
export interface McpServerSpec {
  /** As `serverName` gives it, and unique. */
  name: string;
  /** For the user: where it is set. */
  origin: string;
  /** For the user: its command or URL, with no key. */
  shown: string;
  link: McpProgram | McpAddress | { type: 'none'; why: string; isOff?: boolean };
  /** The longest that a call may go without a sign of progress. */
  timeoutMs?: number;
}

const MAX_NAME_CHARS = 32;

/** `text` as a name that every provider takes, of at most `maxChars`. A name that is cut or `isShared` ends in a hash. */
export function safeName(text: string, maxChars: number, isShared = false): string {
  const safe = text.replace(/[^\w-]+/g, '_');
  if (!isShared && safe.length <= maxChars && /[a-z\d]/i.test(safe)) return safe;
  return `${safe.slice(0, maxChars - 7)}_${shortHash(text).slice(-6)}`;
}

/** The name that tools, commands and rules know a server by. */
export const serverName = (typed: string): string => safeName(typed.trim(), MAX_NAME_CHARS);
