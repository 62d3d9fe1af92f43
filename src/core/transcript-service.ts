import type { SessionEvent } from './session.ts';

/**
 * A record of the log as the events that it stands for, which may be none. A result is its `call_start` and `call_end`.
 * An output too long for the log, or the rest of a very long message, follows it: a `call_output` to an item.
 */
export type TranscriptItem = SessionEvent[];

/** All of the open session that no rewind has discarded, read from its log as it is asked for. */
export interface TranscriptService {
  /** Items are only added while `edition` stays the same. */
  extent(): Promise<{ count: number; edition: number }>;
  items(from: number, count: number): Promise<TranscriptItem[]>;
  /** The nearest item after `from` that holds `query`, in the direction of `step` and around the ends. */
  find(query: string, from: number, step: 1 | -1): Promise<number | undefined>;
  /** The nearest of the user's messages after `from`, in the direction of `step`. */
  findMessage(from: number, step: 1 | -1): Promise<number | undefined>;
  /** The text of the latest reply that has any, as Markdown. */
  lastAnswer(): Promise<string | undefined>;
}

// Named here, since `session.ts` imports the list of services, and this one speaks in its events.
declare module './services.ts' {
  interface Services {
    transcript: TranscriptService;
  }
}
