// What Oxbow and the process that runs llama.cpp say to each other.
import type { OverflowSizes, ProviderFailure } from '../../core/errors.ts';
import type { EmbeddedModel, ModelEvent, ModelRequest } from '../../core/model.ts';
import type { Gpu } from '../../system/device-gpu.ts';

export interface EngineSetup {
  model: EmbeddedModel;
  /** The GGUF. */
  file: string;
  /** Holds node-llama-cpp's `node_modules`. */
  runtimeFolder: string;
  stateFolder: string;
  /** Unless the user has set it, it shrinks when memory is short. */
  contextWindow: number;
  threads: number;
  gpu: Gpu['kind'] | false;
}

export interface EngineJob {
  /** `read` only reads what the next request is sure to start with, and `count` reads nothing. */
  type: 'generate' | 'read' | 'count';
  request: ModelRequest;
}

/** Closing the channel is the last command: the process saves its state and ends. */
export type EngineCommand =
  /** The first command, and only once. */
  | { type: 'setup'; setup: EngineSetup }
  /** Jobs run one at a time, in order. A count waits only for the model to load. */
  | (EngineJob & { id: number })
  | { type: 'abort'; id: number };

export type EngineReport =
  /** Without an id it is for every job: the progress of the load that they all wait for. */
  | { id?: number; event: ModelEvent }
  | { id: number; isDone: true; tokens?: number }
  /** Any failure but an overflow leaves the process unfit for another job. */
  | { id: number; failure: ProviderFailure; message: string; sizes?: OverflowSizes };
