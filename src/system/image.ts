// The images that models take.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { imageDimensionsFromData } from 'image-dimensions';
import { ExpectedError } from '../core/errors.ts';
import type { Image } from '../core/message.ts';
import { packagePath } from './paths.ts';

const SIGNATURES: [RegExp, Image['mediaType']][] = [
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
];

/** Hosted models take 5 MB of base64. */
const MAX_BYTES = 3_750_000;
const MAX_PIXELS_A_SIDE = 8000;
/** What can be scaled down within seconds. */
const MAX_SOURCE_BYTES = 50e6;
const MAX_SOURCE_PIXELS = 50e6;

export function imageTypeOf(start: Buffer): Image['mediaType'] | undefined {
  const head = start.toString('latin1', 0, 12);
  return SIGNATURES.find(([signature]) => signature.test(head))?.[1];
}

const tooLarge = (name: string, size: string, limit: string): ExpectedError =>
  new ExpectedError(`${name} is ${size}; ${limit}. Use a smaller copy.`);
const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e5) / 10} MB`;

export function checkImageBytes(name: string, bytes: number): void {
  if (bytes > MAX_SOURCE_BYTES)
    throw tooLarge(name, megabytes(bytes), `an image can be at most ${megabytes(MAX_SOURCE_BYTES)}`);
}

type Traits = Omit<Image, 'base64'> & { isTooLarge: boolean };

/** Throws an `ExpectedError` about `name` for what no model would take, even scaled down. */
export function checkImage(name: string, bytes: Buffer): Traits {
  const mediaType = imageTypeOf(bytes);
  if (!mediaType) throw new ExpectedError(`${name} is no PNG, JPEG, GIF or WebP.`);
  checkImageBytes(name, bytes.length);
  const { width, height } = imageDimensionsFromData(bytes) ?? {};
  const isTooLarge = bytes.length > MAX_BYTES || Math.max(width ?? 0, height ?? 0) > MAX_PIXELS_A_SIDE;
  if (isTooLarge && mediaType !== 'image/png' && mediaType !== 'image/jpeg') {
    const limit = `a GIF or WebP can be at most ${MAX_BYTES / 1e6} MB and ${MAX_PIXELS_A_SIDE} pixels a side`;
    throw tooLarge(name, `${width}×${height} and ${megabytes(bytes.length)}`, limit);
  }
  if (isTooLarge && (width ?? 0) * (height ?? 0) > MAX_SOURCE_PIXELS)
    throw tooLarge(name, `${width}×${height}`, `an image can have at most ${MAX_SOURCE_PIXELS / 1e6} million pixels`);
  return { mediaType, width, height, isTooLarge };
}

/** The image as a model takes it. A large one is scaled down in a worker, since that takes a second or more. */
export async function imageForModel(name: string, bytes: Buffer, signal: AbortSignal): Promise<Image> {
  const { isTooLarge, ...traits } = checkImage(name, bytes);
  if (!isTooLarge) return { ...traits, base64: bytes.toString('base64') };
  const workerData = { bytes, isPng: traits.mediaType === 'image/png' };
  const worker = new Worker(packagePath('dist', 'shrink-image.js'), { env: {}, workerData });
  try {
    const small = Buffer.from((await once(worker, 'message', { signal }))[0]);
    const { width, height } = imageDimensionsFromData(small) ?? {};
    return { mediaType: 'image/jpeg', width, height, base64: small.toString('base64') };
  } catch {
    signal.throwIfAborted();
    throw new ExpectedError(`${name} is too large to send, and is damaged or interlaced. Use a smaller copy.`);
  } finally {
    void worker.terminate();
  }
}
