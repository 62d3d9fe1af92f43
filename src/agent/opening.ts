import path from 'node:path';
import type { Feature } from '../core/feature.ts';
import type { ModelRequest } from '../core/model.ts';
import type { Journal } from '../history/journal.ts';
import type { Setup } from '../history/record.ts';
import type { ActiveModel } from './active-model.ts';
import { systemPrompt, templateFor } from './briefing.ts';
import type { Toolbox } from './toolbox.ts';

export interface OpeningOptions {
  root: string;
  journal: Journal;
  features: readonly Feature[];
  promptTemplate(): string;
  /** The tools that the lean set sends. The rest go through one more. */
  leanTools: readonly string[];
}

/** What every request starts with: the system prompt and the tools. They change only when the cache is lost anyway. */
export class Opening {
  constructor(
    private readonly options: OpeningOptions,
    private readonly toolbox: Toolbox,
  ) {}

  sections({ window }: ActiveModel): string[] {
    return this.options.features.flatMap((feature) => feature.promptSections?.(window.size) ?? []);
  }

  /** The one that suits `model` now. */
  fresh(model: ActiveModel, sections = this.sections(model)): Setup {
    const { promptTemplate, root, leanTools } = this.options;
    const id = model.spec.wire === 'embedded' ? path.basename(model.spec.source) : model.spec.id;
    const tools = this.toolbox.definitions(model.toolSet === 'lean' ? leanTools : undefined, id);
    return {
      system: systemPrompt(templateFor(model.toolSet, promptTemplate()), root, tools, sections),
      tools,
    };
  }

  /** Makes `setup` the session's. */
  adopt(setup: Setup): void {
    const { journal } = this.options;
    const known = journal.context.setup;
    if (setup !== known && JSON.stringify(setup) !== JSON.stringify(known)) journal.append({ type: 'setup', ...setup });
  }

  request(setup: Setup): Omit<ModelRequest, 'messages'> {
    return { ...setup, unlistedTools: this.toolbox.unlisted(setup.tools), sessionId: this.options.journal.id };
  }
}
