import type { Progress } from './model.ts';
import type { Choice } from './question.ts';

export type VoiceSetting = 'model' | 'language' | 'microphone';

export type DictationState =
  /** `level` runs from 0 to 1. */
  { phase: 'recording'; microphone: string; seconds: number; level: number } | { phase: 'transcribing'; share: number };

export interface DictationControls {
  /** Ends the recording, and starts its transcription. */
  finish: AbortSignal;
  /** Discards it. */
  signal: AbortSignal;
  onState(state: DictationState): void;
}

export interface Dictated {
  text: string;
  /** Why there is no text, or why the recording ended early. */
  warning?: string;
}

/** Dictation on the machine that has the terminal. It is no service of a session, whose host may be elsewhere. */
export interface Voice {
  /** What `install` would download. */
  missing(): { label: string; bytes: number }[];
  /** It finds out that there is no microphone before it fetches anything large. */
  install(transfer: { onProgress(progress: Progress): void; signal: AbortSignal }): Promise<void>;
  dictate(controls: DictationControls): Promise<Dictated>;
  choices(setting: VoiceSetting): Promise<{ choices: Choice[]; selected: string }>;
  /** Stores it in the user's settings, and gives it as it was stored. */
  set(setting: VoiceSetting, value: string): Promise<string>;
  /** False when no model was loaded. */
  unload(): boolean;
}
