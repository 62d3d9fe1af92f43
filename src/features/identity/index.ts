// Who the agent is, and who it works for: one Markdown file in the prompt.
import fs from 'node:fs';
import type { Feature } from '../../core/feature.ts';
import type { Notify } from '../../core/question.ts';

export function identityFeature(file: string, notify: Notify): Feature {
  let sectionsFor: ((window: number) => string[]) | undefined;
  return {
    async refresh() {
      sectionsFor = fs.existsSync(file) ? (await import('./prompt.ts')).loadIdentity(file, notify) : undefined;
    },
    promptSections: (window) => sectionsFor?.(window) ?? [],
  };
}
