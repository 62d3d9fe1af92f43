import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { HttpModel, Provider } from '../../core/model.ts';
import { loweringLimits } from '../reply-limits.ts';
import { streamReply } from '../transport/exchange.ts';
import { serviceHeaders } from '../transport/headers.ts';
import { AnthropicDecoder } from './decoder.ts';
import { anthropicBody, anthropicHeaders, anthropicLimit } from './request.ts';

export function anthropicProvider(model: HttpModel): Provider {
  const send: Provider['stream'] = (request, signal) =>
    streamReply<RawMessageStreamEvent>(model, signal, {
      headers: { ...anthropicHeaders(model), ...serviceHeaders(model, request) },
      body: anthropicBody(model, request),
      open(options) {
        const client = new BaseAnthropic({ ...options, streamIdleTimeout: null, openTelemetry: false });
        // `messages.create` would print its warnings about older models to the console.
        return client.post('/v1/messages', { body: {}, stream: true });
      },
      decoder: (emit) => new AnthropicDecoder(model, emit),
    });
  return { stream: loweringLimits(send, (request) => anthropicLimit(model, request)) };
}
