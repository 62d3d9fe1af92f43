import fs from 'node:fs';
import path from 'node:path';
import { type SchemaObject, Validator } from '@cfworker/json-schema';

type Definitions = Record<string, SchemaObject> & {
  Methods: { properties: Record<string, { properties: { params: SchemaObject } }> };
};
type Check = (params: object) => string | undefined;

let definitions: Definitions | undefined;
const checks = new Map<string, Check>();

function loadDefinitions(): Definitions {
  const file = path.join(PACKAGE_ROOT, 'dist', 'protocol.schema.json');
  definitions ??= (JSON.parse(fs.readFileSync(file, 'utf8')) as { definitions: Definitions }).definitions;
  return definitions;
}

export const methodNames = (): string[] => Object.keys(loadDefinitions().Methods.properties);

/** `schema` with its references written out, since looking up all of the protocol's would slow the start. */
function standalone(schema: SchemaObject | undefined): SchemaObject {
  const resolve = (_: string, part?: SchemaObject): unknown =>
    part?.$ref ? standalone(loadDefinitions()[decodeURIComponent(path.posix.basename(part.$ref))]) : part;
  return JSON.parse(JSON.stringify(schema, resolve)) as SchemaObject;
}

function compile(method: string): Check {
  const schema = standalone(loadDefinitions().Methods.properties[method]?.properties.params);
  const validator = new Validator(schema, { defaultDraft: '7' });
  const names = Object.keys(schema.properties ?? {});
  return (params) => {
    // A mistyped `permissionMode` must not pass as if it were left out.
    const stray = Object.keys(params).find((name) => !names.includes(name));
    if (stray !== undefined) return `It takes ${names.length > 0 ? `only ${names.join(', ')}, by name` : 'none'}.`;
    const fault = validator.validate(params).errors.at(-1);
    return fault && `${fault.instanceLocation.replace(/^#?/, 'params')}: ${fault.error}`;
  };
}

/** What is wrong with `params`, by the schema that the package ships. */
export function faultIn(method: string, params: object): string | undefined {
  const check = checks.get(method) ?? compile(method);
  checks.set(method, check);
  return check(params);
}
