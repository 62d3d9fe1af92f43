import type { TurnChanges } from './changes.ts';
import type { JobHandle } from './job.ts';
import type { JsonObject } from './json.ts';
import type { Attachment } from './message.ts';
import type { Effect, Stance } from './permission.ts';
import type { Mount, ScriptModule } from './script.ts';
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

/** A call of the model's, out of the gateway and under its tool's own names. */
export interface CallInfo {
  id: string;
  name: string;
  /** Validated. After the user has edited the call, only `effects` have the new subject. */
  input: JsonObject;
  effects: readonly Effect[];
}

export interface ScreenScope {
  signal: AbortSignal;
  /** The cap of a result. */
  maxChars: number;
  /** Until it settles the reply may yet be void, so nothing may leave a trace. */
  ready: Promise<void>;
}

export interface WorkScope {
  signal: AbortSignal;
  /** The cap of a result. */
  maxChars: number;
  /** Does work that may change any file, within the turn's checkpoint. */
  asCommand<Result>(command: string, work: () => Promise<Result>): Promise<Result>;
}

export interface AnswerScope extends WorkScope {
  /** Takes a call through the pipeline as `MessageScope.attach` does, and shows it. It is not logged. */
  run(name: string, call: PreparedCall, stance?: Stance): Promise<CallReport & { text: string }>;
}

interface Remarks {
  /** For the model, after the result. */
  notes?: string[];
  /** Why the turn ends, once this call has its result. */
  stop?: string;
}

export interface Screening extends Remarks {
  /** `text` is for the model, and `summary` for the user. */
  refusal?: { text: string; summary: string };
  /** Takes the place of the call's own, and is prepared and decided on as that would be. */
  input?: JsonObject;
  stance?: Stance;
}

export interface Sequel extends Remarks {
  /** Takes the place of the call's own. */
  output?: ToolOutput;
}

export interface Feature {
  tools?: Tool[];
  toolSource?: ToolSource;
  commands?: Command[];
  /** What it adds to a script's `ox`, and to `ox.fs`. */
  scriptModules?: ScriptModule[];
  mounts?: Mount[];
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
  /** Awaited before each request, after any compaction. Gives notes for the model. */
  beforeRequest?(scope: WorkScope): Promise<string[]>;
  /** The model has begun to write a call of `tool`, which may change files. It may be told many times. */
  expectChange?(tool: string): void;
  /** The model is writing text, which may be the end of the turn. It is told many times. */
  expectEnd?(): void;
  /**
   * Awaited when a call is prepared, where others change the same files. If it gives a function, the call is prepared
   * anew, and the function is called once the call and all that follows it have ended.
   */
  waitForTurn?(effects: readonly Effect[], signal: AbortSignal): Promise<(() => void) | undefined>;
  /** Awaited before the policy decides on a call, and again if the user edits it. If it throws, the call fails. */
  beforeCall?(call: CallInfo, scope: ScreenScope): Promise<Screening | undefined>;
  /**
   * Awaited before an allowed call that may change files; if it throws, the call does not run. The function that
   * it gives is called when the call has ended, however it did.
   */
  beforeChange?(effects: readonly Effect[], signal: AbortSignal): Promise<() => void>;
  /** Awaited after a call of the model's has run, before its output is capped and the next write starts. */
  afterRun?(call: CallInfo, output: ToolOutput, scope: WorkScope): Promise<Sequel | undefined>;
  /** Asked when a call that ran is about to be logged, in call order. `maxChars` is the cap of a result. */
  afterCall?(effects: readonly Effect[], maxChars: number): Addendum | undefined;
  /** Awaited when the model has answered. Notes for it make the turn go on, and later features are not asked. */
  afterAnswer?(answer: string, scope: AnswerScope): Promise<string[]>;
  /** Awaited before the turn is over, also when it failed or was interrupted. */
  afterTurn?(turn: TurnInfo): Promise<TurnChanges | undefined>;
  /** Synchronous, since it also runs while the process exits. */
  dispose?(): void;
}
