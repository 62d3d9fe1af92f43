import type { Effort } from './model.ts';
import type { Mode } from './permission.ts';

/** For a client that shows the model and the mode as controls of its own. Nothing here changes the user's settings. */
export interface SetupService {
  /** Those of the settings, of keys, and of this machine. `detail` is for display. */
  models(): Promise<{ name: string; detail: string }[]>;
  /** Between turns only. */
  useModel(name: string): Promise<void>;
  /** Between turns only. Without a level, the server decides. */
  setEffort(effort?: Effort): Promise<void>;
  setMode(change: Partial<Mode>): Promise<void>;
  /** Whether the workspace has files that the user has neither trusted nor refused. */
  awaitsTrust(): Promise<boolean>;
  /** Between turns, asks about those files. Once they are trusted, the same session is `opened` again. */
  settleTrust(): Promise<void>;
  /** Without a model, takes that of a provider's key or of a running server, or fails and says how to set one up. */
  ensureModel(): Promise<void>;
}
