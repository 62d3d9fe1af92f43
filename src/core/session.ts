import type { CallOutcome, CallReport } from './call-report.ts';
import type { TurnChanges } from './changes.ts';
import type { Reduction } from './context-use.ts';
import type { Display } from './display.ts';
import type { TurnLimit } from './errors.ts';
import type { StandingGoal } from './goal.ts';
import type { JsonObject } from './json.ts';
import type { Image } from './message.ts';
import type { Bill, Effort, Progress, Retry } from './model.ts';
import type { Mode } from './permission.ts';
import type { Answer, Choice, NoticeLevel, Question } from './question.ts';
import type { Services } from './services.ts';
import type { SubagentStatus } from './subagent.ts';
import type { TerminalRequest } from './terminal-service.ts';

/** What a client sends along with a message, such as an editor's unsaved text. `image` is in base64. */
export type Enclosure = { name: string; text: string } | { name: string; image: string };

/** A message from the user. */
export interface Said {
  text: string;
  /**
   * The part of `text` that they typed themselves: no long paste, piped input or text that a command wrote. Only the
   * files and images that it names are attached.
   */
  typed?: string;
  /** They are attached as files are, and never count as the user's words. */
  enclosures?: Enclosure[];
}

export type Op =
  /** Starts a turn, after those that are running or queued. */
  | ({ type: 'prompt' } & Said)
  /** Joins the running turn at its next step; without one it is a prompt. */
  | ({ type: 'steer' } & Said)
  /** Runs as the user, with no approval or sandbox, and starts no turn. Its events are those of a call named `!`. */
  | { type: 'shell'; command: string }
  | { type: 'answer'; id: number; answer?: Answer }
  /** A slash command, as typed. */
  | { type: 'command'; line: string }
  /** Returns the messages that wait, and lets the turn go on. */
  | { type: 'withdraw' }
  | { type: 'cancel' };

export const USER_COMMAND = '!';

export type { CallOutcome, CallReport };

export interface Status {
  sessionId: string;
  /** It has a file, so it can be resumed. */
  isStored: boolean;
  title?: string;
  /** For display: the home folder is `~`. */
  cwd: string;
  branch?: string;
  model?: string;
  effort?: Effort;
  mode: Mode;
  /** What the next request would take, by the engine's estimate. */
  contextTokens: number;
  /** Missing while it is only assumed. */
  contextWindow?: number;
  /** The context is made smaller when it passes this. */
  contextLimit?: number;
  tokensPerSecond?: number;
  /** While it is under way. */
  goal?: StandingGoal;
}

export interface PendingMessage extends Said {
  kind: 'steer' | 'prompt';
}

export interface CommandInfo {
  name: string;
  description: string;
  aliases?: string[];
  /** The arguments, as help shows them. */
  usage?: string;
  /** It is a message to the model, which the engine expands: a client sends it as one. */
  isMessage?: boolean;
}

export const commandNamed = <Each extends CommandInfo>(commands: readonly Each[], name: string): Each | undefined =>
  commands.find((command) => command.name === name || command.aliases?.includes(name));

export type TurnOutcome = 'completed' | 'failed' | 'cancelled';

export type SessionEvent =
  /** The first event, and again whenever a command opens another session. `history` replays the end of it. */
  | { type: 'opened'; status: Status; commands: CommandInfo[]; instructionFiles: string[]; history: SessionEvent[] }
  | { type: 'status'; status: Status }
  /** All of them anew: some are found only after the session has opened. */
  | { type: 'commands'; commands: CommandInfo[] }
  /** `elapsedMs` is for a reader that comes late. */
  | { type: 'turn_start'; elapsedMs?: number }
  | { type: 'user'; text: string }
  /** It came with the last `user` message. A replayed one has no `images`. */
  | ({ type: 'attached'; text: string; images?: Image[] } & CallReport)
  | { type: 'thinking'; text: string }
  | { type: 'text'; text: string }
  /** The text and thinking of this step so far are void, and come again as what they really are. */
  | { type: 'retract' }
  | { type: 'calling'; name: string; chars: number }
  /** The model's reply is whole. */
  | ({ type: 'step_end' } & Bill)
  | { type: 'call_start'; id: string; name: string; subject: string; args: JsonObject }
  | { type: 'call_output'; id: string; text: string }
  /** Between the start and the end of the call `id`. `call` is one of the subagent's own, which has just ended. */
  | ({ type: 'subagent'; call?: CallReport } & SubagentStatus)
  /** The call `id`, such as a script, has made `call`, which has just ended. */
  | { type: 'nested_call'; id: string; call: CallReport }
  /** `text` is the result as the model gets it. */
  | ({ type: 'call_end'; text: string } & CallReport)
  /** The text and thinking of this step so far are void. */
  | ({ type: 'retry' } & Retry)
  /** The model's context was made smaller. */
  | ({ type: 'reduced' } & Reduction)
  /** Without `progress`, the work has ended. */
  | { type: 'progress'; progress?: Progress }
  | { type: 'question'; id: number; question: Question }
  /** All choices of the open question, which was partial. */
  | { type: 'question_choices'; id: number; choices: Choice[] }
  | { type: 'question_closed'; id: number }
  /** The messages that wait for the model. */
  | { type: 'pending'; messages: PendingMessage[] }
  /** Messages that were never sent, for the client to put back in its input. */
  | { type: 'returned'; texts: string[] }
  | { type: 'notice'; level: NoticeLevel; text: string }
  /** A run action, for the client to open in a terminal. */
  | ({ type: 'terminal' } & TerminalRequest)
  /** The stored session that the user chose is open in the host already, for the client to show. */
  | { type: 'open_beside'; handle: string; sessionId: string }
  /** What a slash command returned. */
  | { type: 'display'; display: Display }
  /** `limit` is the one that made it fail. */
  | {
      type: 'turn_end';
      outcome: TurnOutcome;
      answer: string;
      error?: string;
      limit?: TurnLimit;
      changes?: TurnChanges;
    };

/** All that a front end sees of the engine. Ops and events are plain JSON. */
export interface Session {
  send(op: Op): void;
  /**
   * The first reader gets every event since the session was made. A later one gets `opened`, then as much as shows the
   * running turn and its open question. They end when `signal` aborts or the session is closed.
   */
  events(signal?: AbortSignal): AsyncIterable<SessionEvent>;
  /** The same one until the workspace changes. */
  service<Name extends keyof Services>(name: Name): Promise<Services[Name]>;
}

export interface Command extends CommandInfo {
  /** It leaves the session and the model as they are, so it may run during a turn. */
  duringTurn?: boolean;
  run(argument: string): Promise<Display | undefined>;
}

/** A message may start with a path, such as /etc/hosts. */
export const commandNameIn = (text: string): string | undefined => /^\/([\w:-]+)(\s|$)/.exec(text)?.[1]?.toLowerCase();
