import type { TurnChanges } from './changes.ts';
import type { JobHandle } from './job.ts';
import type { Attachment } from './message.ts';
import type { Effect } from './permission.ts';
import type { CallReport, Command, Said } from './session.ts';
import type { Facts, PreparedCall, Tool, ToolOutput, ToolSource } from './tool.ts';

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

/** An attachment, with what the session keeps of it. */
export interface Attached {
  attachment: Attachment;
  report: CallReport;
  facts?: Facts;
  /** The files of the session's output folder that hold the whole of a capped text. */
  storedIn?: string[];
}

export interface MessageScope {
  signal: AbortSignal;
  /** Otherwise it steers one. */
  startsTurn: boolean;
  /** About how many characters of attachments the window has room for. */
  roomChars(): number;
  /**
   * Takes a call through the pipeline, in the user's name: they are the one who is asked, unless it `isApproved`. A deny
   * rule holds either way. A denial or a failure is an attachment too.
   */
  attach(name: string, call: PreparedCall, options: { maxChars: number; isApproved: boolean }): Promise<Attached>;
}

/** What a message gains, or why it is not sent. The user gets a refused one back. */
export type Admission =
  ({ notes?: string[]; attached?: Attached[] } & Pick<ToolOutput, 'facts' | 'pins'>) | { refusal: string };

export interface Feature {
  tools?: Tool[];
  toolSource?: ToolSource;
  commands?: Command[];
  /** Appended to the system prompt, which is fixed until a compaction or another model. `window` is in tokens. */
  promptSections?(window: number): string[];
  /** Whether one of its tools is not to be offered for now. */
  withholds?(tool: string): boolean;
  /** Awaited before the prompt is made, for a new session or anew. It reads what `promptSections` needs. */
  refresh?(): Promise<void>;
  /** What it has left running, and the latest that have ended. */
  jobs?(): JobHandle[];
  /** The user has changed them, between two turns. */
  setAddedFolders?(folders: string[]): void;
  /** It must not delay the first request. */
  beforeTurn?(turn: TurnInfo): void;
  /** Awaited before a prompt or a steering message joins a turn. An `ExpectedError` counts as a refusal. */
  beforeMessage?(message: Said, scope: MessageScope): Promise<Admission | undefined>;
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
