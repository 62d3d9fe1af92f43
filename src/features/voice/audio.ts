/** What Whisper hears, in samples a second. */
export const RATE = 16_000;
/** The most that it hears at once. */
export const WINDOW = 30 * RATE;

/** One channel at `RATE`, from -1 to 1. It is read a piece at a time, so its length costs no memory. */
export interface Audio {
  length: number;
  read(start: number, end: number): Float32Array;
}

export function rootMeanSquare(samples: Float32Array): number {
  let sum = 0;
  for (const sample of samples) sum += sample * sample;
  return Math.sqrt(sum / Math.max(1, samples.length));
}
