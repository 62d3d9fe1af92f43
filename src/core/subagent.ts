/** How far one subagent has come. */
export interface SubagentStatus {
  /** The id of the call that runs it. */
  id: string;
  /** Counts from 1 in each turn. */
  number: number;
  /** The named agent that it is. */
  agent?: string;
  title: string;
  /** `waiting` is for an approval. */
  state: 'queued' | 'working' | 'waiting' | 'completed' | 'failed' | 'cancelled';
  /** A few words on what it is doing now. */
  doing?: string;
  calls: number;
  /** In and out, over all its requests. */
  tokens: number;
  /** Lines, by its file tools. What its commands change is counted only in the turn's changes. */
  added: number;
  removed: number;
}
