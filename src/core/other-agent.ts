// Another coding agent in the place of a model. It runs its own loop and tools, and tells Oxbow of them.
import type { Display, TodoItem } from './display.ts';
import type { JsonObject } from './json.ts';
import type { Image } from './message.ts';
import type { Effect, Mode } from './permission.ts';
import type { PreparedCall, ToolOutput } from './tool.ts';

/** A call of the agent's, as far as it has told. Where Oxbow has a like tool, it has that one's name and arguments. */
export interface AgentCall {
  /** The agent's own, which need not be unique beyond one prompt. */
  id: string;
  name: string;
  subject: string;
  args: JsonObject;
  effects: Effect[];
  preview?: Display;
}

/** The name of a call that changes the agent's own mode. Its argument `plan` may be empty. */
export const SWITCH_MODE = 'switch_mode';

export type AgentEvent =
  | { type: 'text' | 'thinking'; text: string }
  /** It is still writing a call, or may yet ask about it. */
  | { type: 'calling'; name: string }
  | { type: 'call_start'; call: AgentCall }
  | { type: 'call_output'; call: AgentCall; text: string }
  | { type: 'call_end'; call: AgentCall; output: ToolOutput }
  | { type: 'todos'; items: TodoItem[] }
  | ({ type: 'context' } & AgentContext)
  | { type: 'warning'; text: string };

/** In tokens, by the agent's own count. */
export interface AgentContext {
  used: number;
  size: number;
}

/** What an agent may ask of Oxbow during a prompt. A refused read or write throws an `ExpectedError`. */
export interface AgentClient {
  mode(): Mode;
  tell(event: AgentEvent): void;
  permit(call: AgentCall): Promise<boolean>;
  /** Undefined when there is no such file. */
  read(path: string): Promise<string | undefined>;
  write(path: string, content: string): Promise<void>;
}

export interface AgentPrompt {
  texts: string[];
  images: Image[];
}

/** One conversation of the agent's, in a process of its own. */
export interface AgentSession {
  id: string;
  /** False once its process has ended. */
  isAlive(): boolean;
  /** Ends when the agent has, or soon after an abort. Throws an `ExpectedError` when it fails. */
  prompt(prompt: AgentPrompt, client: AgentClient, signal: AbortSignal): Promise<void>;
  close(): void;
}

/** Loads the agent's session `known` where it can, and else makes one with another id. */
export type OpenAgent = (root: string, known: string | undefined, signal: AbortSignal) => Promise<AgentSession>;

/** Calls on whole files, for an agent that pages and edits by itself. */
export interface WholeFiles {
  read(path: string, take: (content: string) => void): PreparedCall;
  write(path: string, content: string): PreparedCall;
}
