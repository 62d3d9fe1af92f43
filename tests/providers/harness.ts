import { createHttpProvider } from '../../src/providers/http-provider.ts';
import { ollamaProvider } from '../../src/providers/ollama/provider.ts';
import { sse, startModel } from '../support/model-server.ts';

export const KEY = 'sk-test-key-0123456789abcdef';
export const WIRES = ['chat', 'responses', 'anthropic'];
export const TOOLS = [{ name: 'read', description: 'Reads.', parameters: { type: 'object', properties: {} } }];

export const user = (text) => ({ role: 'user', text });
export const assistant = (parts, model = 'test') => ({ role: 'assistant', model, parts });
export const call = (id, extra = {}) => ({ type: 'call', id, name: 'read', args: { path: 'a' }, ...extra });
export const result = (callId, extra = {}) => ({ role: 'tool', callId, name: 'read', text: 'content', ...extra });
export const requestOf = (messages = [user('Hi')]) => ({
  system: 'Be brief.',
  tools: TOOLS,
  messages,
  sessionId: 'session-1',
});

export function modelAt(url, wire, extra = {}) {
  const baseUrl = wire === 'anthropic' ? url : `${url}/v1`;
  return { name: 'test', id: 'test-model', wire, baseUrl, apiKey: KEY, auth: 'bearer', ...extra };
}

/** The wire `ollama` stands for its own API, whose adapter is otherwise chosen by asking the server. */
export async function providerOf(model) {
  if (model.wire !== 'ollama') return createHttpProvider(model);
  return ollamaProvider({ ...model, wire: 'chat' }, { models: [], model: { id: model.id, contextWindow: 8000 } });
}

export async function collect(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  return events;
}

/** A provider in front of a scripted server. `ask` gives a reply's events, `fail` the error that it ends in. */
export async function connect(wire, steps, extra = {}, create = providerOf) {
  const server = await startModel(steps);
  const provider = await create(modelAt(server.url, wire, extra));
  const stream = (messages, signal = new AbortController().signal) => provider.stream(requestOf(messages), signal);
  const ask = (messages) => collect(stream(messages));
  const fail = (messages) =>
    ask(messages).then(
      (events) => Promise.reject(new Error(`The request succeeded: ${JSON.stringify(events)}`)),
      (error) => error,
    );
  return { server, provider, stream, ask, fail };
}

/** A step that sends exactly `body`. */
export const raw =
  (body, type = 'text/event-stream') =>
  (_request, response) => {
    response.writeHead(200, { 'content-type': type });
    response.end([body].flat().join(''));
  };

export const delta = (fields, finish_reason = null) => sse({ choices: [{ index: 0, delta: fields, finish_reason }] });
export const event = (type, fields = {}) => sse({ type, ...fields }, type);

export const textOf = (events, type = 'text') => events.flatMap((e) => (e.type === type ? e.text : [])).join('');
export const callsIn = (events) => events.filter((e) => e.type === 'call');

/** The message that the agent loop makes of a reply's events. */
export function messageOf(events) {
  const parts = [];
  for (const { type, text, replay, id, name, json } of events) {
    const last = parts.at(-1);
    if (type === 'call') parts.push({ type, id, name, args: JSON.parse(json), replay });
    else if (type !== 'text' && type !== 'thinking') continue;
    else if (last?.type === type && last.replay === undefined) Object.assign(last, { text: last.text + text, replay });
    else parts.push({ type, text, replay });
  }
  return assistant(parts);
}
