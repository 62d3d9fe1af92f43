// A server's form, put to the user: a list of its fields, each of which can be picked and filled in.
import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import { type JsonObject, objectAt } from '../../core/json.ts';
import type { Ask, Choice } from '../../core/question.ts';
import { oneLine } from '../../core/text.ts';

type Value = string | number | boolean | string[];

const SEND = 'send';

/** The values that it allows, if it names them. */
function optionsOf(field: JsonObject): { value: Value; label: string }[] {
  if (field.type === 'boolean') return [true, false].map((value) => ({ value, label: value ? 'Yes' : 'No' }));
  const { enum: values, oneOf, anyOf } = field.type === 'array' ? objectAt(field.items) : field;
  const all = values ?? oneOf ?? anyOf;
  return (Array.isArray(all) ? all : []).map((option) => {
    const { const: value = option, title = value } = objectAt(option);
    return { value: String(value), label: String(title) };
  });
}

/** Text from the user as the field's value, or a sentence on what is wrong with it. */
function parse(field: JsonObject, text: string): { value?: Value; fault?: string } {
  if (!text || field.type === 'string') return { value: text || undefined };
  const { minimum = Number.NEGATIVE_INFINITY, maximum = Number.POSITIVE_INFINITY } = field;
  const value = Number(text);
  if (!(field.type === 'integer' ? Number.isInteger : Number.isFinite)(value))
    return { fault: `That is no ${field.type}.` };
  if (value < Number(minimum)) return { fault: `The least is ${minimum}.` };
  return value > Number(maximum) ? { fault: `The most is ${maximum}.` } : { value };
}

async function pick(title: string, field: JsonObject, now: Value | undefined, ask: Ask): Promise<Value | undefined> {
  const options = optionsOf(field);
  const chosen = Array.isArray(now) ? now : [];
  const choices = options.map(({ value, label }, at) => ({
    id: String(at),
    label,
    detail: chosen.includes(String(value)) ? 'chosen' : undefined,
  }));
  const value = options[Number((await ask({ title, choices }))?.choice)]?.value;
  if (value === undefined || field.type !== 'array') return value ?? now;
  return chosen.includes(String(value)) ? chosen.filter((other) => other !== value) : [...chosen, String(value)];
}

export async function fillIn(
  server: string,
  params: ElicitRequestParams,
  ask: Ask,
  signal: AbortSignal,
): Promise<ElicitResult> {
  if (params.mode === 'url') return { action: 'decline' };
  const { properties, required = [] } = params.requestedSchema;
  const fields = Object.entries(properties as Record<string, JsonObject>);
  const values = new Map(fields.map(([key, field]) => [key, field.default as Value | undefined]));
  let warning: string | undefined;
  while (!signal.aborted) {
    const missing = fields.findIndex(([key]) => required.includes(key) && values.get(key) === undefined);
    const choices = fields.map(([key, field], at): Choice => {
      const now = String(values.get(key) ?? '');
      const about = oneLine(String(field.description ?? ''), 100);
      const label = `${oneLine(String(field.title ?? key), 40)}: ${now || (required.includes(key) ? '(needed)' : '')}`;
      const input = optionsOf(field).length > 0 ? undefined : { prompt: about || key, initial: now };
      return { id: String(at), label, detail: about, input };
    });
    if (missing < 0) choices.push({ id: SEND, label: fields.length > 0 ? 'Send these' : 'Yes' });
    const answer = await ask({
      title: `The MCP server ${server} asks`,
      warning,
      body: { kind: 'text', text: params.message.slice(0, 4000) },
      choices: [...choices, { id: 'decline', label: 'Decline' }],
      selected: missing < 0 ? SEND : String(missing),
    });
    if (!answer) break;
    if (answer.choice === SEND) {
      const given = [...values].filter((entry): entry is [string, Value] => entry[1] !== undefined);
      return { action: 'accept', content: Object.fromEntries(given) };
    }
    const [key, field] = fields[Number(answer.choice)] ?? [];
    if (key === undefined || !field) return { action: 'decline' };
    const { value, fault } =
      optionsOf(field).length > 0
        ? { value: await pick(String(field.title ?? key), field, values.get(key), ask), fault: undefined }
        : parse(field, answer.text?.trim() ?? '');
    warning = fault;
    if (!fault) values.set(key, value);
  }
  return { action: 'cancel' };
}
