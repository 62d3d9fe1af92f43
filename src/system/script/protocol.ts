// What the host and a script's worker tell each other. Values travel as JSON text.
import type { ScriptFailure, ScriptLimits } from '../../core/script.ts';

export interface Job {
  code: string;
  prelude: string;
  globals: string;
  limits: ScriptLimits;
}

export type Request = { id: number; json: string };
export type Reply = { id: number; json?: string; error?: string };
export type ToWorker = ({ type: 'run' } & Job) | { type: 'replies'; replies: Reply[] };

export type Ending = { json?: string; failure?: ScriptFailure };
export type FromWorker =
  | { type: 'calls'; calls: Request[] }
  | { type: 'print'; text: string }
  /** A worker that `isSpent` holds much memory, or may be damaged. */
  | ({ type: 'end'; isSpent: boolean } & Ending);

export const computedTooLong = ({ computeMs }: ScriptLimits): string =>
  `Stopped after ${computeMs / 1000} s of computing. Look for a loop that never ends, or do less in one run.`;
