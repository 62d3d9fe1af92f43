import { messageOf } from '../../../core/errors.ts';
import type { FoundPaths } from '../../../core/finder-service.ts';
import { fuzzyMatch } from '../../../core/fuzzy.ts';
import type { Session } from '../../../core/session.ts';
import type { MenuEntry } from './menu.ts';

export const MAX_PATHS = 50;
/** While files are being listed, the search is repeated after these pauses, and then after the last. */
const PAUSES_MS = [15, 30, 60, 120, 250];

export interface PathResults extends Omit<FoundPaths, 'paths'> {
  query: string;
  entries: MenuEntry[];
  failure?: string;
}

/** Follows a query as it is typed, one search at a time. It lists the files anew when it starts. */
export class PathSearch {
  /** Settles once the results are whole, and for the newest query. */
  settling?: Promise<void>;
  #query?: string;
  #isFresh = false;
  #wake?: () => void;

  constructor(
    private readonly session: Session,
    private readonly onResults: (results: PathResults) => void,
  ) {}

  search(query: string): void {
    this.#query = query;
    this.#wake?.();
    this.settling ??= this.#follow();
  }

  stop(): void {
    this.#query = undefined;
    this.#isFresh = false;
  }

  async #follow(): Promise<void> {
    for (let round = 0; this.#query !== undefined; round++) {
      const results = await this.#find(this.#query);
      if (this.#query !== undefined) this.onResults(results);
      if (results.query !== this.#query) continue;
      if (!results.isPartial) break;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, PAUSES_MS[round] ?? PAUSES_MS.at(-1));
      });
    }
    this.settling = undefined;
  }

  async #find(query: string): Promise<PathResults> {
    try {
      const wasFresh = this.#isFresh;
      this.#isFresh = true;
      const finder = await this.session.service('finder');
      if (!wasFresh) await finder.refresh();
      const { paths, ...rest } = await finder.find(query, MAX_PATHS);
      const entries = paths.map((label) => ({ label, positions: fuzzyMatch(query, label)?.positions, isPath: true }));
      return { query, entries, ...rest };
    } catch (error) {
      return { query, entries: [], isPartial: false, exists: false, failure: messageOf(error) };
    }
  }
}
