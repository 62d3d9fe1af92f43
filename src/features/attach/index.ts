import type { Admission, Feature, MessageScope } from '../../core/feature.ts';
import type { AttachOptions } from './attach.ts';

const MAY_NAME_A_FILE = /@|\.(png|jpe?g|gif|webp)\b/i;

export interface AttachFeature extends Feature {
  /** Attaches what a command's file names, beyond what the user `typed`. To name a file there does not allow it. */
  attachWritten(written: string, typed: string, scope: MessageScope): Promise<Admission>;
}

/** Puts the files, folders and images that a message names into it. */
export function attachFeature(options: AttachOptions): AttachFeature {
  return {
    attachWritten: async (...args) => (await import('./attach.ts')).attachWritten(options, ...args),
    async beforeMessage({ typed = '', enclosures = [] }, scope) {
      if (!MAY_NAME_A_FILE.test(typed) && enclosures.length === 0) return undefined;
      return (await import('./attach.ts')).attachNamed(options, typed, scope, enclosures);
    },
  };
}
