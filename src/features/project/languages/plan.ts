import path from 'node:path';
import { attempt } from '../../../core/errors.ts';
import { entriesIn } from '../../../system/files/entries.ts';
import { readSettingsFile } from '../../../system/files/read-file.ts';
import type { Project } from '../detect.ts';

export interface TestRequest {
  project: Project;
  /** The project's folder, in full. */
  home: string;
  /** A file or folder within the project, from its folder. */
  target?: { path: string; isFolder: boolean };
  filter?: string;
}

export interface TestPlan {
  /** To run in the project's folder. */
  command: string;
  /** How the run differs from what was asked for. */
  caveat?: string;
}

/** Undefined when the project has no way to run tests. */
export type Planner = (request: TestRequest) => TestPlan | undefined;

const MAX_FOLDERS = 500;
const SKIPPED = /^(\..*|node_modules|__pycache__|site-packages|v?env)$/;

/** Empty for whatever is not a small file that can be read. */
export function textOf(home: string, name: string): string {
  return attempt(() => readSettingsFile(path.join(home, name))) ?? '';
}

/** The files under `start` whose path matches, the nearest first. */
export function filesUnder(home: string, start: string, pattern: RegExp): string[] {
  const folders = [start];
  const files: string[] = [];
  for (const folder of folders) {
    for (const entry of entriesIn(path.join(home, folder))) {
      const name = path.posix.join(folder, entry.name);
      if (entry.isFile() && pattern.test(name)) files.push(name);
      if (entry.isDirectory() && !SKIPPED.test(entry.name) && folders.length < MAX_FOLDERS) folders.push(name);
    }
  }
  return files;
}
