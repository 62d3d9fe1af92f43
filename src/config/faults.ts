import { messageOf, UsageError } from '../core/errors.ts';
import { inert, oneLine } from '../core/text.ts';
import { MAX_DEPTH, parseToml } from './check.ts';
import { dottedKey } from './layers.ts';
import { lineOf, placesOf } from './places.ts';
import { configSchema } from './schema.ts';
import { adviceOnKey } from './schema-keys.ts';

const MAX_FAULTS_SHOWN = 5;

/** It never quotes a value, which could be a key. */
export interface Fault {
  keys: string[];
  text: string;
}

function unknownKey(above: string[], key: string): Fault {
  const keys = [...above, key];
  return { keys, text: `unknown key ${oneLine(dottedKey(keys), 100)}.${adviceOnKey(above, key)}` };
}

/** The first few ways in which `data` breaks the schema. */
export function faultsIn(data: unknown): Fault[] {
  const issues = configSchema.safeParse(data).error?.issues.slice(0, MAX_FAULTS_SHOWN) ?? [];
  return issues.flatMap((issue): Fault[] => {
    const keys = issue.path.filter((key) => typeof key === 'string');
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.slice(0, MAX_FAULTS_SHOWN).map((key) => unknownKey(keys, key));
    }
    const expected = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
    const index = issue.path.find((key) => typeof key === 'number');
    const item = index === undefined ? '' : issue.code === 'custom' ? `item ${index + 1} of ` : 'each item of ';
    return [{ keys, text: `${item}${dottedKey(keys)} must be ${expected}.` }];
  });
}

function adviceOnLine(line: string): string {
  if (/[“”‘’]/.test(line)) return ' Use straight quotes.';
  if (/\u00a0/.test(line)) return ' The line holds a no-break space.';
  if (/\r./.test(line)) return ' End the lines with LF or CRLF.';
  if (/=\s*".*\\/.test(line)) return " Put a path with backslashes in 'single quotes'.";
  return /=\s*[^\s\d"'[{]/.test(line) ? ' Text needs "quotes".' : '';
}

function syntaxFault(text: string, name: string, error: unknown): string {
  if (error instanceof RangeError) return `${name}: its values nest deeper than ${MAX_DEPTH} levels.`;
  const { line = 0 } = error as { line?: number };
  const source = text.split('\n')[line] ?? '';
  const key = /^\s*([\w.-]{1,60})\s*[=:]/.exec(source)?.[1];
  const reason = messageOf(error)
    .replace(/ at row .*/s, '')
    .replace(/^Unknown character "(\d{1,5})"/, (_, code) => `Unexpected "${String.fromCodePoint(Number(code))}"`);
  const advice = /redefine/.test(reason) ? ' It is set twice.' : adviceOnLine(source);
  return `${name}:${line + 1}: ${key ? `${key} is ` : ''}not valid TOML (${reason}).${advice}`;
}

/** Why the file `name`, which holds `text`, cannot be used. */
export function explainFaults(text: string, name: string): UsageError {
  let data: unknown;
  try {
    data = parseToml(text);
  } catch (error) {
    return new UsageError(inert(syntaxFault(text, name, error)));
  }
  const places = placesOf(text);
  const lines = faultsIn(data).map((fault) => `${name}:${lineOf(places, fault.keys)}: ${fault.text}`);
  return new UsageError(inert(lines.join('\n')));
}
