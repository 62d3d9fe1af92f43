// Each request repeats the one before it, and encoding megabytes of history again would be most of a step's cost.

/** A run of messages, with its bytes. */
interface Block {
  messages: unknown[];
  bytes: Buffer;
}

const BLOCK_CHARS = 64 * 1024;
const blocksSent = new WeakMap<object, Block[]>();

/** Quick where both hold the very same strings. True only if they give the same JSON, the order of keys aside. */
function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b || Array.isArray(a) !== Array.isArray(b)) return false;
  if (Array.isArray(a))
    return a.length === (b as unknown[]).length && a.every((item, at) => isSame(item, (b as unknown[])[at]));
  let keys = 0;
  for (const key in a) {
    keys++;
    if (!(key in b && isSame(a[key as never], b[key as never]))) return false;
  }
  for (const _ in b) keys--;
  return keys === 0;
}

/**
 * The JSON of `body`, in pieces. Where its last field is a list, what that shares with the last body of `sender` is not
 * encoded again; so nobody may change a message once it has been sent.
 */
export function encodeBody(sender: object, body: object): Buffer[] {
  const [name = '', list] = Object.entries(body).at(-1) ?? [];
  if (!Array.isArray(list)) return [Buffer.from(JSON.stringify(body))];
  const blocks: Block[] = [];
  let start = 0;
  for (const block of blocksSent.get(sender) ?? []) {
    if (!block.messages.every((message, at) => isSame(message, list[start + at]))) break;
    blocks.push(block);
    start += block.messages.length;
  }
  let text = '';
  for (let at = start; at < list.length; at++) {
    text += (at > 0 ? ',' : '') + JSON.stringify(list[at]);
    if (text.length < BLOCK_CHARS) continue;
    blocks.push({ messages: list.slice(start, at + 1), bytes: Buffer.from(text) });
    start = at + 1;
    text = '';
  }
  blocksSent.set(sender, blocks);
  const head = JSON.stringify({ ...body, [name]: [] }).slice(0, -']}'.length);
  return [Buffer.from(head), ...blocks.map(({ bytes }) => bytes), Buffer.from(`${text}]}`)];
}
