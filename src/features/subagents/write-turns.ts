import type { Feature } from '../../core/feature.ts';
import type { Effect } from '../../core/permission.ts';
import type { Slots } from './slots.ts';

export interface WriteTurnOptions {
  /** One slot, shared by all that work in the folder. */
  lock: Slots;
  mayChangeFiles(effects: readonly Effect[]): Promise<boolean>;
  onWait(): void;
}

/** Makes one subagent change files only while no other does. It must come before the features that checkpoint. */
export function writeTurns({ lock, mayChangeFiles, onWait }: WriteTurnOptions): Feature {
  let holds = 0;
  let taking: Promise<() => void>;

  /** A call holds the lock from before it is decided on, and takes it again when it runs. */
  async function hold(signal: AbortSignal): Promise<() => void> {
    if (holds++ === 0) {
      if (lock.isFull) onWait();
      taking = lock.take(signal);
    }
    const release = await taking.catch((error) => {
      holds--;
      throw error;
    });
    return () => {
      if (--holds === 0) release();
    };
  }

  return {
    async waitForTurn(effects, signal) {
      const isLook = effects.every(({ kind }) => ['read', 'connect', 'browse'].includes(kind));
      return !isLook && (await mayChangeFiles(effects)) ? hold(signal) : undefined;
    },
    beforeChange: (_effects, signal) => hold(signal),
  };
}
