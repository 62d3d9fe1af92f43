// Diffs as a model gets them.
import fs from 'node:fs';
import path from 'node:path';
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
