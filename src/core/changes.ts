export interface FileChange {
  /** As the user would write it. */
  path: string;
  kind: 'added' | 'changed' | 'deleted';
  /** Lines, where both versions are text of a modest size. */
  added?: number;
  removed?: number;
}

/** What one turn did to files. It is stored in the session, so its lists hold at most 100 items each. */
export interface TurnChanges {
  files: FileChange[];
  /** How many there are in all. */
  count: number;
  /** What it changed that undo cannot bring back, such as `node_modules/` or a file that is too large. */
  uncovered: string[];
}

/** A file that a turn changed, with both its versions. */
export interface FileVersions extends FileChange {
  /** A side that did not exist is empty. One that is a folder, or over `maxBytes`, is missing. */
  read(maxBytes: number): { before?: Buffer; after?: Buffer };
}
