// Time limits that stand still while the user is being asked.
import { setTimeout as sleep } from 'node:timers/promises';
import { ExpectedError } from '../../core/errors.ts';
import type { Browser } from './browser.ts';

const TICK_MS = 20;
const QUIET_MS = 120;
const MAX_SETTLE_MS = 4000;

export class Stuck extends ExpectedError {}

export function withinLimit<Result>(work: Promise<Result>, limitMs: number, isAsking: () => boolean): Promise<Result> {
  let timer: NodeJS.Timeout;
  let spent = 0;
  const late = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      if (!isAsking()) spent += 250;
      if (spent > limitMs) reject(new Stuck(`The page did not answer in ${limitMs / 1000} s, so its tab was closed.`));
    }, 250);
  });
  return Promise.race([work, late]).finally(() => clearInterval(timer));
}

/** Until the page has stopped asking for data. One that never does is taken as it is. */
export async function settle({ gate, running }: Browser, signal: AbortSignal, isAsking: () => boolean): Promise<void> {
  let busyAt = Date.now();
  for (let spent = 0; spent < MAX_SETTLE_MS; spent += isAsking() ? 0 : TICK_MS) {
    await sleep(TICK_MS, undefined, { signal });
    if (gate.deciding > 0 || running?.evidence.open.size) busyAt = Date.now();
    if (Date.now() - Math.max(busyAt, gate.lastRequestAt) >= QUIET_MS) return;
  }
  // A long poll is waited for once.
  running?.evidence.open.clear();
}
