import { ExpectedError } from '../../core/errors.ts';

export const MAX_MESSAGE_BYTES = 32_000_000;
const WINDOW_MS = 10_000;
const MAX_WINDOW_LINES = 30_000;
const MAX_WINDOW_BYTES = 200_000_000;
const NEWLINE = 10;

/** Watches what one server sends, since reading a flood would freeze the screen and fill the memory. */
export class FloodMeter {
  #since = 0;
  #lines = 0;
  #bytes = 0;

  /** For one stream: a function that takes each chunk, and throws past a limit. `isLines` if each line is a message. */
  watch(isLines: boolean): (chunk: Buffer) => void {
    let messageBytes = 0;
    return (chunk) => {
      if (Date.now() - this.#since > WINDOW_MS) [this.#since, this.#lines, this.#bytes] = [Date.now(), 0, 0];
      this.#bytes += chunk.length;
      messageBytes += chunk.length;
      if (messageBytes > MAX_MESSAGE_BYTES) {
        throw new ExpectedError(`it sent a message of over ${MAX_MESSAGE_BYTES / 1e6} MB, which is the limit.`);
      }
      for (let at = isLines ? chunk.indexOf(NEWLINE) : -1; at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
        this.#lines++;
        messageBytes = chunk.length - at;
      }
      if (this.#lines > MAX_WINDOW_LINES || this.#bytes > MAX_WINDOW_BYTES) {
        const limit = `${MAX_WINDOW_LINES} lines or ${MAX_WINDOW_BYTES / 1e6} MB in ${WINDOW_MS / 1000} seconds`;
        throw new ExpectedError(`it sent over ${limit}, which is the limit.`);
      }
    };
  }
}
