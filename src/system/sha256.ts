import { createHash } from 'node:crypto';

/** In a module of its own, so that node:crypto loads on first use. */
export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
