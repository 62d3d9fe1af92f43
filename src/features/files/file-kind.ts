import type { Image } from '../../core/message.ts';

const IMAGE_SIGNATURES: [RegExp, Image['mediaType']][] = [
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
];

export function imageTypeOf(start: Buffer): Image['mediaType'] | undefined {
  const head = start.toString('latin1', 0, 12);
  return IMAGE_SIGNATURES.find(([signature]) => signature.test(head))?.[1];
}
