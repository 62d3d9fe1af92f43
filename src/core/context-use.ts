import { formatCount } from './text.ts';

/** Where the size of a model's window comes from. */
export type WindowSource = 'setting' | 'server' | 'learned' | 'catalogue' | 'assumed';

/** One time that the model's context was made smaller. Sizes are in tokens. */
export interface Reduction {
  /**
   * `prune`: old results became stubs. `summary`: a model's summary took the place of older messages. `trim`: they
   * were dropped without one. `repair`: something that the server rejected, or the model cannot see, was taken out.
   */
  how: 'prune' | 'summary' | 'trim' | 'repair';
  before: number;
  after: number;
}

/** What the user is told of a reduction. A prune or a repair loses nothing that they would miss, and goes untold. */
export function describeReduction({ how, before, after }: Reduction): string | undefined {
  const sizes = `${formatCount(before)} → ${formatCount(after)} tokens`;
  if (how === 'summary') return `Compacted to a summary: ${sizes}`;
  return how === 'trim' ? `Dropped older messages: ${sizes}` : undefined;
}

/** What fills the window, in tokens. */
export interface ContextUse {
  window: number;
  source: WindowSource;
  /** The context is reduced when it passes this. The rest of the window is kept for the reply. */
  limit: number;
  parts: { system: number; tools: number; instructions: number; messages: number; results: number };
  /** Oldest first. */
  reductions: Reduction[];
}
