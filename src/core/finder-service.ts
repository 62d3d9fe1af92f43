export interface FoundPaths {
  /** Best first, as a mention names them. A folder ends in a slash. */
  paths: string[];
  /** The files are still being listed, so asking again may find more. */
  isPartial: boolean;
  /** The query itself names a file or folder, ignored or not. */
  exists: boolean;
}

export interface Excerpt {
  lineCount: number;
  /** Those of the lines asked for that the file has. */
  lines: { number: number; text: string }[];
}

/** Finds files and folders by name, in the workspace and the added folders. Ignore rules apply. */
export interface FinderService {
  /** Starts to list the files anew. Until that ends, `find` answers from the last list. */
  refresh(): Promise<void>;
  find(query: string, limit: number): Promise<FoundPaths>;
  /** Undefined for what is not a text file of moderate size. */
  excerpt(path: string, lineNumbers: number[]): Promise<Excerpt | undefined>;
}

export interface SessionsService {
  /** The workspace's stored sessions but the open one, newest first. `age` is for display. */
  others(): Promise<{ id: string; title: string; age: string }[]>;
}
