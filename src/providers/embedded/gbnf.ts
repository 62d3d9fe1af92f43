// Builds grammars in llama.cpp's GBNF. node-llama-cpp has its own for JSON Schema, but they make every
// property required. Lengths, ranges and patterns are left to validation: they make grammars explode.
import { isJsonObject, type Json, type JsonObject } from '../../core/json.ts';
import { spacedJson } from './call-syntax.ts';

const escaped = (text: string): string =>
  text.replace(/[\u0000-\u001f"\\[\]^-]/g, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);

export const literal = (text: string): string => `"${escaped(text)}"`;
export const anyOf = (options: string[]): string => `(${options.join(' | ')})`;
export const noneOf = (...chars: string[]): string => `[^${escaped(chars.join(''))}]`;

const JSON_RULES = String.raw`
space ::= " "?
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,15})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" (value ("," space value)*)? "]"
object ::= "{" (string ":" space value ("," space string ":" space value)*)? "}"
value ::= string | number | boolean | null | array | object
`;
const JSON_TYPES = ['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'];

/** Up to this many fields may come in any order, which takes a rule for each subset. More keep the schema's order. */
const MAX_UNORDERED = 5;

export interface Field {
  key: string;
  schema: JsonObject;
  isRequired: boolean;
}

/** How a field is written, and what leads from it to the next field or to the end. */
export interface FieldGrammar {
  body: string;
  beforeNext: string;
  end: string;
}

export function fieldsOf({ properties, required }: JsonObject): Field[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([key, schema]) => ({
    key,
    schema: isJsonObject(schema) ? schema : {},
    isRequired: Array.isArray(required) && required.includes(key),
  }));
}

export class Grammar {
  maxUnordered = MAX_UNORDERED;
  readonly #rules = new Map<string, string>();
  readonly #names = new Map<string, string>();

  /** The name of the rule for `key`, which `define` supplies the first time. It may refer to itself. */
  rule(key: string, define: () => string): string {
    let name = this.#names.get(key);
    if (!name) {
      name = `r${this.#names.size}`;
      this.#names.set(key, name);
      this.#rules.set(name, define());
    }
    return name;
  }

  /**
   * Any text up to and including the first `tag`, and then `next`. The tag's first character occurs in it only once.
   * In `prose` the text may also end with no tag, and a tag straight after a backtick is only quoted.
   * The text's first character is none of `except`.
   */
  upTo(tag: string, next: string, { prose = false, except = '' } = {}): string {
    const chars = [...tag];
    const mayEnd = prose ? ['""'] : [];
    const quoted = (): string =>
      this.rule(`quoted ${tag} ${next}`, () => anyOf([`"\`" ${quoted()}`, `${noneOf('`')} ${state(0)}`, ...mayEnd]));
    const state = (matched: number, barred = ''): string => {
      const wanted = chars[matched];
      if (wanted === undefined) return next;
      return this.rule(JSON.stringify([tag, next, prose, matched, barred]), () => {
        const moves = new Map([[chars[0] ?? '', state(1)]]).set(wanted, state(matched + 1));
        if (prose) moves.set('`', quoted());
        const known = [...moves].flatMap(([char, to]) => (barred.includes(char) ? [] : `${literal(char)} ${to}`));
        return anyOf([...known, `${noneOf(...moves.keys(), barred)} ${state(0)}`, ...mayEnd]);
      });
    };
    return state(0, except);
  }

  /** Each field at most once, and every required one. `start` leads to the first; `empty` stands for none. */
  fields(fields: Field[], start: string, empty: string, write: (field: Field) => FieldGrammar): string {
    const written = new Map(fields.map((field) => [field, write(field)]));
    const isComplete = (left: Field[]): boolean => left.every((field) => !field.isRequired);
    const oneOf = (left: Field[]): string =>
      this.rule(JSON.stringify(left.map((field) => [field.isRequired, written.get(field)])), () => {
        const isOrdered = left.length > this.maxUnordered;
        const options = left.flatMap((field, index) => {
          if (isOrdered && !isComplete(left.slice(0, index))) return [];
          const rest = isOrdered ? left.slice(index + 1) : left.toSpliced(index, 1);
          const { body, beforeNext, end } = written.get(field) as FieldGrammar;
          const more = rest.length > 0 ? [`${beforeNext} ${oneOf(rest)}`] : [];
          return `${body} ${anyOf(isComplete(rest) ? [...more, end] : more)}`;
        });
        return anyOf(options);
      });
    const some = fields.length > 0 ? [`${start} ${oneOf(fields)}`] : [];
    return anyOf(isComplete(fields) ? [...some, empty] : some);
  }

  json(schema: Json | undefined): string {
    if (!isJsonObject(schema)) return 'value';
    return this.rule(`json ${JSON.stringify(schema)}`, () => {
      const values = schema.const === undefined ? schema.enum : [schema.const];
      if (Array.isArray(values) && values.length > 0) return anyOf(values.map((value) => literal(spacedJson(value))));
      const { type } = schema;
      const options =
        schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) && type.map((one) => ({ ...schema, type: one })));
      if (Array.isArray(options) && options.length > 0) return anyOf(options.map((option) => this.json(option)));
      // An object that names no field is a free one, unless it bars the others.
      const hasFields = fieldsOf(schema).length > 0 || schema.additionalProperties === false;
      if (hasFields && (type ?? 'object') === 'object') {
        return this.fields(fieldsOf(schema), '"{"', '"{}"', (field) => ({
          body: `${literal(`${JSON.stringify(field.key)}:`)} space ${this.json(field.schema)}`,
          beforeNext: '"," space',
          end: '"}"',
        }));
      }
      if (type === 'array') return `"[" (${this.json(schema.items)} ("," space ${this.json(schema.items)})*)? "]"`;
      return typeof type === 'string' && JSON_TYPES.includes(type) ? type : 'value';
    });
  }

  finish(root: string): string {
    return `root ::= ${root}\n${[...this.#rules].map(([name, body]) => `${name} ::= ${body}`).join('\n')}${JSON_RULES}`;
  }
}
