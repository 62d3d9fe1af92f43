/** A menu below the draft that offers to finish what is being typed. */
export interface Completer {
  /** The draft has changed by typing. */
  update(): void;
  close(): void;
  /** False when the key is left to the draft. */
  press(name: string): boolean;
  /** None while it has nothing to say. */
  rows(width: number, maxRows: number): string[];
  /** Settles once the key `name` would act on the right entries. Undefined if it would now. */
  readyFor?(name: string): Promise<unknown> | undefined;
}
