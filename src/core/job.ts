export interface JobStatus {
  command: string;
  isRunning: boolean;
  /** In words, such as "running for 5s". */
  state: string;
}

/** Something that runs in the background, for the user to look at and to stop. */
export interface JobHandle extends JobStatus {
  id: string;
  /** Its end, as plain text. It stays unread for the model. */
  output(): Promise<string>;
  stop(): Promise<void>;
}
