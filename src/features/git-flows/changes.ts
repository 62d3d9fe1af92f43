// Diffs as a model gets them.

import fs from 'node:fs';
import path from 'node:path';
import { plural } from '../../core/text.ts';
import { estimateTokens } from '../../core/tokens.ts';
import { native } from '../../system/files/byte-names.ts';
import { asText, hunksOf, PATCH_FLAGS, type RawHunk, type Section, sectionsOf } from '../../system/git/patch.ts';
import type { FlowHost } from './host.ts';

export interface FileChange {
  path: string;
  /** One line: its name, and what happened to it. */
  heading: string;
  /** None for a file whose lines tell nothing. */
  hunks: RawHunk[];
}

export interface Changes {
  files: FileChange[];
  /** Models see neither their content nor their names. */
  secrets: string[];
}

const MAX_PATCH_BYTES = 100e6;
const MAX_NEW_FILE_BYTES = 1e6;
const MAX_LINE_CHARS = 400;
const GENERATED =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$|\.(lock|min\.js|min\.css|[cm]?js\.map)$/;
/** The list of files may take this share of the room. */
const LIST_SHARE = 1 / 3;
/** With less than this each, some files get none, so that the others can be understood. */
const MIN_FILE_TOKENS = 120;
/** No line takes fewer tokens for its length, so a longer text need not be measured. */
const MAX_CHARS_PER_TOKEN = 20;

const cutLine = (line: string): string =>
  line.length > MAX_LINE_CHARS ? `${line.slice(0, MAX_LINE_CHARS).toWellFormed()}…` : line;

function described(file: string, facts: (string | false | undefined)[], hunks: RawHunk[]): FileChange {
  const counts = { '+': 0, '-': 0 };
  for (const { lines } of hunks) for (const [sign] of lines) if (sign === '+' || sign === '-') counts[sign]++;
  const isGenerated = GENERATED.test(file);
  const all = [...facts, isGenerated && 'generated', hunks.length > 0 && `+${counts['+']} -${counts['-']}`];
  const name = /\p{Cc}/u.test(file) ? JSON.stringify(file) : file;
  return {
    path: file,
    heading: `${name} (${all.filter(Boolean).join(', ') || 'changed'})`,
    hunks: isGenerated ? [] : hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(cutLine) })),
  };
}

function ofSection({ path: file, from, header, body }: Section): FileChange {
  const facts = [
    /^(new|deleted) file mode/m.exec(header)?.[1],
    from && `renamed from ${from}`,
    /^new mode \d+/m.exec(header)?.[0],
    /^Binary files /m.test(header) && 'binary',
  ];
  return described(file, facts, hunksOf(asText(body)));
}

/** A link is never followed, since it may lead to a secret. */
async function ofUntracked(top: string, file: string): Promise<FileChange> {
  const onDisk = native(path.join(top, file));
  const stats = await fs.promises.lstat(onDisk).catch(() => undefined);
  if (!stats?.isFile()) return described(file, ['new', 'no plain file'], []);
  if (stats.size > MAX_NEW_FILE_BYTES) return described(file, ['new', 'over 1 MB'], []);
  const bytes = await fs.promises.readFile(onDisk);
  if (bytes.length === 0 || bytes.includes(0))
    return described(file, ['new', bytes.length > 0 ? 'binary' : 'empty'], []);
  const lines = bytes.toString().replace(/\n$/, '').split('\n');
  return described(file, ['new'], [{ oldStart: 1, newStart: 1, lines: lines.map((line) => `+${line}`) }]);
}

/** What `git diff ...range` shows, and the `untracked` files as new ones. */
export async function readChanges(host: FlowHost, range: string[], untracked: string[] = []): Promise<Changes> {
  const { git, signal } = host;
  const [{ bytes }, isSecret] = await Promise.all([
    git.read(['diff', ...PATCH_FLAGS, ...range, '--'], { signal, maxBytes: MAX_PATCH_BYTES }),
    host.secrecy(),
  ]);
  const changes: Changes = { files: [], secrets: [] };
  for (const section of sectionsOf(bytes)) {
    if (isSecret(section.path) || (section.from && isSecret(section.from))) changes.secrets.push(section.path);
    else changes.files.push(ofSection(section));
  }
  for (const file of untracked) {
    signal.throwIfAborted();
    if (isSecret(file)) changes.secrets.push(file);
    else changes.files.push(await ofUntracked(git.folder, file));
  }
  return changes;
}

/** The first of `lines` that fit in `room`, and the tokens that they take. */
export function takeLines(lines: Iterable<string>, room: number): { taken: string[]; tokens: number } {
  const taken: string[] = [];
  let tokens = 0;
  for (const line of lines) {
    const size = line.length > room * MAX_CHARS_PER_TOKEN ? room + 1 : estimateTokens(`${line}\n`);
    if (tokens + size > room) break;
    taken.push(line);
    tokens += size;
  }
  return { taken, tokens };
}

/** Every file is listed, and each gets an even share of the rest. What a small one leaves goes to the larger ones. */
export function fitChanges(files: FileChange[], room: number): string {
  const list = takeLines(
    files.map(({ heading }) => heading),
    room * LIST_SHARE,
  );
  const unlisted = files.length - list.taken.length;
  let left = room - list.tokens;
  const shown = files
    .filter(({ hunks }) => hunks.length > 0)
    .slice(0, Math.max(1, Math.floor(left / MIN_FILE_TOKENS)))
    .map(({ heading, hunks }) => ({
      lines: [`=== ${heading}`, ...hunks.flatMap(({ lines }) => ['@@', ...lines])],
      text: '',
    }));
  for (const [done, file] of shown.toSorted((a, b) => a.lines.length - b.lines.length).entries()) {
    const { taken, tokens } = takeLines(file.lines, left / (shown.length - done));
    if (taken.length < 2) continue;
    const rest = file.lines.length - taken.length;
    const mark = rest > 0 ? `\n[${plural(rest, 'more line')}]` : '';
    file.text = taken.join('\n') + mark;
    left -= tokens + estimateTokens(mark);
  }
  const listed = ['Changed files:', ...list.taken, ...(unlisted > 0 ? [`and ${unlisted} more`] : [])].join('\n');
  return [listed, ...shown.map(({ text }) => text)].filter(Boolean).join('\n\n');
}

export function someOf(names: string[], count = 4): string {
  return names.slice(0, count).join(', ') + (names.length > count ? ` and ${names.length - count} more` : '');
}
