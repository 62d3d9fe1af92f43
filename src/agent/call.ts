// A call, as it enters and leaves the pipeline.
import type { CallPart } from '../core/message.ts';
import type { Effect } from '../core/permission.ts';
import type { CallReport, SessionEvent } from '../core/session.ts';
import type { PreparedCall, ScriptView, ToolOutput } from '../core/tool.ts';
import type { ApprovalScope } from './approval.ts';

export interface Call {
  part: CallPart;
  /** Why it must not run, when its arguments did not arrive whole. */
  problem?: string;
  /** For a call of the user's own, which needs no tool that the model has. */
  prepared?: PreparedCall;
  /** Though it comes prepared, it is another agent's and not the user's, so features screen it. */
  isScreened?: boolean;
}

export interface CallResult {
  output: ToolOutput;
  /** The files of the session's output folder that hold the whole of a capped text. */
  storedIn?: string[];
  report: CallReport;
  /** What it did: empty unless it ran. */
  effects: readonly Effect[];
  /** From features, for the model. They are no part of the output, so they are never cut with it. */
  notes?: string[];
  /** Why a feature has ended the turn. */
  stop?: string;
}

export interface CallScope extends ApprovalScope {
  maxChars: number;
  emit(event: SessionEvent): void;
  /** For a nested call. */
  script?: ScriptView;
}
