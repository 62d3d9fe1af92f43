// One loaded model. It keeps what it has read, so a request costs only the tokens that are new.
import fs from 'node:fs';
import path from 'node:path';
import { ProviderError } from '../../core/errors.ts';
import {
  type FinishReason,
  type ModelEvent,
  type ModelRequest,
  type ToolDefinition,
  thinkingBudgetOf,
} from '../../core/model.ts';
import { thinkingWithin } from '../reply-limits.ts';
import { chatFormat } from './chat-format.ts';
import type { Thinking } from './dialect.ts';
import type { LoadedModel } from './load.ts';
import { ModelMemory } from './model-memory.ts';
import { PromptWriter } from './prompt.ts';
import { PromptTokens } from './prompt-tokens.ts';
import type { EngineSetup } from './protocol.ts';
import { replyGrammar } from './reply-grammar.ts';
import { ReplyReader } from './reply-reader.ts';
import { samplingFor } from './sampling.ts';
import { type RequestSettings, requestSettings } from './settings.ts';
import { StateStore } from './state-store.ts';
import { TokenWriter } from './token-writer.ts';
import { Vocabulary } from './vocabulary.ts';

type Emit = (event: ModelEvent) => void;

/** A prompt that leaves less room than this for the reply does not fit. */
const MIN_REPLY_TOKENS = 64;
const DEFAULT_SAVED_STATE_MB = 4000;
/** Raise it when a saved state's description changes. */
const STATE_FORMAT = 1;

function openStore({ file, runtimeFolder, stateFolder, gpu }: EngineSetup, window: number, mb: number): StateStore {
  const { size, mtimeMs, ino } = fs.statSync(file);
  const identity = [STATE_FORMAT, fs.realpathSync(file), size, mtimeMs, ino, path.basename(runtimeFolder), gpu, window];
  return new StateStore(stateFolder, identity, mb * 1e6);
}

export class Engine {
  readonly #settings: RequestSettings;
  readonly #vocabulary: Vocabulary;
  readonly #thinking: Thinking | undefined;
  readonly #writer: PromptWriter;
  readonly #prompts: PromptTokens;
  readonly #memory: ModelMemory;
  /** For the user, with the first reply. */
  #warning: string | undefined;

