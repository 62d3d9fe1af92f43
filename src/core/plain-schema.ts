// Any JSON Schema, cut down to what every provider accepts and every grammar compiler survives: no references,
// conditions, patterns or lengths. It allows more than the original, so a tool's author still has to validate.
import { ExpectedError } from './errors.ts';
import { isJsonObject, type Json, type JsonObject, objectAt } from './json.ts';
import { oneLine } from './text.ts';

/** Deeper values are left free. */
const DEPTHS = [12, 6, 3, 1];
const MAX_NODES = 1000;
const MAX_ENUM_VALUES = 500;
const MAX_DESCRIPTION_CHARS = 1000;
const TYPES = ['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'];

class TooLarge extends Error {}

const listAt = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function targetOf(root: JsonObject, reference: string): Json | undefined {
  // One to another document is never fetched.
  if (!/^#(\/|$)/.test(reference)) return {};
  const keys = reference.split('/').slice(1);
  const target = keys.reduce<Json | undefined>((node, key) => {
    const name = new URLSearchParams(`k=${key.replaceAll('+', '%2B')}`).get('k') ?? '';
    return (node as JsonObject | undefined)?.[name.replaceAll('~1', '/').replaceAll('~0', '~')];
  }, root);
  if (target === undefined)
    throw new ExpectedError(`its schema refers to ${oneLine(reference, 60)}, which is not there`);
  return target;
}

/** What holds when all of `parts` do. */
function merged(parts: JsonObject[]): JsonObject {
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  const required = [...new Set(parts.flatMap((part) => listAt(part.required)))];
  return Object.assign({}, ...parts, Object.keys(properties).length > 0 && { properties }, required[0] && { required });
}

function simplify(root: JsonObject, maxDepth: number): JsonObject {
  let nodes = 0;
  function visit(given: Json | undefined, depth: number, references: string[]): JsonObject {
    if (++nodes > MAX_NODES) throw new TooLarge();
    if (!isJsonObject(given) || depth > maxDepth) return {};
    const inner = (schema: Json | undefined): JsonObject => visit(schema, depth + 1, references);
    const beside = (schema: Json): JsonObject => visit(schema, depth, references);
    const { $ref, description, format, minimum, maximum, items, additionalProperties: others } = given;
    const own: JsonObject = {};
    const types = [given.type].flat().filter((type) => TYPES.includes(type as string)) as string[];
    if (types.length > 0) own.type = types.length > 1 ? types : types[0];
    if (typeof description === 'string') own.description = oneLine(description, MAX_DESCRIPTION_CHARS);
    const values = given.const === undefined ? listAt(given.enum) : [given.const];
    if (values.length > 0 && values.length <= MAX_ENUM_VALUES) own.enum = values;
    if (given.default !== undefined && given.default !== null) own.default = given.default;
    if (typeof format === 'string') own.description = `${own.description ?? ''} (${format})`.trim();
    for (const [key, bound] of Object.entries({ minimum, maximum })) {
      if (typeof bound === 'number' && Math.abs(bound) < 2 ** 31 - 1) own[key] = bound;
    }
    if (types.includes('array')) own.items = inner(items);
    const fields = Object.entries(objectAt(given.properties));
    if (fields.length > 0) own.properties = Object.fromEntries(fields.map(([key, field]) => [key, inner(field)]));
    const required = listAt(given.required).filter((key) => fields.some(([name]) => name === key));
    if (required.length > 0) own.required = required;
    if (others || given.patternProperties) own.additionalProperties = isJsonObject(others) ? inner(others) : true;
    const options = listAt(given.anyOf ?? given.oneOf).map(beside);
    if (options.length > 1 && options.every((option) => Object.keys(option).length > 0)) own.anyOf = options;

    const parts = [...listAt(given.allOf).map(beside), ...(options.length === 1 ? options : [])];
    if (typeof $ref === 'string' && !references.includes($ref)) {
      parts.push(visit(targetOf(root, $ref), depth, [...references, $ref]));
    }
    return parts.length > 0 ? merged([...parts, own]) : own;
  }
  return visit(root, 0, ['#']);
}

/** A tool's parameters as one object, which some providers demand. An `ExpectedError` says why there is none. */
export function plainParameters(schema: unknown = {}): JsonObject {
  if (!isJsonObject(schema) || ![schema.type ?? 'object'].flat().includes('object')) {
    throw new ExpectedError('its schema is not that of an object');
  }
  if (!isJsonObject(schema.properties ?? {})) throw new ExpectedError('the properties of its schema are no object');
  for (const depth of DEPTHS) {
    try {
      const { anyOf, description: _, ...own } = simplify(schema, depth);
      const options = listAt(anyOf).map(objectAt);
      const properties = { ...objectAt(own.properties) };
      for (const key of new Set(options.flatMap((option) => Object.keys(objectAt(option.properties))))) {
        const forms = options.flatMap((option) => JSON.stringify(objectAt(option.properties)[key]) ?? []);
        const distinct = [...new Set(forms)].map((form) => JSON.parse(form) as Json);
        properties[key] ??= distinct.length > 1 ? { anyOf: distinct } : distinct[0];
      }
      const isFree =
        !schema.properties && Object.keys(properties).length === 0 && schema.additionalProperties !== false;
      return { ...own, type: 'object', properties, ...(isFree && { additionalProperties: true }) };
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
    }
  }
  throw new ExpectedError(`its schema has over ${MAX_NODES} parts`);
}
