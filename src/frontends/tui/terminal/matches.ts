import { hasColour, theme } from './theme.ts';

const STYLE_CODE = /(\x1b\[[\d;:]*m)/;
const RESET = '\x1b[0m';

export const unstyled = (row: string): string => row.replace(new RegExp(STYLE_CODE, 'g'), '');

/** A styled row, with what the global `pattern` finds in its text marked. Reverse video is no colour. */
export function markMatches(row: string, pattern: RegExp): string {
  const found = [...unstyled(row).matchAll(pattern)];
  if (found.length === 0) return row;
  const mark = hasColour ? theme.match : (text: string): string => `\x1b[7m${text}`;
  let [marked, codes, offset] = ['', '', 0];
  for (const [at, part] of row.split(STYLE_CODE).entries()) {
    if (at % 2 === 1) {
      codes += part;
      marked += part;
      continue;
    }
    let done = 0;
    for (const { index, 0: text } of found) {
      const [start, end] = [Math.max(0, index - offset), Math.min(part.length, index + text.length - offset)];
      if (start >= end) continue;
      marked += `${part.slice(done, start)}${RESET}${mark(part.slice(start, end))}${RESET}${codes}`;
      done = end;
    }
    marked += part.slice(done);
    offset += part.length;
  }
  return marked;
}
