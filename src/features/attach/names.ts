// What a message's text may name. Only the disk can tell a path from a decorator or a package.
import { fileURLToPath } from 'node:url';
import { attempt } from '../../core/errors.ts';
import { withoutCode } from '../../core/fences.ts';

export interface Reading {
  path: string;
  lines?: [first: number, last: number];
}

const MENTION = /(?<=^|[\s([{])@(?:"([^"\n]{1,1024})"(:\d+(?:-\d*)?)?|((?:\\ |\S){1,1024}))/g;
const RANGE = /(?::|#L)(\d+)(?:(-)L?(\d*)|:\d+)?$/;
/** What may follow a path in a sentence. */
const ENDING = /(?:['’]s|[.,;:!?)\]}'"`。，、？！])$/;
const MAX_ENDINGS = 4;
/** Chinese and Japanese put no space after a path. */
const RUN_ON = /(?<=\.\w+(?::[\d-]+)?)[\u3000-\u9fff\uff00-\uffef].*/;

/**
 * A path as a terminal writes a dropped file: in quotes, or with backslashes, or as a URL. Only ASCII white space ends
 * one, since macOS puts a narrow space in the name of a screenshot. It stands apart and, in quotes, is absolute:
 * `from './a.png'`, `src="/a.png"` and `url(/a.png)` are code.
 */
const ROOT = String.raw`(?:~?/|file://|[a-z]:[/\\]|\\\\)`;
const START = String.raw`(?:${ROOT}|\.\.?[/\\])`;
const EXTENSION = String.raw`\.(?:png|jpe?g|gif|webp)`;
const DROPPED = new RegExp(
  [
    String.raw`(?<![=(])'(${ROOT}(?:'\\''|[^'\n]){0,1024}${EXTENSION})'`,
    String.raw`(?<![=(])"(${ROOT}[^"\n]{0,1024}${EXTENSION})"`,
    String.raw`(?<=^|[\s:]|(?<!\S)\()(${START}(?:\\.|[^ \t\n\\]){0,1024}?${EXTENSION})(?![\w-]|\.\w)`,
    String.raw`^(${START}[^\n]{0,1024}${EXTENSION})[ \t]*$`,
  ].join('|'),
  'gim',
);

function withRange(text: string): Reading[] {
  const match = RANGE.exec(text);
  if (!match) return [];
  const [, from, dash, to] = match;
  const ends = [Number(from), Number(to || (dash ? Number.POSITIVE_INFINITY : from))].map((line) => Math.max(1, line));
  return [{ path: text.slice(0, match.index), lines: [Math.min(...ends), Math.max(...ends)] }];
}

function mentionReadings([, quoted, range, bare = '']: RegExpMatchArray): Reading[] {
  if (quoted) return range ? withRange(quoted + range) : [{ path: quoted }, ...withRange(quoted)];
  const texts = [bare.replaceAll('\\ ', ' ')];
  for (let text = texts[0] as string; ENDING.test(text) && texts.length <= MAX_ENDINGS; texts.push(text))
    text = text.replace(ENDING, '');
  texts.push(bare.replace(RUN_ON, ''));
  return [...new Set(texts)].flatMap((path) => [{ path }, ...withRange(path)]).filter(({ path }) => path);
}

function dropReadings([, single, double, bare, line]: RegExpMatchArray): Reading[] {
  const text = single?.replaceAll("'\\''", "'") ?? double ?? bare ?? line ?? '';
  const paths = /^file:/i.test(text) ? [attempt(() => fileURLToPath(text))] : [text, text.replace(/\\(.)/g, '$1')];
  return paths.flatMap((path) => (path ? { path } : []));
}

/** For each name, in order, the ways to read it, the likeliest first. Quoted code names nothing. */
export function namesIn(message: string): Reading[][] {
  const text = withoutCode(message);
  const mentions = [...text.matchAll(MENTION)].map((match) => ({ at: match.index, readings: mentionReadings(match) }));
  const drops = [...text.matchAll(DROPPED)].map((match) => ({ at: match.index, readings: dropReadings(match) }));
  return [...mentions, ...drops].sort((a, b) => a.at - b.at).map(({ readings }) => readings);
}
