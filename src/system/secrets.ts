/** Shorter values are placeholders such as "none" or "ollama", and would match ordinary text. */
const MIN_SECRET_LENGTH = 12;

/** Longest first, since one may hold another. */
let secrets: string[] = [];

/** From now on `value` is kept out of logs, results, error messages and the environment of commands. */
export function registerSecret(value: string | undefined): void {
  if (!value || value.length < MIN_SECRET_LENGTH || secrets.includes(value)) return;
  const inJson = JSON.stringify(value).slice(1, -1);
  secrets = [...new Set([...secrets, value, inJson])].sort((a, b) => b.length - a.length);
}

export function redact(text: string): string {
  let result = text;
  for (const secret of secrets) result = result.replaceAll(secret, '[redacted]');
  return result;
}

/** `data`, which is plain JSON, with no secret in any of its strings. */
export function redactJson<T>(data: T): T {
  const text = JSON.stringify(data);
  if (redact(text) === text) return data;
  return JSON.parse(text, (_key, value) => (typeof value === 'string' ? redact(value) : value));
}
