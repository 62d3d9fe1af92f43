import { type JsonObject, objectAt } from '../../core/json.ts';
import { claimsOf } from '../../core/jwt.ts';
import { newCallId } from '../../core/message.ts';
import type { HttpModel, ModelRequest } from '../../core/model.ts';

/** For a request that belongs to no session, such as one of the doctor's. */
const RUN_ID = `oxbow-${newCallId()}`;

/** By this a service sends a session's requests to where their cache is. */
export const conversationId = ({ sessionId }: ModelRequest): string => sessionId ?? RUN_ID;

const SERVICES: { url: RegExp; headers(conversation: string, model: HttpModel): JsonObject }[] = [
  {
    url: /^https:\/\/openrouter\.ai\//,
    headers: () => ({ 'http-referer': 'https://www.npmjs.com/package/oxbow-code', 'x-openrouter-title': 'Oxbow' }),
  },
  { url: /^https:\/\/opencode\.ai\//, headers: (conversation) => ({ 'x-opencode-session': conversation }) },
  {
    url: /\/backend-api\/codex$/,
    headers: (conversation, { apiKey = '' }) => ({
      accept: 'text/event-stream',
      originator: 'oxbow',
      'session-id': conversation,
      'chatgpt-account-id': objectAt(claimsOf(apiKey)['https://api.openai.com/auth']).chatgpt_account_id,
    }),
  },
];

/** What a service wants with each request for a reply, over whichever wire. */
export function serviceHeaders(model: HttpModel, request: ModelRequest): Record<string, string> {
  const headers = SERVICES.find(({ url }) => url.test(model.baseUrl))?.headers(conversationId(request), model) ?? {};
  return Object.fromEntries(Object.entries(headers).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])));
}

/** The key, then a wire's `own` headers, then the user's. */
export function headersFor(model: HttpModel, own: Record<string, string> = {}): Record<string, string> {
  const { apiKey, auth } = model;
  const key = apiKey && (auth === 'bearer' ? { authorization: `Bearer ${apiKey}` } : { [auth]: apiKey });
  const custom = Object.entries(model.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  return { ...key, ...own, ...Object.fromEntries(custom) };
}
