import type { Display } from './display.ts';

export type CallOutcome = 'ok' | 'error' | 'denied' | 'cancelled';

/** A finished call, as the user sees it. */
export interface CallReport {
  id: string;
  name: string;
  subject: string;
  outcome: CallOutcome;
  summary?: string;
  display?: Display;
  /** It was denied because it needed an approval and there was nobody to ask. */
  neededApproval?: boolean;
  /** An attachment that the window had no room for whole. */
  isCut?: boolean;
  /** The allow rules that would have spared that approval. */
  neededRules?: string[];
}
