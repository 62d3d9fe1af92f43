// Turns hunks into splices of a file's own bytes. Only removed and added lines are in a splice.
import { BOM, type ByteString, encode, type Splice } from '../byte-string.ts';
import { checkEncodable, checkNothingLeftOut } from '../content-checks.ts';
import type { Content, Edit } from '../edit-engine.ts';
import type { Hunk } from './parse.ts';
import { newLinesOf, oldLinesOf, type Placed, Placer } from './place.ts';

/** The lines from `start` up to `end` give way to `added`. */
interface Run {
  start: number;
  end: number;
  added: ByteString[];
}

function runsOf(placed: Placed[]): Run[] {
  const runs: Run[] = [];
  for (const { start, lines } of placed) {
    let at = start;
    for (const { mark, text } of lines) {
      if (mark !== ' ' && runs.at(-1)?.end !== at) runs.push({ start: at, end: at, added: [] });
      if (mark === '+') runs.at(-1)?.added.push(text);
      else at++;
      if (mark === '-') (runs.at(-1) as Run).end = at;
    }
  }
  return runs;
}

function inBytes({ anchors, lines, endsFile }: Hunk, { bytes, isUtf8 }: Content): Hunk {
  const [before, after] = [oldLinesOf(lines).join('\n'), newLinesOf(lines).join('\n')];
  checkEncodable(`${before}\n${after}`, isUtf8);
  checkNothingLeftOut(before, after);
  // A model that saw the file through a command may copy its BOM.
  const plain = (text: string): ByteString => encode(bytes.startsWith(BOM) ? text.replace(/^\ufeff/, '') : text);
  return { anchors: anchors.map(plain), lines: lines.map(({ mark, text }) => ({ mark, text: plain(text) })), endsFile };
}

export function planHunks(content: Content, hunks: Hunk[]): Edit {
  const { bytes } = content;
  const lines: ByteString[] = [];
  /** Where each line starts, and last where the file ends. */
  const offsets = [bytes.startsWith(BOM) ? BOM.length : 0];
  for (let at = offsets[0] as number; at < bytes.length; offsets.push(at)) {
    const newline = bytes.indexOf('\n', at);
    lines.push(newline < 0 ? bytes.slice(at) : bytes.slice(at, bytes[newline - 1] === '\r' ? newline - 1 : newline));
    at = newline < 0 ? bytes.length : newline + 1;
  }
  const isOpenEnded = lines.length > 0 && !bytes.endsWith('\n');
  const lastEnded = lines.length - (isOpenEnded ? 2 : 1);
  const endingOf = (line: number): string =>
    bytes[(offsets[Math.min(Math.max(line, 0), lastEnded) + 1] as number) - 2] === '\r' ? '\r\n' : '\n';

  const placed = new Placer(
    content,
    lines,
    hunks.map((hunk) => inBytes(hunk, content)),
  ).place();
  const splices = runsOf(placed).map(({ start, end, added }): Splice => {
    // A new line ends as the one that it replaces, or else as the one above it.
    let text = added.map((line, at) => line + endingOf(Math.min(start + at, end - 1))).join('');
    if (isOpenEnded && end === lines.length) {
      if (added.at(-1)) text = text.replace(/\r?\n$/, '');
      if (start === end) text = endingOf(end) + text;
    }
    return { start: offsets[start] as number, end: offsets[end] as number, text };
  });
  return { splices, isExact: placed.every(({ isExact }) => isExact) };
}
