// The log-mel spectrogram that Whisper was trained on: Hann windows of 25 ms, every 10 ms, in Slaney's bands.
import { RATE, WINDOW } from '../audio.ts';

const SIDE = 20;
const SIZE = SIDE * SIDE;
const BINS = SIZE / 2 + 1;
const HOP = 160;
export const MEL_FRAMES = WINDOW / HOP;
const LOG_FLOOR = -10;
const LOG_RANGE = 8;

const COS = Float64Array.from({ length: SIZE }, (_, at) => Math.cos((2 * Math.PI * at) / SIZE));
const SIN = Float64Array.from({ length: SIZE }, (_, at) => -Math.sin((2 * Math.PI * at) / SIZE));

/** The scale is linear up to 15 mel, which is 1 kHz, and logarithmic above. */
const LOG_STEP = Math.log(6.4) / 27;
const hertzOf = (mel: number): number => (mel < 15 ? (mel * 1000) / 15 : 1000 * Math.exp((mel - 15) * LOG_STEP));

/** Triangles of equal area. */
function melBands(count: number): { first: number; weights: number[] }[] {
  const step = (15 + Math.log(RATE / 2 / 1000) / LOG_STEP) / (count + 1);
  return Array.from({ length: count }, (_, band) => {
    const [low, middle, high] = [0, 1, 2].map((edge) => hertzOf((band + edge) * step)) as [number, number, number];
    const all = Array.from({ length: BINS }, (_, bin) => {
      const hertz = (bin * RATE) / SIZE;
      return (Math.min((hertz - low) / (middle - low), (high - hertz) / (high - middle)) * 2) / (high - low);
    });
    return { first: all.findIndex((weight) => weight > 0), weights: all.filter((weight) => weight > 0) };
  });
}

const real = new Float64Array(SIZE);
const imaginary = new Float64Array(SIZE);

/** 400 is no power of two, so the Fourier transform is done as 20 by 20. */
function fillPowers(frame: Float64Array, powers: Float64Array): void {
  for (let bin = 0; bin < SIDE; bin++) {
    for (let column = 0; column < SIDE; column++) {
      let re = 0;
      let im = 0;
      for (let row = 0; row < SIZE; row += SIDE) {
        const turn = (bin * row) % SIZE;
        re += (frame[row + column] as number) * (COS[turn] as number);
        im += (frame[row + column] as number) * (SIN[turn] as number);
      }
      real[bin * SIDE + column] = re;
      imaginary[bin * SIDE + column] = im;
    }
  }
  for (let bin = 0; bin < BINS; bin++) {
    let re = 0;
    let im = 0;
    for (let column = 0, at = (bin % SIDE) * SIDE; column < SIDE; column++, at++) {
      const turn = (bin * column) % SIZE;
      re += (real[at] as number) * (COS[turn] as number) - (imaginary[at] as number) * (SIN[turn] as number);
      im += (real[at] as number) * (SIN[turn] as number) + (imaginary[at] as number) * (COS[turn] as number);
    }
    powers[bin] = re * re + im * im;
  }
}

/** `bandCount` rows of `MEL_FRAMES`. Silence follows the samples. */
export function logMel(samples: Float32Array, bandCount: number): Float32Array {
  const bands = melBands(bandCount);
  const mel = new Float32Array(bandCount * MEL_FRAMES).fill(LOG_FLOOR);
  const frame = new Float64Array(SIZE);
  const powers = new Float64Array(BINS);
  let loudest = LOG_FLOOR;
  for (let time = 0; time < MEL_FRAMES && time * HOP - SIZE / 2 < samples.length; time++) {
    for (let at = 0; at < SIZE; at++)
      frame[at] = ((samples[Math.abs(time * HOP + at - SIZE / 2)] ?? 0) * (1 - (COS[at] as number))) / 2;
    fillPowers(frame, powers);
    bands.forEach(({ first, weights }, band) => {
      const value = Math.log10(weights.reduce((sum, weight, at) => sum + weight * (powers[first + at] as number), 0));
      mel[band * MEL_FRAMES + time] = value;
      loudest = Math.max(loudest, value);
    });
  }
  return mel.map((value) => (Math.max(value, loudest - LOG_RANGE, LOG_FLOOR) + 4) / 4);
}
