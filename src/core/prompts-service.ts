/** What the user has sent in this workspace, for the Up key. */
export interface PromptsService {
  /** Oldest first. */
  list(): Promise<string[]>;
  add(text: string): Promise<void>;
}

/** What follows /login may be a key, so it is not kept. */
export const mayHoldKey = (text: string): boolean => /^\s*\/login\s+\S/i.test(text);
