import path from 'node:path';
import { onTestFinished } from 'vitest';
import { projectFeature } from '../../src/features/project/index.ts';
import { shellFeature } from '../../src/features/shell/index.ts';
import { tempFolder } from '../support/folders.ts';
import { toolCaller } from '../support/tool.ts';

export function setUpProject(files, options = {}) {
  const root = tempFolder(files);
  const outputDir = path.join(tempFolder(), 'output');
  const shell = shellFeature({ root, outputDir, timeoutS: 600, passEnv: [], secretEnvNames: [], ...options });
  onTestFinished(() => shell.dispose());
  const caller = toolCaller(() => projectFeature({ root, prepareCommand: shell.prepareCommand }));
  return {
    root,
    outputDir,
    section: () => caller.feature.promptSections().join(),
    prepare: (input = {}) => caller.prepare('run_tests', input),
    run: (input = {}, context = {}) => caller.call('run_tests', input, context),
  };
}

export const manifest = (test, more = {}) => JSON.stringify({ type: 'module', scripts: { test }, ...more });

/** A test's name that means something else to a shell, and as a regular expression. */
export const ODD_NAME = "--it's (a+b) $(touch pwned) `touch pwned`; [x";
