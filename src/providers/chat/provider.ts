import { OpenAI } from 'openai/client';
import type { HttpModel, Provider } from '../../core/model.ts';
import { learning } from '../lessons.ts';
import { loweringLimits } from '../reply-limits.ts';
import { streamReply } from '../transport/exchange.ts';
import { serviceHeaders } from '../transport/headers.ts';
import { type ChatChunk, ChatDecoder } from './decoder.ts';
import { type ChatQuirks, LESSONS, quirksOf } from './quirks.ts';
import { chatBody, chatLimit } from './request.ts';

/** Has the server count the prompt of a request's body. */
type Counter = (model: HttpModel, body: object, signal: AbortSignal) => Promise<number | undefined>;

export function chatProvider(model: HttpModel, serverQuirks?: Partial<ChatQuirks>, count?: Counter): Provider {
  const quirks = { ...quirksOf(model), ...serverQuirks };
  const { apiVersion, baseUrl, id } = model;
  // Azure's older URLs name the deployment.
  const deployment = apiVersion && baseUrl.endsWith('/openai') ? `/deployments/${encodeURIComponent(id)}` : '';
  const post = { body: {}, query: apiVersion ? { 'api-version': apiVersion } : undefined, stream: true };

  const send: Provider['stream'] = (request, signal) => {
    return streamReply<ChatChunk>(model, signal, {
      headers: serviceHeaders(model, request),
      body: chatBody(model, quirks, request),
      open: (options) => new OpenAI(options).post(`${deployment}/chat/completions`, post),
      decoder: (emit) => new ChatDecoder(model, quirks, emit),
    });
  };
  const sendWithinLimits = loweringLimits(send, (request) => chatLimit(model, request));

  return {
    countTokens: count && ((request, signal) => count(model, chatBody(model, quirks, request), signal)),
    stream: learning(sendWithinLimits, quirks, LESSONS),
  };
}
