// The contract between the undo commands and the store of checkpoints.
import type { FileChange, FileVersions, TurnChanges } from '../../core/changes.ts';
import type { Effect } from '../../core/permission.ts';

export interface CheckpointLabel {
  /** The id of its turn. */
  id: string;
  sessionId: string;
  /** The start of the turn's prompt, on one line. */
  title: string;
}

/** What one turn changed. A turn that changed nothing has none. */
export interface Checkpoint extends CheckpointLabel, TurnChanges {
  /** ISO 8601. */
  at: string;
  /** The id of the restore that took it back, while it is undone. */
  undoneBy?: string;
}

/** Follows one turn. */
export interface Recorder {
  /** Starts the look at the workspace in the background, unless the workspace has never been changed. */
  prepare(): void;
  /** Starts the last check in the background. A further command voids it. */
  prepareEnd(): void;
  /** Keeps what a call with these effects could change. The function that it gives marks the call's end. */
  beforeChange(effects: readonly Effect[], signal: AbortSignal): Promise<() => void>;
  /** Stores the checkpoint. After a crash, the next use of the store completes it instead. */
  finish(): Promise<TurnChanges | undefined>;
}

export interface RestoreStep extends FileChange {
  /** The change may not be the turn's. */
  isUnsure?: boolean;
  /** Both versions, for a diff, where they are text of a modest size. A missing file is empty. */
  texts(): { now: string; restored: string } | undefined;
}

export interface RestoreResult {
  /** The files that it restored. `kind` says what restoring did to each. */
  restored: FileChange[];
  /** What it left as it is: changed since the preview, or not writable. */
  failed: { path: string; why: string }[];
}

/** What a restore would do. Making one changes nothing. */
export interface RestorePlan {
  /** The checkpoints that it takes back, or brings back. */
  checkpoints: Checkpoint[];
  /** `kind` says what restoring does to the file. */
  steps: RestoreStep[];
  /** Files that something else has changed since. They are left, unless `apply` overwrites them. */
  conflicts: RestoreStep[];
  uncovered: string[];
  /** Keeps whatever it replaces, so that `planRedo` can bring it back, after a restart too. */
  apply(options: { id: string; overwritesConflicts: boolean }): Promise<RestoreResult>;
}

/** One workspace's checkpoints. Several processes may use them at once. */
export interface Checkpoints {
  record(label: CheckpointLabel): Recorder;
  /** Oldest first, of every session. */
  list(): Promise<Checkpoint[]>;
  /** Every file that the turn with this id changed. */
  versions(id: string): Promise<FileVersions[]>;
  /** Takes back the checkpoints with these ids. Ids of turns that changed nothing, or are undone, are skipped. */
  planUndo(ids: readonly string[]): Promise<RestorePlan>;
  /** Reverses the restore that was applied with this id. Its own `apply` ignores `id`. */
  planRedo(restoreId: string): Promise<RestorePlan>;
  /** The ids of the restores that can be reversed, oldest first. */
  restores(): Promise<string[]>;
  /** Those of `paths`, or of what lies in them, that exist and that no checkpoint could bring back. A few at most. */
  uncovered(paths: readonly string[]): Promise<string[]>;
  dispose(): void;
}

export interface CheckpointOptions {
  /** The workspace, and the added folders after it. */
  folders: string[];
  /** The workspace's own folder of the store. Its siblings belong to other workspaces. */
  storeDir: string;
  /** Never recorded, even where they lie in the workspace. */
  ownFolders: string[];
  /** It lies in one of `ownFolders`, and what a call names in it is recorded all the same. */
  artifactsFolder?: string;
  /** Whether a command that an earlier call started may still be changing files. */
  hasBackgroundJobs(): boolean;
}
