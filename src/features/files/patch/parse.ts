// Reads Codex's patch format. It touches no file.
import { ExpectedError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';

const MAX_PATCH_CHARS = 10e6;
const MAX_FILES = 1000;
const BEGIN = '*** Begin Patch';
const END = '*** End Patch';
const END_OF_FILE = '*** End of File';
const HEADER = /^\*\*\* (Add|Delete|Update) File:(.*)$/s;
const MOVE = /^\*\*\* Move to:(.*)$/s;
/** Models that know unified diffs write line numbers too. They count badly, so the numbers mean nothing. */
const LINE_NUMBERS = /^-\d+(,\d+)? \+\d+(,\d+)?( @@|$)/;
const WORD = String.raw`'[^'\n]*'|"[^"$\x60\\\n]*"|[\w./~@+-]+`;
const HERE_DOCUMENT = new RegExp(
  String.raw`^(?:cd +(?<folder>${WORD}) *&&\s*)?(?:apply_?patch\s*)?<< *(?<quote>['"]?)(?<mark>\w+)\k<quote>[ \r]*\n`,
);

export interface HunkLine {
  mark: ' ' | '-' | '+';
  text: string;
}

export interface Hunk {
  /** The texts after `@@`: lines above the hunk, the outermost first. */
  anchors: string[];
  lines: HunkLine[];
  endsFile: boolean;
}

export type Section =
  | { kind: 'add'; path: string; text: string }
  | { kind: 'delete'; path: string }
  | { kind: 'update'; path: string; moveTo?: string; hunks: Hunk[] };

interface Line {
  number: number;
  text: string;
}

function fault({ number, text }: Line, advice: string): ExpectedError {
  return new ExpectedError(`Line ${number} of the patch, "${oneLine(text, 80)}": ${advice}`);
}

/** The patch in `cd FOLDER && apply_patch <<EOF`. No shell sees it, so nothing in it is expanded. */
function unwrap(input: string): { patch: string; folder?: string } {
  const match = HERE_DOCUMENT.exec(input);
  if (!match) return { patch: input };
  const { folder, mark } = match.groups as { folder?: string; mark: string };
  const body = input.slice(match[0].length);
  const patch = (body.endsWith(mark) ? body.slice(0, -mark.length) : body).trim();
  if (!patch.endsWith(END) && patch.includes(`\n${END}`)) {
    throw new ExpectedError('Send apply_patch alone, and what follows it in another call.');
  }
  return { patch, folder: folder?.replace(/^['"]|['"]$/g, '') };
}

function addedText(body: Line[]): string {
  const lines = body.slice(0, body.findLastIndex(({ text }) => text.trim() && text.trim() !== END_OF_FILE) + 1);
  const stray = lines.find(({ text }) => !text.startsWith('+'));
  if (stray) throw fault(stray, 'every line of an added file starts with "+", empty ones too.');
  return lines.map(({ text }) => `${text.slice(1)}\n`).join('');
}

function hunksOf(body: Line[]): Hunk[] {
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  for (const line of body) {
    const { text } = line;
    const mark = text[0] ?? ' ';
    if (text.startsWith('@@')) {
      if (!open || open.lines.length > 0) {
        open = { anchors: [], lines: [], endsFile: false };
        hunks.push(open);
      }
      const anchor = text.slice(2).replace(/^ /, '');
      if (anchor.trim() && !LINE_NUMBERS.test(anchor)) open.anchors.push(anchor.replace(/ @@ *$/, ''));
    } else if (text.trimEnd() === END_OF_FILE) {
      if (!open?.lines.length) throw fault(line, 'it belongs after the lines of a hunk.');
      open.endsFile = true;
      open = undefined;
    } else if (mark === ' ' || mark === '-' || mark === '+') {
      if (!open && !text.trim()) continue;
      if (!open && hunks.length > 0) throw fault(line, 'start the next hunk with "@@".');
      if (!open) {
        open = { anchors: [], lines: [], endsFile: false };
        hunks.push(open);
      }
      open.lines.push({ mark, text: text.slice(1) });
    } else if (MOVE.test(text)) throw fault(line, 'it belongs right after "*** Update File:".');
    else if (!text.startsWith('\\ No newline')) {
      throw fault(line, 'every line of a hunk starts with " " (kept), "-" (removed) or "+" (added).');
    }
  }
  return hunks.filter(({ lines }) => lines.length > 0);
}

function sectionOf(header: Line, body: Line[], folder: string | undefined): Section {
  function pathIn(line: Line, given = ''): string {
    const path = given.trim();
    if (!path || /[\\/]$/.test(path)) throw fault(line, 'give the path of a file.');
    return folder && !/^([\\/~]|[a-z]:)/i.test(path) ? `${folder}/${path}` : path;
  }
  const [, verb, given] = HEADER.exec(header.text.trim()) ?? [];
  const path = pathIn(header, given);
  if (verb === 'Add') return { kind: 'add', path, text: addedText(body) };
  if (verb === 'Delete') {
    const stray = body.find(({ text }) => text.trim());
    if (stray) throw fault(stray, 'nothing follows "*** Delete File:". To remove some lines, use "*** Update File:".');
    return { kind: 'delete', path };
  }
  const move = body[0] && MOVE.exec(body[0].text);
  const hunks = hunksOf(move ? body.slice(1) : body);
  if (!move && !hunks.some(({ lines }) => lines.some(({ mark }) => mark !== ' '))) {
    throw fault(header, 'it changes nothing. Mark removed lines with "-" and added ones with "+".');
  }
  return { kind: 'update', path, moveTo: move ? pathIn(body[0] as Line, move[1]) : undefined, hunks };
}

export function parsePatch(input: string): Section[] {
  if (input.length > MAX_PATCH_CHARS) throw new ExpectedError('A patch can have at most 10 million characters.');
  const { patch, folder } = unwrap(input.trim());
  const lines = patch.split(/\r?\n/).map((text, at) => ({ number: at + 1, text }));
  if (lines[0]?.text.trim() !== BEGIN) {
    const example = `${BEGIN}\n*** Update File: src/app.py\n@@ def main():\n kept line\n-old line\n+new line\n${END}`;
    throw new ExpectedError(`A patch starts with "${BEGIN}", and has this form:\n${example}`);
  }
  if (lines.at(-1)?.text.trim() !== END) {
    throw new ExpectedError(`The last line of a patch is "${END}". If this one was cut off, send it in smaller parts.`);
  }
  const parts: { header: Line; body: Line[] }[] = [];
  for (const line of lines.slice(1, -1)) {
    const last = parts.at(-1);
    // In an update, an indented marker is a kept line.
    const marker = last?.header.text.includes('*** Update File:') ? line.text.trimEnd() : line.text.trim();
    if (marker === BEGIN || marker === END) continue;
    if (HEADER.test(marker)) parts.push({ header: line, body: [] });
    else if (last) last.body.push(line);
    else if (marker)
      throw fault(line, 'expected "*** Add File: PATH", "*** Update File: PATH" or "*** Delete File: PATH".');
  }
  if (parts.length === 0) throw new ExpectedError('The patch names no file.');
  if (parts.length > MAX_FILES) throw new ExpectedError(`A patch can change at most ${MAX_FILES} files.`);
  return parts.map(({ header, body }) => sectionOf(header, body, folder));
}
