const QUICKEST_MS = 700;
const IDLE_MS = 5000;
/** In a large repository it rests this many times as long as a look takes. */
const REST_FACTOR = 10;

/** Looks again and again, less often while nothing happens. Watching would take a handle for every folder. */
export class Poller {
  #timer?: NodeJS.Timeout;
  #activeAt = Date.now();
  #isStopped = false;

  /** `look` says whether anything changed, and never rejects. */
  constructor(private readonly look: () => Promise<boolean>) {
    this.#rest(0);
  }

  noteActivity(): void {
    this.#activeAt = Date.now();
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  #rest(tookMs: number): void {
    if (this.#isStopped) return;
    const pace = Math.min(IDLE_MS, QUICKEST_MS + (Date.now() - this.#activeAt) / 20);
    this.#timer = setTimeout(() => void this.#poll(), Math.max(pace, tookMs * REST_FACTOR)).unref();
  }

  async #poll(): Promise<void> {
    const startedAt = Date.now();
    const hasChanged = await this.look();
    if (hasChanged) this.noteActivity();
    this.#rest(hasChanged ? (Date.now() - startedAt) / 3 : Date.now() - startedAt);
  }
}
