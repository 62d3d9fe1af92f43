import type { Feature } from '../../core/feature.ts';
import type { AttachOptions } from './attach.ts';

const MAY_NAME_A_FILE = /@|\.(png|jpe?g|gif|webp)\b/i;

/** Puts the files, folders and images that a message names into it. */
export function attachFeature(options: AttachOptions): Feature {
  return {
    async beforeMessage({ typed = '' }, scope) {
      if (!MAY_NAME_A_FILE.test(typed)) return undefined;
      return (await import('./attach.ts')).attachNamed(options, typed, scope);
    },
  };
}
