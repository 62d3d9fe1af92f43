import fs from 'node:fs';
import path from 'node:path';
import { filesFeature } from '../../src/features/files/index.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { toolCaller } from '../support/tool.ts';

/** The file tools in a workspace with `files`. A name that starts with `../` lies outside it. */
export function workspace(files = {}, hides = undefined) {
  const root = path.join(tempFolder(), 'project');
  fs.mkdirSync(root);
  writeFiles(root, files);
  const tools = toolCaller((fact) => filesFeature({ root, fact, hides }));
  const at = (name) => path.join(root, name);
  return {
    ...tools,
    root,
    at,
    text: (name, encoding = 'utf8') => fs.readFileSync(at(name), encoding),
    read: (name, more = {}, context = {}) => tools.call('read', { path: name, ...more }, context),
    write: (name, content) => tools.call('write', { path: name, content }),
    edit: (name, old_text, new_text, more = {}) => tools.call('edit', { path: name, old_text, new_text, ...more }),
  };
}

export const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('');
export const latin1 = (text) => Buffer.from(text, 'latin1');
