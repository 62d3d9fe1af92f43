// Long work is written as generators of synchronous file calls, which are twice as fast as the thread pool's,
// and runs in slices, so that keys and streaming get their turn.

/** A plain `yield` marks where the work may be paused; `yield 'pause'` always lets the event loop turn once. */
export type Work<Result = void> = Generator<'pause' | undefined, Result, void>;

const SLICE_MS = 4;

/** The first slice runs before this returns. Once `signal` is aborted, the work throws at its next pause. */
export async function perform<Result>(work: Work<Result>, signal?: AbortSignal): Promise<Result> {
  let pauseAt = Date.now() + SLICE_MS;
  let step = work.next();
  while (!step.done) {
    if (step.value === 'pause' || Date.now() >= pauseAt) {
      await new Promise((resolve) => setImmediate(resolve));
      pauseAt = Date.now() + SLICE_MS;
    }
    step = signal?.aborted ? work.throw(signal.reason) : work.next();
  }
  return step.value;
}
