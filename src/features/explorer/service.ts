import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../core/errors.ts';
import type { FilesService } from '../../core/files-service.ts';
import { inOrder } from '../../core/in-order.ts';
import { expandHome } from '../../system/paths.ts';
import { type ChangeSettings, Changes } from './changes.ts';
import { readChangedLines, readMarks } from './git-marks.ts';
import { listFolder } from './listing.ts';
import { Matcher } from './matcher.ts';
import { readText } from './text-file.ts';

/** As a mention, a compiler or grep writes a place: `@"a b":10-20`, `a.ts:10:5:`. */
const PLACE = /^@?(["']?)(.+?)\1(?::(\d+)(?:[:-]\d+)?:?)?$/s;

async function locate(root: string, typed: string): ReturnType<FilesService['locate']> {
  const [, , name = typed, line] = PLACE.exec(typed) ?? [];
  for (const candidate of [typed, typed.replace(/:\d+$/, ''), name]) {
    const file = path.resolve(root, expandHome(candidate));
    const stats = attempt(() => fs.statSync(file));
    if (stats)
      return { path: file, isFolder: stats.isDirectory(), line: (candidate !== typed && Number(line)) || undefined };
  }
  return undefined;
}

export function filesService(
  settings: ChangeSettings & { secretEnvNames: string[] },
): FilesService & { dispose(): void } {
  const matcher = new Matcher();
  const changes = new Changes(settings, matcher);
  const change = inOrder();
  return {
    locate: (typed) => locate(settings.root, typed),
    list: listFolder,
    read: readText,
    marks: (folder) => readMarks(folder, settings.secretEnvNames),
    changedLines: (file) => readChangedLines(file, settings.secretEnvNames),
    find: (text, query) => matcher.find(text, query),
    replace: (replacement) => change(() => changes.replace(replacement)),
    create: (file, isFolder) => change(() => changes.create(file, isFolder)),
    rename: (from, to) => change(() => changes.rename(from, to)),
    delete: (file) => change(() => changes.delete(file)),
    lastChange: () => change(() => changes.last()),
    undo: () => change(() => changes.undo()),
    dispose: () => matcher.stop(),
  };
}
