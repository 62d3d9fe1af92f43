import * as z from 'zod/mini';
import { ExpectedError } from '../core/errors.ts';
import { isJsonObject, type Json, type JsonObject, objectAt, parseJson } from '../core/json.ts';
import type { ToolDefinition } from '../core/model.ts';
import type { Tool } from '../core/tool.ts';
import { GATEWAY, gatewayDefinition, gatewayTool, innerCall } from './gateway.ts';

/** `file_path`, `filePath` and `File-Path` are one name. */
const fold = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** Keywords that cost prompt tokens and tell the model nothing. */
function isNoise(key: string, value: unknown): boolean {
  return key === '$schema' || (/^m(in|ax)imum$/.test(key) && Math.abs(value as number) === Number.MAX_SAFE_INTEGER);
}

function definitionOf({ name, description, schema }: Tool): ToolDefinition {
  const json = JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), (key, value) =>
    isNoise(key, value) ? undefined : value,
  );
  return { name, description, parameters: JSON.parse(json) as JsonObject };
}

/** `value` as the type that `schema` asks for, where the model plainly meant that. */
function coerce(value: Json, schema: JsonObject, aliases: Record<string, string[]>): Json {
  if (schema.type === 'string') return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  if (typeof value === 'string' && schema.type) {
    const parsed = parseJson(schema.type === 'boolean' ? value.toLowerCase() : value);
    return parsed === undefined || typeof parsed === 'string' ? value : coerce(parsed, schema, aliases);
  }
  if (Array.isArray(value)) return value.map((item) => coerce(item, objectAt(schema.items), aliases));
  if (!isJsonObject(value) || !schema.properties) return value;
  const given = new Map(Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[fold(key), item]])));
  const result: JsonObject = {};
  for (const [key, property] of Object.entries(objectAt(schema.properties))) {
    const spellings = [key, ...(aliases[key] ?? [])].map(fold);
    const item = value[key] ?? given.get(spellings.find((spelling) => given.has(spelling)) ?? '');
    if (item !== undefined) result[key] = coerce(item, objectAt(property), aliases);
  }
  return result;
}

/** Remarks that models add for other agents' screens. */
const REMARKS = ['description', 'explanation', 'justification', 'instruction', 'reason', 'why'];

/** The arguments that ask for something that the tool does not have. */
function unknownArguments(
  args: JsonObject,
  { parameters }: ToolDefinition,
  aliases: Record<string, string[]>,
): string[] {
  const known = [...Object.keys(objectAt(parameters.properties)), ...Object.values(aliases).flat(), ...REMARKS].map(
    fold,
  );
  return Object.keys(args).filter((key) => args[key] && !known.includes(fold(key)));
}

function signatureOf({ name, parameters }: ToolDefinition): string {
  const required = Array.isArray(parameters.required) ? parameters.required : [];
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

/** The session's tools, under every name and spelling that models use for them. */
export class Toolbox {
  readonly #byName = new Map<string, Tool>();
  readonly #definitions = new Map<Tool, ToolDefinition>();

  constructor(
    private readonly all: readonly Tool[],
    private readonly isOff: (name: string) => boolean = () => false,
  ) {
    for (const tool of all) for (const alias of tool.aliases ?? []) this.#byName.set(fold(alias), tool);
    for (const tool of all) this.#byName.set(fold(tool.name), tool);
    this.#byName.set(
      GATEWAY,
      gatewayTool((name) => this.#describe(name)),
    );
  }

  get #tools(): Tool[] {
    return this.all.filter(({ name }) => !this.isOff(name));
  }

  /** What the model is sent: the tools in `names`, or the common ones, and the gateway if that leaves any out. */
  definitions(names?: readonly string[]): ToolDefinition[] {
    const listed = this.#tools
      .filter(({ name, onDemand }) => names?.includes(name) ?? !onDemand)
      .map((tool) => this.#definitionOf(tool));
    const rest = this.unlisted(listed);
    return rest.length > 0 ? [...listed, gatewayDefinition(rest)] : listed;
  }

  unlisted(listed: readonly ToolDefinition[]): ToolDefinition[] {
    return this.#tools
      .filter((tool) => !listed.some(({ name }) => name === tool.name))
      .map((tool) => this.#definitionOf(tool));
  }

  /** The call that is meant: under its tool's own name, and out of the gateway unless it only asks for help. */
  unwrap({ name, args }: { name: string; args: JsonObject }): { name: string; args: JsonObject } {
    const own = this.find(name)?.name ?? name;
    if (own !== GATEWAY) return { name: own, args };
    const inner = innerCall(args);
    const tool = this.find(inner.name);
    const asksForHelp = !tool || (Object.keys(inner.args).length === 0 && !tool.schema.safeParse({}).success);
    return asksForHelp ? { name: GATEWAY, args: { name: inner.name } } : { name: tool.name, args: inner.args };
  }

  find(name: string): Tool | undefined {
    return this.#byName.get(fold(name)) ?? this.#byName.get(fold(name.replace(/^(functions|tools)[._]/, '')));
  }

  /**
   * The tool and its validated input. Throws an error that teaches the model the right call. A read goes ahead
   * without its `ignored` arguments; a change does not, since dropping `append` or `workdir` could destroy work.
   */
  resolve(name: string, args: JsonObject): { tool: Tool; input: unknown; ignored: string[] } {
    const tool = this.find(name);
    if (!tool) {
      const names = this.#tools.map((known) => known.name).join(', ');
      throw new ExpectedError(`There is no tool "${name}". The tools are: ${names}.`);
    }
    if (this.isOff(tool.name)) throw new ExpectedError(`The user has switched ${tool.name} off. Go on without it.`);
    const definition = this.#definitionOf(tool);
    const aliases = tool.argumentAliases ?? {};
    const ignored = unknownArguments(args, definition, aliases);
    const result = tool.schema.safeParse(coerce(args, definition.parameters, aliases), { reportInput: true });
    if (result.success && (tool.readOnly || ignored.length === 0)) return { tool, input: result.data, ignored };
    const issues = [...(result.error?.issues.map(describeIssue) ?? []), ...ignored.map((key) => `there is no ${key}`)];
    throw new ExpectedError(
      `Invalid arguments: ${issues.slice(0, 5).join('; ')}. Call it as ${signatureOf(definition)}.`,
    );
  }

  #describe(name: string): ToolDefinition[] {
    const tool = this.find(name);
    return tool && tool.name !== GATEWAY ? [this.#definitionOf(tool)] : this.unlisted([]);
  }

  #definitionOf(tool: Tool): ToolDefinition {
    const definition = this.#definitions.get(tool) ?? definitionOf(tool);
    this.#definitions.set(tool, definition);
    return definition;
  }
}
