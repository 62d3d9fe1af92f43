import type { PreparedCall, Stored, ToolOutput } from './tool.ts';

/** A command that has ended, for a tool that words the result itself. */
export interface EndedCommand {
  /** Unless it was stopped or killed. */
  exitCode?: number;
  /** Why it was cut short. */
  stopped?: string;
  /** Its output as plain text. Past a few million characters the middle is missing, and `isWhole` is false. */
  output: string;
  isWhole: boolean;
  /** The output as `bash` would give it, with `note` after it. Call it at most once. */
  plain(note: string, maxChars: number): ToolOutput;
  /** Keeps the output in a file. */
  store(): Stored;
}

/** Prepares a command to be judged and run as the `bash` tool's are. */
export type PrepareCommand = (
  command: string,
  conclude: (ended: EndedCommand, maxChars: number) => ToolOutput,
) => Promise<PreparedCall>;
