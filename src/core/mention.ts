// How a message names a file: @src/a.ts, @src/, @src/a.ts:10-20, @"name with spaces":10.

/** No path is longer. */
const REACH = 1024;
const TYPED = /(?<=^|[\s([{])@(?:"([^"\n]*)(?:"(:\d*-?\d*))?|((?!")\S*?)(:\d*-?\d*)?)$/;

export interface TypedMention {
  /** The index of its `@`. */
  start: number;
  path: string;
  /** As far as it is typed: nothing, `:`, `:10` or `:10-20`. */
  range: string;
}

/** The mention that is being typed, if one ends at `caret`. */
export function mentionBefore(text: string, caret: number): TypedMention | undefined {
  const from = Math.max(0, caret - REACH);
  const match = TYPED.exec(text.slice(from, caret));
  if (!match) return undefined;
  return { start: from + match.index, path: match[1] ?? match[3] ?? '', range: match[2] ?? match[4] ?? '' };
}

/** Quotes go round a path that would not be read back whole without them. */
export function mentionOf(path: string, range = ''): string {
  return /\s|:[\d-]*$|[.,;!?)\]}']$/.test(path) ? `@"${path}"${range}` : `@${path}${range}`;
}

/** The first and last line of a typed range. */
export function linesOf(range: string): [first: number, last: number] | undefined {
  const [first, last] = range.match(/\d+/g)?.map(Number) ?? [];
  return first ? [first, Math.max(first, last ?? first)] : undefined;
}
