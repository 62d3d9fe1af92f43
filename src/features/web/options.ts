import type { Facts } from '../../core/tool.ts';

export type EngineName = 'bing' | 'duckduckgo' | 'searxng';

export interface Address {
  ip: string;
  /** Such as "loopback" or "private". A public address has none. */
  range?: string;
}

/** What the web tools need of an entry in the session's log. */
export interface LoggedEntry {
  type: string;
  facts?: Facts;
  usersWords?: string;
}

export interface WebOptions {
  outputDir: string;
  /** Oldest first, whatever compactions have dropped. */
  entries(): LoggedEntry[];
  /** Without an engine, the user has chosen none. */
  settings(): { searchEngine?: EngineName; searxngUrl?: string };
  /** Whether a rule forbids `host`. */
  isDenied(host: string): Promise<boolean>;
  /** Stands in for the system's resolver. */
  resolve?(hostname: string): Promise<Address[]>;
  /** Stand in for the engines' own addresses. */
  endpoints?: Partial<Record<EngineName, string>>;
}
