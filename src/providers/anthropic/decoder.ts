import type {
  ContentBlock,
  Message,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages';
import type { JsonObject } from '../../core/json.ts';
import type { FinishReason, HttpModel, ModelEvent } from '../../core/model.ts';
import { CallAssembler } from '../call-assembler.ts';
import { overflowOf } from '../failures.ts';
import type { Decoder } from '../transport/exchange.ts';

/** Any other reason is a stop: `pause_turn` belongs to tools that the server runs, and we offer none. */
const FINISH_REASONS: Record<string, FinishReason> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refusal',
};

export class AnthropicDecoder implements Decoder<RawMessageStreamEvent> {
  readonly #emit: (event: ModelEvent) => void;
  readonly #calls: CallAssembler;
  readonly #open = new Map<number, ContentBlock>();
  readonly #tokens = { fresh: 0, cacheRead: 0, cacheWritten: 0, output: 0 };
  #reason?: FinishReason;
  #hasWritten = false;

  constructor(
    private readonly model: HttpModel,
    emit: (event: ModelEvent) => void,
  ) {
    this.#emit = (event) => {
      this.#hasWritten = true;
      emit(event);
    };
    this.#calls = new CallAssembler(this.#emit);
  }

  get isFinished(): boolean {
    return this.#reason !== undefined;
  }

  take(event: RawMessageStreamEvent): boolean {
    switch (event.type) {
      case 'message_start':
        this.#takeUsage(event.message?.usage);
        break;
      case 'content_block_start':
        this.#startBlock(event.index, event.content_block);
        break;
      case 'content_block_delta':
        this.#takeDelta(event.index, event.delta);
        break;
      case 'content_block_stop':
        this.#stopBlock(event.index);
        break;
      case 'message_delta':
        this.#takeUsage(event.usage);
        if (event.delta?.stop_reason) this.#takeStopReason(event.delta.stop_reason);
        break;
    }
    return event.type === 'message_stop';
  }

  chunksOf(body: JsonObject): RawMessageStreamEvent[] | undefined {
    const { content, stop_reason, usage } = body as unknown as Message;
    if (!Array.isArray(content)) return undefined;
    return [
      ...content.flatMap((content_block, index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: stop_reason ?? 'end_turn' }, usage },
    ] as RawMessageStreamEvent[];
  }

  end(): void {
    const reason = this.#reason ?? 'stop';
    this.#calls.finish(reason !== 'stop');
    const { fresh, cacheRead, cacheWritten, output } = this.#tokens;
    const usage = {
      inputTokens: fresh + cacheRead + cacheWritten,
      cachedTokens: cacheRead,
      cacheWriteTokens: cacheWritten || undefined,
      outputTokens: output,
    };
    this.#emit({ type: 'finish', reason, usage: usage.inputTokens > 0 ? usage : undefined });
  }

  #startBlock(index: number, block: ContentBlock): void {
    // llama-server stops all its blocks at the end, which would part the thinking from its signature.
    if (this.#open.get(index - 1)?.type === 'thinking') this.#stopBlock(index - 1);
    this.#open.set(index, block);
    if (block.type === 'text' && block.text) this.#emit({ type: 'text', text: block.text });
    if (block.type === 'thinking' && block.thinking) this.#emit({ type: 'thinking', text: block.thinking });
    if (block.type === 'redacted_thinking')
      this.#emit({ type: 'thinking', text: '', replay: { redacted: block.data } });
    if (block.type === 'tool_use') this.#calls.add({ index, id: block.id, name: block.name });
  }

  #takeDelta(index: number, delta: RawContentBlockDelta): void {
    const block = this.#open.get(index);
    if (delta.type === 'text_delta' && delta.text) this.#emit({ type: 'text', text: delta.text });
    if (delta.type === 'thinking_delta' && delta.thinking) this.#emit({ type: 'thinking', text: delta.thinking });
    if (delta.type === 'signature_delta' && block?.type === 'thinking') {
      block.signature = (block.signature ?? '') + delta.signature;
    }
    if (delta.type === 'input_json_delta' && block?.type === 'tool_use' && delta.partial_json) {
      block.input = undefined;
      this.#calls.add({ index, json: delta.partial_json });
    }
  }

  #stopBlock(index: number): void {
    const block = this.#open.get(index);
    this.#open.delete(index);
    if (block?.type === 'thinking') {
      this.#emit({ type: 'thinking', text: '', replay: { signature: block.signature ?? '' } });
    }
    // Compatible servers may give the whole input at the start, and no deltas.
    if (block?.type === 'tool_use' && Object.keys(block.input ?? {}).length > 0) {
      this.#calls.add({ index, json: JSON.stringify(block.input) });
    }
  }

  #takeStopReason(reason: string): void {
    if (reason === 'model_context_window_exceeded' && !this.#hasWritten) throw overflowOf(this.model, {});
    this.#reason = FINISH_REASONS[reason] ?? 'stop';
  }

  /** The figures are cumulative, and a later event may leave some out. */
  #takeUsage(usage: Partial<MessageDeltaUsage> | undefined): void {
    const tokens = this.#tokens;
    tokens.fresh = usage?.input_tokens || tokens.fresh;
    tokens.cacheRead = usage?.cache_read_input_tokens || tokens.cacheRead;
    tokens.cacheWritten = usage?.cache_creation_input_tokens || tokens.cacheWritten;
    tokens.output = usage?.output_tokens || tokens.output;
  }
}
