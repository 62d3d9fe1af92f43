import { shortHash } from '../core/hash.ts';
import type { JsonObject } from '../core/json.ts';

// A history can hold ids and names from any model. These make them acceptable, the same way in every request.

/** Nine alphanumeric characters, the one form that every server accepts: a hash of any other id. */
export function portableId(id: string): string {
  if (/^[a-zA-Z0-9]{9}$/.test(id)) return id;
  return shortHash(id).padStart(9, '0').slice(-9);
}

/** `id` itself, where Anthropic's and OpenAI's own servers take it. */
export const safeId = (id: string): string => (/^[\w-]{1,64}$/.test(id) ? id : portableId(id));

const argumentsTexts = new WeakMap<JsonObject, string>();

/** The very same string in every request, which makes it quick to compare. */
export function argumentsText(args: JsonObject): string {
  if (!argumentsTexts.has(args)) argumentsTexts.set(args, JSON.stringify(args));
  return argumentsTexts.get(args) as string;
}

/** A model may call a tool by a name that its own server refuses in a history. */
export function portableName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
}
