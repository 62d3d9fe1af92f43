const MAX_STEPS = 500;
const MAX_CHARS = 16_000_000;

export interface TextState {
  text: string;
  caret: number;
}

/** Earlier and undone states of a text. The oldest are forgotten. */
export class UndoStack {
  #earlier: TextState[] = [];
  #undone: TextState[] = [];

  /** To be called before a change. */
  record(state: TextState): void {
    this.#undone = [];
    this.#earlier.push(state);
    let chars = 0;
    const isBeyondLimits = ({ text }: TextState, at: number): boolean => {
      chars += text.length;
      return chars > MAX_CHARS + state.text.length || this.#earlier.length - at > MAX_STEPS;
    };
    this.#earlier.splice(0, this.#earlier.findLastIndex(isBeyondLimits) + 1);
  }

  step(direction: 'undo' | 'redo', current: TextState): TextState {
    const [from, to] = direction === 'undo' ? [this.#earlier, this.#undone] : [this.#undone, this.#earlier];
    const state = from.pop();
    if (state) to.push(current);
    return state ?? current;
  }
}
