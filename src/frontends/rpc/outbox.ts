import type { Writable } from 'node:stream';

/** Past this, a client is sent no events, and its requests wait. */
const LAGGING_BYTES = 16_000_000;
/** Only answers to requests that were already under way can reach this. */
const HOPELESS_BYTES = 128_000_000;

/** Writes one client's messages without ever waiting for it, and knows how far behind it is. */
export class Outbox {
  /** The client is gone, or was given up. */
  readonly closed: Promise<void>;
  #drained?: Promise<void>;
  isClosed = false;
  #giveUp?: () => void;

  constructor(private readonly output: Writable) {
    this.closed = new Promise((resolve) => {
      this.#giveUp = () => {
        this.isClosed = true;
        resolve();
      };
      output.on('error', this.#giveUp).on('close', this.#giveUp);
    });
  }

  get isLagging(): boolean {
    return this.output.writableLength > LAGGING_BYTES;
  }

  /** What is sent in one round of the event loop leaves in one write, after the engine’s own work. */
  send(message: object): void {
    const { output } = this;
    if (output.writableLength > HOPELESS_BYTES) this.#giveUp?.();
    if (this.isClosed) return;
    if (!output.writableCorked) {
      output.cork();
      setImmediate(() => output.uncork());
    }
    output.write(`${JSON.stringify(message)}\n`);
  }

  /** Until all that was sent has left, or never can. */
  drained(): Promise<void> | undefined {
    if (this.isClosed || this.output.writableLength === 0) return undefined;
    this.#drained ??= new Promise((resolve) =>
      this.output.write('', () => {
        this.#drained = undefined;
        resolve();
      }),
    );
    return this.#drained;
  }
}
