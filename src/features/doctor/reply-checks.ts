import { messageOf } from '../../core/errors.ts';
import { isJsonObject, type JsonObject, parseJson } from '../../core/json.ts';
import { pass, skip, type Verdict } from './finding.ts';
import { fixFor } from './fixes.ts';
import { isRefusal, type Prober, type Reply, refusalOf, user, wasCutShort } from './prober.ts';
import { isHttp } from './subject.ts';

/** A shorter reply may be sent in one piece by a server that does stream. */
const STREAMED_CHARS = 100;
/** Over less than this, a rate shows the network and not the model. */
const MEASURABLE_MS = 200;

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(ms < 1000 ? 2 : 1)} s`;

function pace({ firstMs, totalMs, finish }: Reply): string {
  const count = finish?.usage?.outputTokens;
  const writingMs = totalMs - firstMs;
  const rate = count && writingMs >= MEASURABLE_MS ? `, then ${Math.round((count * 1000) / writingMs)} a second` : '';
  return `first token after ${seconds(firstMs)}${rate}`;
}

export async function checkStreaming(prober: Prober, signal: AbortSignal): Promise<Verdict> {
  let reply: Reply;
  try {
    reply = await prober.greet(signal);
  } catch (error) {
    signal.throwIfAborted();
    return { status: 'fail', cause: 'server', detail: messageOf(error) };
  }
  const chars = reply.text.length + reply.thinking.length;
  if (chars === 0) {
    // A hosted model can spend the whole limit on thinking that it does not show.
    if (wasCutShort(reply)) return skip('the model was still thinking at the limit');
    const fix = { text: "Look in the server's log, and check that the model is one for chat." };
    return { status: 'fail', cause: 'model', detail: 'the reply was empty', fix };
  }
  if (reply.pieces > 1) return pass(pace(reply));
  if (chars < STREAMED_CHARS || !isHttp(prober.subject)) return skip('the reply was too short to tell');
  const fix = { text: 'If a proxy stands before the server, stop its buffering. For nginx: proxy_buffering off;' };
  return { status: 'warn', cause: 'server', detail: 'the reply came in one piece, at its end', fix };
}

export async function checkReasoning(prober: Prober, signal: AbortSignal): Promise<Verdict> {
  const reply = await prober.greet(signal);
  if (reply.thinking.trim()) return pass('it comes apart from the answer');
  if (reply.recovered.thinking.trim()) {
    const workaround = 'Oxbow separates it.';
    const fix = fixFor('inlineReasoning', prober);
    return { status: 'warn', cause: 'server', detail: 'it comes inside the answer.', workaround, fix };
  }
  if (prober.subject.model.effort === 'off') return skip('the effort is set to off');
  return skip(wasCutShort(reply) ? 'none was marked before the limit' : 'the model showed none');
}

const SCHEMA: JsonObject = {
  type: 'object',
  properties: { verdict: { type: 'string', enum: ['yes', 'no'] } },
  required: ['verdict'],
  additionalProperties: false,
};

function schemaFields({ subject, server }: Prober): JsonObject {
  if (subject.model.wire === 'anthropic') return { output_config: { format: { type: 'json_schema', schema: SCHEMA } } };
  if (server.kind === 'ollama') return { format: SCHEMA };
  if (subject.model.wire === 'responses') {
    return { text: { format: { type: 'json_schema', name: 'answer', strict: true, schema: SCHEMA } } };
  }
  return { response_format: { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema: SCHEMA } } };
}

/** The question says nothing of JSON, so only a server that enforces the schema passes. */
export async function checkStructured(prober: Prober, signal: AbortSignal): Promise<Verdict> {
  const lacking = (what: string): Verdict => ({
    status: 'note',
    cause: 'server',
    detail: what,
    workaround: 'Oxbow works without it.',
    fix: prober.server.kind && fixFor('structured', prober),
  });
  try {
    const reply = await prober.ask({ messages: [user('Is the sky blue?')], fields: schemaFields(prober) }, signal);
    const text = reply.recovered.text.trim();
    const answer = parseJson(text);
    if (isJsonObject(answer) && ['yes', 'no'].includes(String(answer.verdict))) return pass('the schema was followed');
    if (wasCutShort(reply) && /^(\{|$)/.test(text)) return skip('the reply reached the limit first');
    return lacking('the server ignores the schema.');
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return lacking(`the server refuses a schema: ${refusalOf(error)}`);
  }
}
