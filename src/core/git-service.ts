import type { DiffHunk } from './display.ts';

/** Where a change lies: in the working tree, in a commit, or in a turn's checkpoint. */
export type Area = 'conflict' | 'staged' | 'unstaged' | 'untracked' | 'commit' | 'turn';

export interface ChangedFile {
  area: Area;
  /** The id of its commit or turn. */
  source?: string;
  /** From the workspace. */
  path: string;
  /** What it was renamed from. */
  from?: string;
  /** As in `git status --short`. */
  letter: 'M' | 'T' | 'A' | 'D' | 'R' | 'C' | 'U' | '?';
  /** What a diff would not tell, such as the kind of a conflict. */
  note?: string;
  /** A submodule, or an untracked repository. */
  isRepository?: boolean;
}

export interface FileList {
  files: ChangedFile[];
  /** Files past the limit of a list. */
  omitted: number;
}

export interface WorkingTree extends FileList {
  /** Why git has nothing to say here: there is no repository, or no git. */
  problem?: string;
  branch?: string;
  commit?: string;
  ahead?: number;
  behind?: number;
  operation?: string;
  /** It changes whenever a diff may have. */
  stamp: string;
}

export interface FileDiff {
  hunks: DiffHunk[];
  /** What its lines do not show: a new mode, a binary file, other line endings. */
  notes: string[];
  /** Names exactly what is shown. */
  version: string;
}

export interface LineCount {
  area: Area;
  path: string;
  added: number;
  removed: number;
}

export interface Commit {
  id: string;
  author: string;
  /** ISO 8601. */
  at: string;
  /** The branches and tags that point at it. */
  refs: string;
  subject: string;
  body: string;
}

export interface PastChanges {
  id: string;
  /** The start of the turn's prompt. */
  title: string;
  isUndone: boolean;
  /** What it changed that no checkpoint holds. */
  uncovered: string[];
}

/** A file, or one of its hunks, as the user saw it. An action on it is refused once it has changed. */
export interface Shown {
  file: ChangedFile;
  version: string;
  hunk?: number;
}

export interface GitService {
  changes(): Promise<WorkingTree>;
  diff(file: ChangedFile): Promise<FileDiff>;
  /** Of a commit, or else of the working tree. They take longer than the list. */
  lineCounts(commit?: string): Promise<LineCount[]>;
  /** Newest first. */
  history(skip: number, count: number): Promise<Commit[]>;
  commitFiles(commit: string): Promise<FileList>;
  /** This session's turns that changed files, newest first. They need no repository. */
  turns(): Promise<PastChanges[]>;
  turnFiles(turn: string): Promise<FileList & { counts: LineCount[] }>;
  stage(shown: Shown): Promise<void>;
  unstage(shown: Shown): Promise<void>;
  /** All but conflicts and untracked repositories. */
  stageAll(): Promise<void>;
  unstageAll(): Promise<void>;
  /** Takes an unstaged change out of the file, or deletes an untracked file. What was there is kept. */
  revert(shown: Shown): Promise<void>;
  /** Reverses the latest revert. If the file has changed since, it stays, and what was kept is put at `beside`. */
  undoRevert(): Promise<{ path: string; beside?: string } | undefined>;
}
