import { mayHoldKey } from '../../../core/prompts-service.ts';
import type { Session } from '../../../core/session.ts';
import type { PromptHistory } from './draft.ts';

/** Losing the history harms nothing. */
function ignore(): void {}

/** One session's history: its workspace's when that was first needed, then only what is sent in this session. */
export class SentPrompts implements PromptHistory {
  #texts: string[] = [];
  #loading?: Promise<void>;
  #isLoaded = false;

  constructor(private readonly session: Session) {}

  ready(): Promise<void> | undefined {
    this.#loading ??= this.#load().catch(ignore);
    return this.#isLoaded ? undefined : this.#loading;
  }

  load(): string[] {
    return this.#texts;
  }

  add(text: string): void {
    if (this.#texts.at(-1) === text || mayHoldKey(text)) return;
    this.#texts.push(text);
    void this.ready();
    this.#loading?.then(async () => (await this.session.service('prompts')).add(text)).catch(ignore);
  }

  /** The session has moved to another workspace. */
  forget(): void {
    this.#texts = [];
    this.#loading = undefined;
    this.#isLoaded = false;
  }

  async #load(): Promise<void> {
    const stored = await (await this.session.service('prompts')).list();
    this.#texts = [...stored, ...this.#texts];
    this.#isLoaded = true;
  }
}
