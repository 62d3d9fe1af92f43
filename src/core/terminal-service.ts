import type { JobStatus } from './job.ts';

export interface TerminalSize {
  /** @asType integer @minimum 1 @maximum 5000 */
  columns: number;
  /** @asType integer @minimum 1 @maximum 2000 */
  rows: number;
}

/** What a terminal shows. Its rows hold no escape sequence but those for colours and styles. */
export interface TerminalFrame {
  rows: string[];
  /** Missing while it is hidden. */
  cursor?: { x: number; y: number };
  /** The one in the foreground. */
  program: string;
  /** Once its program has ended: 128 and the signal's number, if one ended it. */
  exitCode?: number;
}

export interface TerminalRequest {
  /** `shell`, or a run action's name with its slash. */
  name: string;
  /** For the user's shell to run. Without it, that shell is interactive. */
  command?: string;
}

export const SHELL_TERMINAL: TerminalRequest = { name: 'shell' };

/** The user's own terminals, by name. They run as the user, and the model sees only what the user attaches. */
export interface TerminalService {
  /** Starts it, unless it is running already. Gives the command that it was started with. */
  open(request: TerminalRequest, size: TerminalSize): Promise<TerminalRequest>;
  list(): Promise<(JobStatus & { name: string })[]>;
  /** Ends all that runs in it, and forgets it. */
  close(name: string): Promise<void>;
  /** With `isNext`, not before it differs from the last one given. Undefined once the terminal is closed. */
  frame(name: string, options: { hasColour: boolean; isNext: boolean }): Promise<TerminalFrame | undefined>;
  /** The scrollback and the screen, as rows like a frame's. */
  history(name: string, hasColour: boolean): Promise<string[]>;
  /** Plain text without keys: all of it, or from the last command that was entered. */
  text(name: string, part: 'all' | 'last'): Promise<string>;
  /** `keys` are bytes as an xterm sends them by default. */
  type(name: string, keys: string): Promise<void>;
  paste(name: string, text: string): Promise<void>;
  resize(name: string, size: TerminalSize): Promise<void>;
}
