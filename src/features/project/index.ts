import * as z from 'zod/mini';
import type { Feature } from '../../core/feature.ts';
import { defineTool } from '../../core/tool.ts';
import { describeProjects, findProjects } from './detect.ts';
import type { ProjectOptions } from './run-tests.ts';

export interface ProjectFeature extends Feature {
  /** As they were last made, without a look at the disk. */
  lastSections(): string[];
}

export function projectFeature(options: ProjectOptions): ProjectFeature {
  const runTests = defineTool({
    name: 'run_tests',
    description: "Run the project's tests. path: a file or folder. filter: part of a test's name.",
    schema: z.object({ path: z.optional(z.string()), filter: z.optional(z.string()) }),
    aliases: ['test', 'tests', 'run_test'],
    argumentAliases: {
      path: ['file', 'file_path', 'test_file', 'test_path', 'directory', 'target'],
      filter: ['name', 'test_name', 'pattern', 'keyword'],
    },
    prepare: async (input) => (await import('./run-tests.ts')).prepareTests(options, input),
  });
  let sections: string[] = [];
  return {
    tools: [runTests],
    promptSections() {
      sections = describeProjects(findProjects(options.root));
      return sections;
    },
    lastSections: () => sections,
  };
}
