import type { ServerKind } from '../../core/model.ts';

export interface ServedModel {
  id: string;
  /** The window that it is loaded with, or will be. Never the one that it was trained for. */
  contextWindow?: number;
  /** What a gateway's list says, which can be the window that it was trained for. */
  listedWindow?: number;
  isLoaded?: boolean;
  /** How many conversations the server holds for it at once. */
  slots?: number;
  /** Whether the server passes tools on to it, and images. */
  takesTools?: boolean;
  takesImages?: boolean;
  /** Ollama forwards its requests to a hosted service. */
  isRemote?: boolean;
}

/** What a server says about itself. */
export interface ServerReport {
  kind?: ServerKind;
  /** Those that can chat. */
  models: ServedModel[];
  /** The entry of the model that was asked about, and its window. */
  model?: ServedModel;
  contextWindow?: number;
  isOnCpu?: boolean;
  /** The address that answered. Undefined when none did, or none was asked. */
  baseUrl?: string;
  /** It answers 503 until its model is in memory. */
  isLoading?: boolean;
  /** It answers 401 or 403. */
  wantsKey?: boolean;
  /** Absent where the server holds its model for as long as it runs. */
  unload?(): Promise<void>;
}

/** An entry of `/v1/models`, with what the various servers add to it. */
export interface ListedModel {
  id: string;
  owned_by?: string;
  max_model_len?: number;
  context_length?: number;
  context_window?: number;
  max_input_tokens?: number;
  meta?: { n_ctx?: number } | null;
  /** Only from llama-server's router. */
  status?: { value?: string; args?: string[] };
}
