import { messageOf } from '../../../../core/errors.ts';
import type { FilesService, TextQuery } from '../../../../core/files-service.ts';
import { plural } from '../../../../core/text.ts';
import { theme } from '../../terminal/theme.ts';
import { oneRow } from '../names.ts';
import { type FilePane, NO_MATCHES } from './file-pane.ts';

/** What is searched for, in whichever file is shown. One search runs at a time, and the newest pattern is next. */
export class Search {
  pattern = '';
  isRegex = false;
  /** Unless it is chosen, case matters when the pattern has a capital. */
  matchesCase?: boolean;
  #running?: Promise<void>;

  constructor(
    private readonly service: FilesService,
    private readonly pane: () => FilePane | undefined,
    private readonly redraw: () => void,
  ) {}

  get query(): TextQuery {
    const { pattern, isRegex } = this;
    const letters = isRegex ? pattern.replace(/\\[pP]\{.*?\}|\\./g, '') : pattern;
    return { pattern, isRegex, matchesCase: this.matchesCase ?? letters !== letters.toLowerCase() };
  }

  get #key(): string {
    return JSON.stringify(this.query);
  }

  /** Settles once the file that is shown has its matches. It never rejects. */
  async settled(): Promise<void> {
    for (let pane = this.pane(); pane && pane.found?.key !== this.#key; pane = this.pane()) {
      this.#running ??= this.#find(pane).then(() => (this.#running = undefined));
      await this.#running;
    }
  }

  /** The count of the matches, or why there are none. */
  status(pane: FilePane): string {
    const { found, match } = pane;
    if (!this.pattern) return '';
    if (found?.key !== this.#key) return theme.faint('…');
    if (found.failure) return theme.bad(oneRow(found.failure));
    const { count } = found.matches;
    if (count === 0) return theme.warning('not found');
    return match === undefined ? plural(count, 'match', 'matches') : `${match + 1} of ${count}`;
  }

  async #find(pane: FilePane): Promise<void> {
    const { content } = pane;
    const found: FilePane['found'] = { key: this.#key, matches: NO_MATCHES };
    try {
      if (this.pattern && content?.text) found.matches = await this.service.find(content.text, this.query);
    } catch (error) {
      found.failure = messageOf(error);
    }
    if (pane.content?.version === content?.version) pane.found = found;
    this.redraw();
  }
}
