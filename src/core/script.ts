// Code mode: what a feature can give to a script.
import type { Json } from './json.ts';
import type { CallContext } from './tool.ts';

/** A part of `ox`. */
export interface ScriptModule {
  name: string;
  /** One line, for the overview of `ox`. */
  summary: string;
  /** All that the model needs to use it. It is asked for by `ox.help(name)`. */
  describe(): Promise<string>;
  /**
   * `ox.NAME.a.b(1, 2)` is the method `a.b` with the arguments `[1, 2]`. Calls may overlap, and are not decided on:
   * whatever one does goes through `context.nest` or `context.further`. What it throws, the script can catch.
   */
  call(method: string, args: Json[], context: CallContext): Promise<Json | undefined>;
}

/** A folder that `ox.fs` shows as `/NAME`. It need not exist yet. Writes are decided on like any other. */
export interface Mount {
  name: string;
  folder: string;
  access: 'read' | 'write';
}

export interface ScriptLimits {
  /** The script's own computing, without the time that it waits. */
  computeMs: number;
  /** From start to end, without the time in which the user is asked. */
  totalMs: number;
  memoryMb: number;
  /** Of all that it prints, and again of its result as JSON. */
  outputChars: number;
  calls: number;
}

export const SCRIPT_LIMITS: ScriptLimits = {
  computeMs: 10_000,
  totalMs: 30 * 60_000,
  memoryMb: 256,
  outputChars: 1_000_000,
  calls: 20_000,
};

export interface ScriptFailure {
  message: string;
  /** Of the code, from 1. */
  line?: number;
  /** The script was stopped from outside, and `line` is the last one that QuickJS noted. */
  isLineRough?: boolean;
}

export interface ScriptOutcome {
  /** Missing when it returned nothing, or failed. */
  value?: Json;
  /** By `console.log` and its like. */
  printed: string;
  failure?: ScriptFailure;
}
