import type { Facts } from '../../core/tool.ts';
import type { RouteOptions } from '../../system/web/route.ts';

export type EngineName = 'bing' | 'duckduckgo' | 'searxng';

/** What the web tools need of an entry in the session's log. */
export interface LoggedEntry {
  type: string;
  facts?: Facts;
  usersWords?: string;
}

export interface WebOptions extends RouteOptions {
  outputDir: string;
  /** Oldest first, whatever compactions have dropped. */
  entries(): LoggedEntry[];
  /** Without an engine, the user has chosen none. */
  settings(): { searchEngine?: EngineName; searxngUrl?: string };
  /** Stand in for the engines' own addresses. */
  endpoints?: Partial<Record<EngineName, string>>;
}
