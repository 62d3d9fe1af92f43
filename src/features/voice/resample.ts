import { type Audio, RATE } from './audio.ts';

/** Zero crossings of the filter on each side. */
const LOBES = 12;
/** The filter is computed for this many positions between two samples. */
const PHASES = 320;

/** `source` has `rate` samples a second. A windowed sinc takes out what `RATE` cannot hold. */
export function resampled(source: Audio, rate: number): Audio {
  if (rate === RATE) return source;
  const cutoff = 0.97 * Math.min(1, RATE / rate);
  const reach = Math.ceil(LOBES / cutoff);
  const filters = Array.from({ length: PHASES + 1 }, (_, phase) =>
    Float32Array.from({ length: 2 * reach + 1 }, (_, tap) => {
      const x = Math.PI * cutoff * (tap - reach - phase / PHASES);
      if (Math.abs(x) >= Math.PI * LOBES) return 0;
      return cutoff * (x ? Math.sin(x) / x : 1) * Math.cos(x / LOBES / 2) ** 2;
    }),
  );
  return {
    length: Math.floor((source.length * RATE) / rate),
    read(start, end) {
      const first = Math.floor((start * rate) / RATE) - reach;
      const last = Math.floor((end * rate) / RATE) + reach + 1;
      const input = new Float32Array(last - first);
      input.set(source.read(Math.max(0, first), Math.min(last, source.length)), Math.max(0, -first));
      const output = new Float32Array(end - start);
      for (let at = 0; at < output.length; at++) {
        const position = ((start + at) * rate) / RATE;
        const filter = filters[Math.round((position % 1) * PHASES)] as Float32Array;
        const from = Math.floor(position) - reach - first;
        let sum = 0;
        for (let tap = 0; tap < filter.length; tap++) sum += (filter[tap] as number) * (input[from + tap] as number);
        output[at] = sum;
      }
      return output;
    },
  };
}
