import type { Feature } from '../../core/feature.ts';

export interface Chat {
  id: string;
  title: string;
  updatedAt: Date;
  /** What the user and the model said, as Markdown. */
  text(): Promise<string>;
}

export interface CodeModeOptions {
  root: string;
  /** Those that may add to `ox`. */
  features(): readonly Feature[];
  /** The skills that the model may use. */
  skills(): { name: string; folder: string }[];
  /** The workspace's other sessions, newest first. */
  chats(): Chat[];
}
