import {
  type AuthProvider,
  isJSONRPCRequest,
  ProtocolErrorCode,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { ExpectedError } from '../../core/errors.ts';
import type { McpAddress } from '../../core/mcp-server.ts';
import { fetcher } from './fetch.ts';

interface HttpPlace {
  authProvider?: AuthProvider;
  stop: AbortSignal;
  onLost(why: string): void;
}

export function httpTransport(
  { type, url, headers }: McpAddress,
  { authProvider, stop, onLost }: HttpPlace,
): Transport {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new ExpectedError('its "url" is no http or https URL.');
  const bad = Object.entries(headers).find(([name, value]) => !/^[\w.-]+$/.test(name) || /[^\t -~]/.test(value));
  if (bad) throw new ExpectedError(`its header "${bad[0]}" has a line break or a stray character.`);
  // Built here, since the first `Headers` loads Node's web classes.
  const requestInit = { headers: new Headers(headers) };
  const options = { authProvider, fetch: fetcher(stop, onLost), requestInit };
  if (type === 'sse') return new SSEClientTransport(new URL(url), options);
  const transport = new StreamableHTTPClientTransport(new URL(url), options);
  const send = transport.send.bind(transport);
  // The client would wait out its time limit for an answer whose stream has ended. It ignores a second answer.
  transport.send = (message, sending) => {
    if (!isJSONRPCRequest(message) || sending?.onRequestStreamEnd) return send(message, sending);
    const error = { code: ProtocolErrorCode.InternalError, message: 'the connection ended before the answer came.' };
    const onRequestStreamEnd = (): void => transport.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return send(message, { ...sending, onRequestStreamEnd });
  };
  return transport;
}
