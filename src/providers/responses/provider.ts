import { OpenAI } from 'openai/client';
import type { HttpModel, Provider } from '../../core/model.ts';
import { learning } from '../lessons.ts';
import { loweringLimits } from '../reply-limits.ts';
import { streamReply } from '../transport/exchange.ts';
import { serviceHeaders } from '../transport/headers.ts';
import { ResponsesDecoder, type ResponsesEvent } from './decoder.ts';
import { LESSONS, quirksOf } from './quirks.ts';
import { responsesBody, responsesLimit } from './request.ts';

export function responsesProvider(model: HttpModel): Provider {
  const quirks = quirksOf(model);
  const query = { 'api-version': model.apiVersion };
  const send: Provider['stream'] = (request, signal) =>
    streamReply<ResponsesEvent>(model, signal, {
      headers: serviceHeaders(model, request),
      body: responsesBody(model, quirks, request),
      open: (options) => new OpenAI(options).post('/responses', { body: {}, query, stream: true }),
      decoder: (emit) => new ResponsesDecoder(model, emit, responsesLimit(model, quirks, request)),
    });
  const sendWithinLimits = loweringLimits(send, (request) => responsesLimit(model, quirks, request));
  return { stream: learning(sendWithinLimits, quirks, LESSONS) };
}
