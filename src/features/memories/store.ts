// Memories are the items of a Markdown list, in one file for the user and one for each project.
import fs from 'node:fs';
import { ExpectedError } from '../../core/errors.ts';
import { updatePrivateFile } from '../../system/files/lock.ts';
import { readTextIfExists } from '../../system/files/private-file.ts';
import { tildePath } from '../../system/paths.ts';
import { withoutKeys } from './keys.ts';

export const SCOPES = ['project', 'user'] as const;
export type Scope = (typeof SCOPES)[number];
export type MemoryFiles = Record<Scope, string>;

export const SCOPE_NAMES: Record<Scope, string> = { project: 'this project', user: 'all projects' };
const MAX_MEMORY_CHARS = 1000;
const MAX_BYTES = 1e6;

/** A list item with its indented lines, a heading, or a paragraph. */
const BLOCK =
  /^(?:#.*|(?:[-*+]|\d+[.)])[ \t\xa0].*(?:\n+[ \t]+\S.*)*|[ \t]*\S.*(?:\n(?![-*+#]|\d+[.)] )[ \t]*\S.*)*)\n?/gm;

const memoryOf = (block: string): string =>
  block.startsWith('#')
    ? ''
    : withoutKeys(
        block
          .replace(/^(?:[-*+]|\d+[.)])[ \t\xa0]/, '')
          .replace(/\s+/g, ' ')
          .trim(),
      );

function checked(file: string, text = ''): string {
  if (/[\0\ufffd]/.test(text)) throw new ExpectedError(`${tildePath(file)} is not UTF-8 text. Save it as UTF-8.`);
  return text.replace(/\r\n?/g, '\n');
}

export function readText(file: string): string {
  if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES)
    throw new ExpectedError(`${tildePath(file)} is over 1 MB, the limit for memories. Shorten it.`);
  return checked(file, readTextIfExists(file));
}

export const memoriesIn = (text: string): string[] => (text.match(BLOCK) ?? []).map(memoryOf).filter(Boolean);

/** Oldest first. */
export const readMemories = (file: string): string[] => memoriesIn(readText(file));

/** A memory as it is kept: on one line. Throws for what cannot be one. */
export function tidied(text: string): string {
  const line = text
    .replace(/^\s*[-*+] /, '')
    .replace(/\s+/g, ' ')
    .trim();
  if (!line) throw new ExpectedError('A memory cannot be empty.');
  if (line.length > MAX_MEMORY_CHARS)
    throw new ExpectedError(`A memory can have ${MAX_MEMORY_CHARS} characters. Shorten it.`);
  if (withoutKeys(line) !== line)
    throw new ExpectedError('A memory cannot hold a key or a password. Say where it is kept instead.');
  return line;
}

/** Adds `next`, in the place of `old` if that is there. Without `next`, `old` is deleted. All other lines stay. */
export function changeMemory(file: string, { old, next }: { old?: string; next?: string }): Promise<void> {
  return updatePrivateFile(file, (stored) => {
    const text = checked(file, stored);
    let item = next && (next === old || !memoriesIn(text).includes(next)) ? `- ${next}\n` : '';
    const changed = text.replace(BLOCK, (block) => {
      if (memoryOf(block) !== old) return block;
      const replacement = item;
      item = '';
      return replacement;
    });
    return changed.replace(/(?<=[^\n])$/, '\n') + item;
  });
}

/** Stores the user's edit of `before`, with the memories that another session has added meanwhile. */
export function saveEdit(file: string, before: string, edited: string): Promise<void> {
  return updatePrivateFile(file, (stored) => {
    const known = new Set([...memoriesIn(before), ...memoriesIn(edited)]);
    const added = memoriesIn(checked(file, stored)).filter((memory) => !known.has(memory));
    return `${[withoutKeys(edited).trimEnd(), ...added.map((memory) => `- ${memory}`)].join('\n')}\n`;
  });
}
