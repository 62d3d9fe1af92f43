// Front matter as people write it. Much of it is not YAML: `description: Use when: …`, `argument-hint: [a] [b]`.
// So each field is read by itself, and only a list or a value with escapes goes to the YAML parser.
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { attempt, ExpectedError } from '../../core/errors.ts';

export interface Document {
  /** A field's text on one line, or '' without it. In a name, letter case is ignored and `_` counts as `-`. */
  field(name: string): string;
  body: string;
  /** The file's line at which `body` starts, from 1. */
  bodyLine: number;
}

const OPENING = /^\s*---+[ \t]*\n/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
const KEY = /^["']?([A-Za-z][\w-]*)["']?[ \t]*:/gm;
const BLOCK_HEADER = /^[|>][\d+-]*[ \t]*\n/;

function textOf(written: string): string {
  const value = written.replace(/^#.*$/gm, '').trim();
  // A block has no escapes, and all is put on one line.
  if (BLOCK_HEADER.test(value)) return value.replace(BLOCK_HEADER, '');
  if (/^"[^"\\]*"$|^'[^']*'$/.test(value)) return value.slice(1, -1);
  if (!/^["']|^- /.test(value)) return value;
  const parsed = attempt(() => load(`value:${written}`, { schema: FAILSAFE_SCHEMA }) as { value: unknown })?.value;
  const parts = [parsed].flat();
  return parts.every((part) => typeof part === 'string') ? parts.join(' ') : value.replace(/^(["'])(.*)\1$/s, '$2');
}

/** `text` has no BOM and no carriage returns. Throws an `ExpectedError` when its front matter never ends. */
export function parseDocument(text: string): Document {
  const opening = OPENING.exec(text)?.[0] ?? '';
  const closing = opening ? CLOSING.exec(text.slice(opening.length)) : undefined;
  if (closing === null) throw new ExpectedError('its front matter has no closing --- line');
  const lines = closing ? text.slice(opening.length, opening.length + closing.index) : '';
  const indent = /^[ \t]*(?=[^\s#])/m.exec(lines)?.[0];
  const head = indent ? `\n${lines}`.replaceAll(`\n${indent}`, '\n') : lines;
  const keys = [...head.matchAll(KEY)];
  const fields = new Map(
    keys.map(({ 0: whole, 1: key = '', index }, at) => [
      key.toLowerCase().replaceAll('_', '-'),
      head.slice(index + whole.length, keys[at + 1]?.index),
    ]),
  );
  // Text between two rules is no front matter.
  const isFrontMatter = closing && (keys.length > 0 || !lines.trim());
  const rest = isFrontMatter ? text.slice(opening.length + closing.index + closing[0].length) : text;
  const start = text.length - rest.trimStart().length;
  return {
    field: (name) =>
      textOf(fields.get(name) ?? '')
        .replace(/\s+/g, ' ')
        .trim(),
    body: rest.trim(),
    bodyLine: text.slice(0, start).split('\n').length,
  };
}
