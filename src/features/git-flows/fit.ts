// Cuts diffs down to the room that a request has for them.
import { plural } from '../../core/text.ts';
import { estimateTokens } from '../../core/tokens.ts';
import type { FileChange } from './changes.ts';

/** The list of files may take this share of the room. */
const LIST_SHARE = 1 / 3;
/** With less than this each, some files get none, so that the others can be understood. */
const MIN_FILE_TOKENS = 120;
/** No line takes fewer tokens for its length, so a longer text need not be measured. */
const MAX_CHARS_PER_TOKEN = 20;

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
