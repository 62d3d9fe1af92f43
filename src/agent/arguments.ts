// From the arguments that a model wrote to a tool's input.
import type * as z from 'zod/mini';
import { ExpectedError } from '../core/errors.ts';
import { isJsonObject, type Json, type JsonObject, objectAt, parseJson } from '../core/json.ts';
import type { ToolDefinition } from '../core/model.ts';
import { foldName, type Tool } from '../core/tool.ts';

/** Remarks that models add for other agents' screens. */
const REMARKS = ['description', 'explanation', 'justification', 'instruction', 'reason', 'why'];

const optionsOf = (schema: JsonObject): JsonObject[] =>
  Array.isArray(schema.anyOf) ? schema.anyOf.map(objectAt) : [schema];
const requiredOf = ({ required }: JsonObject): string[] => (Array.isArray(required) ? required.map(String) : []);
const takesNull = (schema: JsonObject): boolean =>
  optionsOf(schema).some(({ type = 'null' }) => [type].flat().includes('null'));

/** An optional value's schema, without its null. */
function soleForm(schema: JsonObject): JsonObject {
  const forms = optionsOf(schema).flatMap((option) => [option.type].flat().map((type) => ({ ...option, type })));
  const others = forms.filter(({ type }) => type !== 'null');
  return others.length === 1 ? (others[0] as JsonObject) : {};
}

/**
 * `value` as the type that `given` asks for, where the model plainly meant that. With `isForeign`, somebody else
 * validates it, so a null that the schema allows and a field that it does not name are kept.
 */
function coerce(value: Json, given: JsonObject, aliases: Record<string, string[]>, isForeign: boolean): Json {
  const schema = soleForm(given);
  if (schema.type === 'string') return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  if (typeof value === 'string' && schema.type) {
    const parsed = parseJson(schema.type === 'boolean' ? value.toLowerCase() : value);
    return parsed === undefined || typeof parsed === 'string' ? value : coerce(parsed, schema, aliases, isForeign);
  }
  if (Array.isArray(value)) return value.map((item) => coerce(item, objectAt(schema.items), aliases, isForeign));
  if (!isJsonObject(value) || !schema.properties) return value;
  const properties = objectAt(schema.properties);
  const result = new Map(isForeign ? Object.entries(value) : []);
  const strays = Object.keys(value).filter((key) => !Object.hasOwn(properties, key) && value[key] !== null);
  for (const [key, property] of Object.entries(properties)) {
    const spellings = [key, ...(aliases[key] ?? [])].map(foldName);
    const isGiven = Object.hasOwn(value, key) && (value[key] !== null || (isForeign && takesNull(objectAt(property))));
    const [typed] = isGiven ? [key] : spellings.flatMap((name) => strays.filter((stray) => foldName(stray) === name));
    result.delete(typed ?? key);
    if (typed !== undefined) result.set(key, coerce(value[typed] as Json, objectAt(property), aliases, isForeign));
  }
  return Object.fromEntries(result);
}

function signatureOf({ name, parameters }: ToolDefinition): string {
  const required = requiredOf(parameters);
  const names = Object.keys(objectAt(parameters.properties)).map((key) => (required.includes(key) ? key : `${key}?`));
  return `${name} {${names.join(', ')}}`;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const name = issue.path.join('.') || 'the arguments';
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? `${name} is missing` : `${name} must be of type ${issue.expected}`;
    case 'invalid_value':
      return `${name} must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      return issue.origin === 'number' ? `${name} must be at least ${issue.minimum}` : `${name} is too short`;
    case 'too_big':
      return issue.origin === 'number' ? `${name} must be at most ${issue.maximum}` : `${name} is too long`;
    default:
      return `${name}: ${issue.message}`;
  }
}

export function validate({ schema }: Tool, args: JsonObject): { input: unknown; issues: string[] } {
  if ('json' in schema) {
    const fields = Object.keys(objectAt(schema.json.properties));
    const named = Object.entries(args).filter(([key]) => schema.json.additionalProperties || fields.includes(key));
    const missing = requiredOf(schema.json).filter((key) => args[key] === undefined);
    return { input: Object.fromEntries(named), issues: missing.map((key) => `${key} is missing`) };
  }
  const { data, error } = schema.safeParse(args, { reportInput: true });
  return { input: data, issues: error?.issues.map(describeIssue) ?? [] };
}

/**
 * Throws an error that teaches the model the right call. A read goes ahead without its `ignored` arguments; a change
 * does not, since dropping `append` or `workdir` could destroy work.
 */
export function inputOf(
  tool: Tool,
  definition: ToolDefinition,
  args: JsonObject,
): { input: unknown; ignored: string[] } {
  const { parameters } = definition;
  const aliases = tool.argumentAliases ?? {};
  const names = [...Object.keys(objectAt(parameters.properties)), ...Object.values(aliases).flat(), ...REMARKS];
  const known = names.map(foldName);
  const ignored = parameters.additionalProperties
    ? []
    : Object.keys(args).filter((key) => args[key] && !known.includes(foldName(key)));
  const { input, issues } = validate(tool, objectAt(coerce(args, parameters, aliases, 'json' in tool.schema)));
  if (issues.length === 0 && (tool.readOnly || ignored.length === 0)) return { input, ignored };
  const all = [...issues, ...ignored.map((key) => `there is no ${key}`)];
  throw new ExpectedError(`Invalid arguments: ${all.slice(0, 5).join('; ')}. Call it as ${signatureOf(definition)}.`);
}
