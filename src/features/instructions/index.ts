import path from 'node:path';
import type { Addendum, Feature } from '../../core/feature.ts';
import type { Effect } from '../../core/permission.ts';
import type { Notify } from '../../core/question.ts';
import type { FactReader, Facts } from '../../core/tool.ts';
import { isInside } from '../../system/paths.ts';
import { foldersDown, repositoryTop } from '../../system/repository-top.ts';
import { displayPath } from '../../system/workspace-path.ts';
import { fitInstructions, type Instructions } from './fit.ts';
import { findInstructionFile, type InstructionFile, readInstructions } from './instruction-file.ts';

export interface InstructionsOptions {
  root: string;
  configDir: string;
  fact: FactReader;
  notify: Notify;
}

export interface InstructionsFeature extends Feature {
  /** Those in the prompt. */
  files: string[];
  /** The whole of those, and of the nested ones that `facts` say a call has brought. */
  texts(facts: Facts): Instructions[];
}

const WINDOW_SHARE = 1 / 4;
const CHARS_PER_TOKEN = 4;
/** A result's cap stops growing with the window. Nested instructions go on to a quarter of what it has beyond this. */
const SMALL_WINDOW = 32_000;
/** Its value is the folder. */
const FACT_PREFIX = 'instructions:';

const factOf = ({ realFile }: InstructionFile): string => FACT_PREFIX + realFile;

function distinct(files: (InstructionFile | undefined)[]): InstructionFile[] {
  const found = files.filter((file) => file !== undefined);
  return found.filter(({ realFile }, at) => found.findIndex((other) => other.realFile === realFile) === at);
}

export function instructionsFeature({ root, configDir, fact, notify }: InstructionsOptions): InstructionsFeature {
  const top = repositoryTop(root) ?? root;
  const inPrompt = distinct([
    findInstructionFile(configDir),
    ...foldersDown(top, root).map((folder) => findInstructionFile(folder, top)),
  ]);
  const read = (files: InstructionFile[]): Instructions[] =>
    files
      .map((file) => ({ name: displayPath(root, file.file), text: readInstructions(file) }))
      .filter(({ text }) => text);
  const promptTexts = read(inPrompt);
  const told = new Set<string>();
  let prompt: { window: number; sections: string[] } | undefined;

  function sectionsOf(texts: Instructions[], maxTokens: number, headingOf: (name: string) => string): string[] {
    const { sections, cut } = fitInstructions(texts, maxTokens, headingOf);
    const untold = cut.filter((name) => !told.has(name));
    for (const name of untold) told.add(name);
    if (untold.length > 0) {
      const cause = `Too long for this model's window: ${untold.join(', ')}.`;
      notify('warning', `${cause} The model gets the start and can search the rest, so put what matters most first.`);
    }
    return sections;
  }

  function promptSections(window: number): string[] {
    if (!prompt || prompt.window !== window) {
      prompt = {
        window,
        sections: sectionsOf(promptTexts, window * WINDOW_SHARE, (name) => `Instructions from ${name}:`),
      };
    }
    return prompt.sections;
  }

  function nestedIn(folders: string[]): InstructionFile[] {
    const files = distinct(folders.map((folder) => findInstructionFile(folder, top)));
    return files.filter((file) => !inPrompt.some(({ realFile }) => realFile === file.realFile));
  }

  function afterCall(effects: readonly Effect[], maxChars: number): Addendum | undefined {
    const touched = effects.flatMap((effect) => ('path' in effect && isInside(root, effect.path) ? effect.path : []));
    const fresh = nestedIn(touched.flatMap((file) => foldersDown(root, file).slice(1))).filter(
      (file) => !fact(factOf(file)),
    );
    const maxTokens = Math.max(maxChars / CHARS_PER_TOKEN, ((prompt?.window ?? 0) - SMALL_WINDOW) * WINDOW_SHARE);
    const sections = sectionsOf(
      read(fresh),
      maxTokens,
      (name) => `Instructions for ${path.posix.dirname(name)}/, from ${name}:`,
    );
    if (sections.length === 0) return undefined;
    const facts = fresh.map((file) => [factOf(file), path.relative(root, path.dirname(file.file))]);
    return { text: sections.join('\n\n'), facts: Object.fromEntries(facts) };
  }

  function texts(facts: Facts): Instructions[] {
    const folders = Object.entries(facts).flatMap(([key, folder]) =>
      key.startsWith(FACT_PREFIX) && typeof folder === 'string' ? path.join(root, folder) : [],
    );
    return [...promptTexts, ...read(nestedIn(folders))];
  }

  return { files: inPrompt.map(({ file }) => displayPath(root, file)), promptSections, afterCall, texts };
}
