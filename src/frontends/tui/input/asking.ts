import type { Answer, Question } from '../../../core/question.ts';
import { keyName, type Press } from './keys.ts';
import { QuestionCard } from './question-card.ts';

/** A question that opens by itself takes no answer for this long, */
export const ARM_MS = 250;
/** nor until the user has stopped typing for this long. */
const TYPING_PAUSE_MS = 800;

export interface OpenQuestion {
  card: QuestionCard;
  /** The engine's, where it is not the REPL's own. */
  id?: number;
  isBodyPrinted: boolean;
  settle(answer: Answer | undefined): void;
}

/** The open questions, of which the newest is seen, and the guard against keys that were not meant for it. */
export class Asking {
  /** When the draft last changed. */
  typedAt = 0;
  #questions: OpenQuestion[] = [];
  #arming?: NodeJS.Timeout;
  #guardedAt = 0;

  constructor(private readonly redraw: () => void) {}

  get current(): OpenQuestion | undefined {
    return this.#questions.at(-1);
  }

  get isArmed(): boolean {
    return this.#arming === undefined;
  }

  get #isTyping(): boolean {
    return Date.now() - Math.max(this.typedAt, this.#guardedAt) < TYPING_PAUSE_MS;
  }

  /** One of the engine's waits behind the REPL's own, which the user is in the middle of. */
  open(question: Question, id: number | undefined, settle: (answer: Answer | undefined) => void): OpenQuestion {
    const card = new QuestionCard(question, (answer) => {
      this.#close((other) => other === open);
      settle(answer);
    });
    const open = { card, id, isBodyPrinted: false, settle };
    if (id === undefined) this.#questions.push(open);
    else this.#questions.unshift(open);
    if (id !== undefined && this.current === open) this.rearm();
    return open;
  }

  close(id: number): void {
    this.#close((open) => open.id === id);
  }

  /** The keys were busy with something else just now, so until they rest, not even Esc reaches the engine's question. */
  guard(): void {
    this.#guardedAt = Date.now();
    if (this.current) this.rearm();
  }

  closeEngines(): void {
    this.#close(({ id }) => id !== undefined);
  }

  dismissOwn(): void {
    for (const { id, settle } of this.#questions) if (id === undefined) settle(undefined);
    this.#close(({ id }) => id === undefined);
  }

  /** For when the current question comes into view. */
  rearm(): void {
    const { stopsTurn, warning } = this.current?.card.question ?? {};
    if (this.#isTyping || stopsTurn || warning) this.#armAfter(this.#isTyping ? TYPING_PAUSE_MS : ARM_MS);
  }

  /** `type` gets what was meant for the draft. */
  press(press: Press, type: (press: Press) => void): void {
    const name = keyName(press);
    // The Enter after a message that was typed at an approval must not be its yes.
    const isMessage = this.current?.card.question.stopsTurn && 'text' in press && this.current.card.ignores(press.text);
    if (!this.isArmed && this.current?.id !== undefined && Date.now() - this.#guardedAt < TYPING_PAUSE_MS) {
      if ('text' in press) type(press);
      this.guard();
    } else if ((this.isArmed && !isMessage) || this.current?.id === undefined || name === 'esc' || name === 'ctrl+c') {
      this.current?.card.press(press);
    } else if (isMessage || this.#isTyping || ('text' in press && press.text.length > 1)) {
      type(press);
      this.typedAt = Date.now();
      this.#armAfter(TYPING_PAUSE_MS);
    }
  }

  #close(test: (open: OpenQuestion) => boolean): void {
    const before = this.current;
    this.#questions = this.#questions.filter((open) => !test(open));
    if (this.current && this.current !== before) this.rearm();
  }

  #armAfter(delayMs: number): void {
    clearTimeout(this.#arming);
    this.#arming = setTimeout(() => {
      this.#arming = undefined;
      this.redraw();
    }, delayMs);
  }
}
