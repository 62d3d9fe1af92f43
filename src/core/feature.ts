import type { TurnChanges } from './changes.ts';
import type { JobHandle } from './job.ts';
import type { Effect } from './permission.ts';
import type { Command } from './session.ts';
import type { Facts, Tool } from './tool.ts';

/** Text appended to a call's result, and the facts that record that the model has it. */
export interface Addendum {
  text: string;
  facts?: Facts;
}

export interface TurnInfo {
  /** Unique among all sessions. */
  id: string;
  prompt: string;
}

export interface Feature {
  tools?: Tool[];
  commands?: Command[];
  /** Appended to the system prompt, which is fixed until a compaction or another model. `window` is in tokens. */
  promptSections?(window: number): string[];
  /** What it has left running, and the latest that have ended. */
  jobs?(): JobHandle[];
  /** The user has changed them, between two turns. */
  setAddedFolders?(folders: string[]): void;
  /** It must not delay the first request. */
  beforeTurn?(turn: TurnInfo): void;
  /** The model has begun to write a call of `tool`, which may change files. It may be told many times. */
  expectChange?(tool: string): void;
  /** The model is writing text, which may be the end of the turn. It is told many times. */
  expectEnd?(): void;
  /**
   * Awaited before an allowed call that may change files; if it throws, the call does not run. The function that
   * it gives is called when the call has ended, however it did.
   */
  beforeChange?(effects: readonly Effect[], signal: AbortSignal): Promise<() => void>;
  /** Asked when a call that ran is about to be logged, in call order. `maxChars` is the cap of a result. */
  afterCall?(effects: readonly Effect[], maxChars: number): Addendum | undefined;
  /** Awaited before the turn is over, also when it failed or was interrupted. */
  afterTurn?(turn: TurnInfo): Promise<TurnChanges | undefined>;
  /** Synchronous, since it also runs while the process exits. */
  dispose?(): void;
}
