import type { ChangedFile } from './git-service.ts';

/** Both lists are sorted. A name that is not UTF-8 holds lone surrogates. */
export interface FolderListing {
  folders: string[];
  files: string[];
  /** Those of the names that are symbolic links. */
  links: string[];
  /** It holds `.git`, which is not listed. */
  isRepository: boolean;
  /** The folder is large, and these are only some of its names. Asking again with `stamp` gives all. */
  isPartial?: boolean;
  /** Why it cannot be listed. */
  problem?: string;
  stamp: string;
}

export interface FileText {
  /** Without a BOM, and with its own line endings. */
  text: string;
  /** Why there is no text: the file is binary, gone or unreadable. */
  problem?: string;
  /** What sets it apart from plain UTF-8, such as `CRLF` or `first 8 MB of 2.0 GB`. */
  traits: string[];
  /** Its name is that of a file with keys. */
  isSecret: boolean;
  /** Names exactly what is shown. */
  version: string;
  stamp: string;
}

/** As in `git status --short`, where `!` is ignored. */
export type GitMark = ChangedFile['letter'] | '!';

/** Lines that differ from the last commit. What was `removed` stood after line `first`. */
export interface LineChange {
  kind: 'added' | 'changed' | 'removed';
  first: number;
  last: number;
}

/** A match lies within one line, and never holds its ending. */
export interface TextQuery {
  pattern: string;
  isRegex: boolean;
  matchesCase: boolean;
}

/** Offsets in the text, ascending. They may stop short of `count`. */
export interface Matches {
  starts: number[];
  ends: number[];
  count: number;
}

export interface Replacement {
  file: string;
  /** It is refused once the file is no longer this. */
  version: string;
  query: TextQuery;
  /** With a regex, `$1`, `$<name>`, `$&`, `\n` and `\t` have their meanings. */
  replacement: string;
  /** Only the matches that start at these offsets. */
  only?: number[];
}

/** The user's own look at files, and changes to them. Paths are absolute. */
export interface FilesService {
  /** Where a typed `PATH[:LINE]` leads, if anywhere. */
  locate(typed: string): Promise<{ path: string; isFolder: boolean; line?: number } | undefined>;
  /** Undefined while `stamp` still holds. */
  list(folder: string, stamp?: string): Promise<FolderListing | undefined>;
  /** Undefined while `stamp` still holds. */
  read(file: string, stamp?: string): Promise<FileText | undefined>;
  /** By path from `folder`. A folder that is untracked or ignored as a whole ends in a slash. */
  marks(folder: string): Promise<[path: string, mark: GitMark][]>;
  changedLines(file: string): Promise<LineChange[]>;
  /** It runs beside the caller, and gives up on a pattern that takes too long. */
  find(text: string, query: TextQuery): Promise<Matches>;
  /** `grewBy` is the change in the text's length. */
  replace(replacement: Replacement): Promise<{ count: number; grewBy: number }>;
  /** With any folders above it. */
  create(path: string, isFolder: boolean): Promise<void>;
  /** Never over something else. */
  rename(from: string, to: string): Promise<void>;
  /** What was there is kept. */
  delete(path: string): Promise<void>;
  /** What `undo` would take back. `what` completes "Take back …", and `at` is in ISO 8601. */
  lastChange(): Promise<{ what: string; at: string } | undefined>;
  /** Reverses the latest replace, rename or delete. Later work stays, and what was kept is then put at `beside`. */
  undo(): Promise<{ path: string; beside?: string; movedFrom?: string } | undefined>;
}
