// Whisper makes up words for silence, and stops listening at a long pause. So it is given neither.
import { type Audio, RATE, rootMeanSquare, WINDOW } from './audio.ts';

/** Loudness is measured over 20 ms. The lengths below count these frames. */
const FRAME = RATE / 50;
/** About -66 dB. */
const SILENT = 0.0005;
/** Speech stands this far above the quietest moments. A hum or a hiss does not. */
const CONTRAST = 3;
/** A key's click is shorter. */
const SHORTEST_SOUND = 5;
const MARGIN = 25;
const PAUSE = 15;
const EARLIEST_CUT = 1000;

export interface Passage {
  /** At most a window long, and as loud as it can be. */
  samples: Float32Array;
  /** How much of the audio it completes. */
  share: number;
}

/** Without the constant offset that cheap microphones add. */
function loudness(samples: Float32Array): number[] {
  return Array.from({ length: Math.ceil(samples.length / FRAME) }, (_, at) => {
    const frame = samples.subarray(at * FRAME, (at + 1) * FRAME);
    let sum = 0;
    for (const sample of frame) sum += sample;
    return Math.sqrt(Math.max(0, rootMeanSquare(frame) ** 2 - (sum / frame.length) ** 2));
  });
}

/** The middle of the quietest stretch towards the end, so that no word is cut in two. */
function cutOf(levels: number[]): number {
  let best = { at: levels.length, sum: Number.POSITIVE_INFINITY };
  for (let at = EARLIEST_CUT; at + PAUSE <= levels.length; at++) {
    const sum = levels.slice(at, at + PAUSE).reduce((a, b) => a + b);
    if (sum <= best.sum) best = { at: at + (PAUSE >> 1), sum };
  }
  return best.at;
}

/** The frames that stand out for long enough, and a margin around them. */
function framesToKeep(levels: number[]): number[] {
  const floor = levels.toSorted((a, b) => a - b)[Math.floor(levels.length / 20)] ?? 0;
  const threshold = Math.max(SILENT, floor * CONTRAST);
  const isKept = levels.map(() => false);
  let run = 0;
  for (const [at, level] of levels.entries()) {
    run = level > threshold ? run + 1 : 0;
    if (run >= SHORTEST_SOUND) isKept.fill(true, Math.max(0, at - SHORTEST_SOUND - MARGIN), at + MARGIN);
  }
  return isKept.flatMap((keeps, at) => (keeps ? [at] : []));
}

/** The parts of `audio` that may hold speech. */
export function* passagesOf(audio: Audio): Generator<Passage> {
  for (let start = 0; start < audio.length; ) {
    const window = audio.read(start, Math.min(audio.length, start + WINDOW));
    const levels = loudness(window);
    const cut = start + WINDOW < audio.length ? cutOf(levels) : levels.length;
    start = Math.min(audio.length, start + cut * FRAME);
    const kept = framesToKeep(levels).filter((at) => at < cut);
    if (kept.length === 0) continue;
    const samples = new Float32Array(kept.length * FRAME);
    for (const [to, from] of kept.entries()) samples.set(window.subarray(from * FRAME, (from + 1) * FRAME), to * FRAME);
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), SILENT);
    yield { samples: samples.map((sample) => sample / peak), share: start / audio.length };
  }
}
