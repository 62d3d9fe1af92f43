// The images that models take.
import { imageDimensionsFromData } from 'image-dimensions';
import { ExpectedError } from '../core/errors.ts';
import type { Image } from '../core/message.ts';

const SIGNATURES: [RegExp, Image['mediaType']][] = [
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
];

/** Hosted models take 5 MB of base64. */
const MAX_BYTES = 3_750_000;
const MAX_PIXELS_A_SIDE = 8000;

export function imageTypeOf(start: Buffer): Image['mediaType'] | undefined {
  const head = start.toString('latin1', 0, 12);
  return SIGNATURES.find(([signature]) => signature.test(head))?.[1];
}

const tooLarge = (name: string, size: string, limit: string): ExpectedError =>
  new ExpectedError(`${name} is ${size}; an image can be at most ${limit}. Use a smaller copy.`);

export function checkImageBytes(name: string, bytes: number): void {
  if (bytes > MAX_BYTES) throw tooLarge(name, `${Math.ceil(bytes / 1e5) / 10} MB`, `${MAX_BYTES / 1e6} MB`);
}

/** Throws an `ExpectedError` about `name` for what no model would take. */
export function checkImage(name: string, bytes: Buffer): Omit<Image, 'base64'> {
  const mediaType = imageTypeOf(bytes);
  if (!mediaType) throw new ExpectedError(`${name} is no PNG, JPEG, GIF or WebP.`);
  checkImageBytes(name, bytes.length);
  const { width, height } = imageDimensionsFromData(bytes) ?? {};
  if (Math.max(width ?? 0, height ?? 0) > MAX_PIXELS_A_SIDE)
    throw tooLarge(name, `${width}×${height}`, `${MAX_PIXELS_A_SIDE} pixels a side`);
  return { mediaType, width, height };
}
