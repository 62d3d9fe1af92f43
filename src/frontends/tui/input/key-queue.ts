import type { Press } from './keys.ts';

const MAX_HOLD_MS = 500;

/** Passes keys on in order, and can hold them back for what they are meant for: a view that loads, or a search. */
export class KeyQueue {
  #waiting: { press: Press; hasWaited: boolean }[] = [];
  #isHeld = false;

  constructor(
    private readonly handle: (press: Press) => void,
    private readonly readyFor: (press: Press) => Promise<unknown> | undefined,
  ) {}

  take(press: Press): void {
    this.#waiting.push({ press, hasWaited: false });
    this.#drain();
  }

  holdUntil(ready: Promise<unknown>): void {
    this.#isHeld = true;
    let timer: NodeJS.Timeout;
    const late = new Promise((resolve) => {
      timer = setTimeout(resolve, MAX_HOLD_MS);
    });
    void Promise.race([ready, late]).then(() => {
      clearTimeout(timer);
      this.#isHeld = false;
      this.#drain();
    });
  }

  #drain(): void {
    for (let next = this.#waiting[0]; next && !this.#isHeld; next = this.#waiting[0]) {
      const ready = next.hasWaited ? undefined : this.readyFor(next.press);
      next.hasWaited = true;
      if (ready) this.holdUntil(ready);
      else {
        this.#waiting.shift();
        this.handle(next.press);
      }
    }
  }
}
