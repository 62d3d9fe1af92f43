// The worker that turns a large PNG or JPEG into a smaller JPEG.
import { parentPort, workerData } from 'node:worker_threads';
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';

/** Hosted models scale down to about this themselves, and a JPEG of it always fits their limit. */
const PIXELS_A_SIDE = 2000;
const QUALITY = 85;
const INTERLACE_AT = 28;

interface Pixels {
  width: number;
  height: number;
  /** Red, green, blue and alpha. */
  data: Uint8Array;
}

/** Each pixel is the mean of those that it covers, on white where they are transparent. */
function scaled({ width: fullWidth, height: fullHeight, data: full }: Pixels): Pixels {
  const scale = Math.min(1, PIXELS_A_SIDE / Math.max(fullWidth, fullHeight));
  const [width, height] = [Math.ceil(fullWidth * scale), Math.ceil(fullHeight * scale)];
  const sums = new Float32Array(width * height * 4);
  for (let y = 0, from = 0; y < fullHeight; y++) {
    const row = Math.floor((y * height) / fullHeight) * width;
    for (let x = 0; x < fullWidth; x++, from += 4) {
      const to = (row + Math.floor((x * width) / fullWidth)) * 4;
      const alpha = (full[from + 3] as number) / 255;
      for (let channel = 0; channel < 3; channel++)
        (sums[to + channel] as number) += 255 + ((full[from + channel] as number) - 255) * alpha;
      (sums[to + 3] as number)++;
    }
  }
  return { width, height, data: new Uint8Array(sums.map((sum, at) => sum / (sums[at | 3] as number) + 0.5)) };
}

const { bytes, isPng } = workerData as { bytes: Uint8Array; isPng: boolean };
// pngjs sets no limit to what an interlaced one unpacks to.
if (isPng && bytes[INTERLACE_AT]) throw new Error('Interlaced');
const image = isPng
  ? PNG.sync.read(Buffer.from(bytes))
  : jpeg.decode(bytes, { useTArray: true, maxMemoryUsageInMB: 1500 });
// What else a JPEG holds is kept, since its Exif says which way is up.
parentPort?.postMessage(jpeg.encode({ ...image, ...scaled(image) }, QUALITY).data);
