// Which files a command's arguments lead to.
import fs from 'node:fs';
import path from 'node:path';
import { ExpectedError } from '../../core/errors.ts';
import { WILDCARD } from '../../core/rule.ts';
import { resolvePath } from '../../system/files/workspace-path.ts';
import type { Places } from '../places.ts';
import type { Argument } from './words.ts';

const MAX_PATH_DEPTH = 64;
const MAX_MATCHES = 5000;

export function fromFolder(folder: string, name: string): string {
  return path.isAbsolute(name) ? name : `${folder}/${name}`;
}

/** Also for a dangling link, which a wildcard matches and a write goes through. */
export function entryAt(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Whether the way to `file` leads through /proc or /dev, whose links point elsewhere for each process. */
function passesSystemFolder(file: string): boolean {
  for (let step = file; step !== path.dirname(step); step = path.dirname(step)) {
    if (/^\/(?:proc|dev)$/.test(resolvePath('/', step))) return true;
    const isLink = entryAt(step)?.isSymbolicLink();
    if (isLink && passesSystemFolder(fromFolder(path.dirname(step), fs.readlinkSync(step)))) return true;
  }
  return false;
}

/** The path that `name` reaches, if reading it needs approval. Text that names no file reaches nothing. */
export function outsideReach(folder: string, name: string, places: Places, isSearch = false): string | undefined {
  if (name === '/dev/null') return undefined;
  if (name.split('/').length > MAX_PATH_DEPTH) throw new ExpectedError('The path is too deep to follow.');
  // Git Bash gives these a meaning of its own: /c/Users, /etc.
  if (process.platform === 'win32' && name.startsWith('/')) return name;
  const written = name === '.' ? folder : fromFolder(folder, name);
  const file = resolvePath(folder, written);
  if (file !== written && passesSystemFolder(written)) return path.resolve(written);
  if (!places.isReadable(file)) return fs.existsSync(file) || /^\/(?:proc|dev)\//.test(file) ? file : undefined;
  return isSearch ? places.ownFolderUnder(file) : undefined;
}

function namesIn(folder: string): string[] {
  try {
    return ['.', '..', ...fs.readdirSync(folder)];
  } catch {
    return [];
  }
}

/** Whether `text` fits `pattern`, in which each `WILDCARD` stands for any text. */
export function fits(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split(WILDCARD);
  const last = middle.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of middle) at = at < 0 || !text.includes(piece, at) ? -1 : text.indexOf(piece, at) + piece.length;
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}

/** The paths that `glob` matches, as it spells them. Undefined when they cannot all be told. */
export function matchesOf(glob: string, folder: string): string[] | undefined {
  const segments = glob.split('/');
  let matches = [''];
  for (const [index, segment] of segments.entries()) {
    const isMatch = (name: string): boolean =>
      (segment.startsWith('.') || !name.startsWith('.')) && fits(segment, name);
    const slash = index < segments.length - 1 ? '/' : '';
    matches = matches.flatMap((start) => {
      const names = segment.includes(WILDCARD) ? namesIn(fromFolder(folder, start)).filter(isMatch) : [segment];
      return names.map((name) => start + name + slash);
    });
    // U+FFFD stands for bytes that are not UTF-8: such a file cannot be looked up again by its name.
    if (matches.length > MAX_MATCHES || matches.some((match) => match.includes('\ufffd'))) return undefined;
  }
  return matches.filter((match) => entryAt(fromFolder(folder, match)));
}

/**
 * Every argument that bash may put in place of `arg`, and perhaps more: each wildcard is taken as `*`.
 * Undefined when there are too many, or when a match could pass for a flag.
 */
export function expand(arg: Argument, folder: string): Argument[] | undefined {
  if (!arg.glob) return [arg];
  const matches = matchesOf(arg.glob, folder);
  if (!matches || matches.some((match) => match.startsWith('-'))) return undefined;
  // Bash leaves the word as it is when nothing matches.
  if (matches.length === 0) return [{ text: arg.text }];
  const texts = entryAt(fromFolder(folder, arg.text)) ? new Set([...matches, arg.text]) : matches;
  return [...texts].map((text) => ({ text, glob: arg.glob }));
}
