import { type ParseError, parse } from 'jsonc-parser';
import { attempt, UsageError } from '../core/errors.ts';
import { isJsonObject, type Json, type JsonObject, objectAt } from '../core/json.ts';
import { refuseUtf16 } from './read-file.ts';

/** Comments and trailing commas are fine. A fault is a UsageError that gives `name` and the line. */
export function parseJsonFile(text: string, name: string): JsonObject {
  refuseUtf16(text, name);
  const errors: ParseError[] = [];
  // Deep nesting overflows the stack.
  const value: unknown = attempt(
    () => parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {},
  );
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    throw new UsageError(`${name}:${line}: This is not valid JSON. Check the commas, quotes and brackets.`);
  }
  if (!isJsonObject(value)) throw new UsageError(`${name} must hold one JSON object, in braces.`);
  return value;
}

/** The object with its own keys in lower case, so that one typed in another case is not overlooked. */
export function lowerKeys(value: Json | undefined): JsonObject {
  return Object.fromEntries(Object.entries(objectAt(value)).map(([key, item]) => [key.toLowerCase(), item]));
}