  constructor(
    private readonly loaded: LoadedModel,
    private readonly setup: EngineSetup,
  ) {
    const { model } = loaded;
    const { name, effort } = setup.model;
    this.#settings = requestSettings(setup.model);
    this.#vocabulary = new Vocabulary(model);
    const variables = {
      bos_token: model.tokens.bosString ?? '',
      eos_token: model.tokens.eosString ?? '',
      ...(effort && { enable_thinking: effort !== 'off' }),
      ...this.#settings.chat_template_kwargs,
    };
    const template = model.fileInfo.metadata.tokenizer.chat_template;
    const { render, dialect, standIn } = chatFormat(template, variables, this.#vocabulary.endTokens);
    this.#warning =
      standIn &&
      `Oxbow cannot use the chat template of ${name} (${standIn.reason}), so it writes prompts as ${standIn.name}. ` +
        'If the answers are poor, choose an instruction-tuned model or a newer GGUF of this one.';
    this.#thinking = dialect.thinking;
    this.#writer = new PromptWriter(render, dialect, this.#vocabulary.asPlainText);
    const store = openStore(setup, loaded.contextWindow, this.#settings.saved_state_mb ?? DEFAULT_SAVED_STATE_MB);
    const savedSpellings = () => Object.assign({}, ...store.list().map((state) => state.spellings));
    this.#prompts = new PromptTokens(this.#writer, this.#vocabulary, savedSpellings);
    this.#memory = new ModelMemory(loaded, store);
  }

  /** Reads what a request will start with, once the user has added a message to this one. */
  async read(request: ModelRequest, emit: Emit, signal: AbortSignal): Promise<void> {
    const start = this.#prompts.beforeUser(request);
    this.#roomAfter(start.tokens);
    await this.#memory.read({ ...start, openings: this.#prompts.openings(request), isForReply: false }, emit, signal);
  }

  /** Emits no `finish` after an abort. */
  async generate(request: ModelRequest, emit: Emit, signal: AbortSignal): Promise<void> {
    if (this.#warning) emit({ type: 'notice', level: 'warning', text: this.#warning });
    this.#warning = undefined;
    const prompt = this.#prompts.of(request);
    const room = Math.min(this.#roomAfter(prompt.tokens), request.replyRoom ?? Number.POSITIVE_INFINITY);
    // The last token is read by the step that samples the first of the reply.
    const reading = { ...prompt, tokens: prompt.tokens.slice(0, -1), openings: this.#prompts.openings(request) };
    const cachedTokens = await this.#memory.read({ ...reading, isForReply: true }, emit, signal);
    if (signal.aborted) return;

    const tools = request.tools.length > 0 ? [...request.tools, ...(request.unlistedTools ?? [])] : [];
    const reader = new ReplyReader(this.#writer.syntax, this.#thinking, tools, emit);
    const limit = Math.min(room, this.#settings.max_tokens ?? this.setup.model.maxOutputTokens ?? room);
    const budget = thinkingWithin(thinkingBudgetOf(this.setup.model) ?? room, { replyRoom: room });
    const { tokens, reason } = await this.#write(prompt.tokens, tools, reader, { limit, budget }, signal);
    if (signal.aborted) return;
    reader.end();
    if (reason === 'stop' || reader.isInText) this.#memory.settle(this.#prompts.remember(prompt, reader.reply, tokens));
    const usage = { inputTokens: prompt.tokens.length, cachedTokens, outputTokens: tokens.length };
    emit({ type: 'finish', reason, usage, contextWindow: this.loaded.contextWindow });
  }

  count(request: ModelRequest): number {
    return this.#prompts.of(request).tokens.length;
  }

  save(): Promise<void> {
    return this.#memory.save();
  }

  #roomAfter(prompt: number[]): number {
    const { contextWindow } = this.loaded;
    // The library would make room in a full window by dropping its start, so the last place is never used.
    const room = contextWindow - 1 - prompt.length;
    if (room >= MIN_REPLY_TOKENS) return room;
    const message = `The conversation takes ${prompt.length} tokens, which leaves no room in this model's window of ${contextWindow}.`;
    throw Object.assign(new ProviderError('overflow', message), {
      sizes: { window: contextWindow, prompt: prompt.length },
    });
  }

  /** Has the model write its reply into `reader`. */
  async #write(
    prompt: number[],
    tools: ToolDefinition[],
    reader: ReplyReader,
    { limit, budget }: { limit: number; budget: number },
    signal: AbortSignal,
  ): Promise<{ tokens: number[]; reason: FinishReason }> {
    const { model, sequence, startGrammar } = this.loaded;
    const tokens: number[] = [];
    const decode = this.#vocabulary.decoder(prompt);
    const add = (token: number): void => {
      tokens.push(token);
      reader.push(decode(token));
    };
    const grammar = (thinking: Thinking | undefined) =>
      tools.length > 0 ? startGrammar(replyGrammar(this.#writer.syntax, thinking, tools)) : undefined;
    const sampling = samplingFor(this.#settings, model, tokens);
    // A wrong guess must be cut off the state, and a penalty depends on each token before it.
    const mayGuess = (this.#settings.prompt_lookup ?? true) && !sequence.needsCheckpoints && !sampling.repeatPenalty;
    const writer = new TokenWriter(this.loaded, prompt, sampling, mayGuess);
    const closing = this.#vocabulary.tokenize(`\n${this.#thinking?.close}\n\n`, false);
    writer.grammar = await grammar(this.#thinking);
    try {
      while (tokens.length < limit && !signal.aborted) {
        if (reader.isThinking && tokens.length >= budget && tokens.length + closing.length < limit) {
          writer.force(closing);
          closing.forEach(add);
          writer.grammar = await grammar(undefined);
        }
        const until = reader.isThinking && tokens.length < budget ? Math.min(budget, limit) : limit;
        const next = await writer.next(until - tokens.length);
        if (next.length === 0) return { tokens, reason: 'stop' };
        next.forEach(add);
      }
      return { tokens, reason: 'length' };
    } finally {
      await writer.close();
    }
  }
}
