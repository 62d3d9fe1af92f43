import { type JsonObject, objectAt, parseJson } from './json.ts';

/** What a JSON Web Token says, unchecked. Empty for any other text. */
export function claimsOf(token: string): JsonObject {
  return objectAt(parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()));
}
