import type { Answer, Choice, Question } from '../core/question.ts';
import type { SessionEvent } from '../core/session.ts';

interface Open {
  id: number;
  question: Question;
  settle(answer: Answer | undefined): void;
}

/** Puts questions to the client, one at a time. */
export class Questions {
  #waiting: Open[] = [];
  #lastId = 0;

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  readonly ask = (question: Question, signal?: AbortSignal): Promise<Answer | undefined> =>
    new Promise((resolve) => {
      const withdraw = (): void => this.#withdraw(open);
      const settle = (answer: Answer | undefined): void => {
        signal?.removeEventListener('abort', withdraw);
        resolve(answer);
      };
      const open = { id: ++this.#lastId, question, settle };
      signal?.addEventListener('abort', withdraw);
      if (this.#waiting.push(open) === 1) this.#showNext();
    });

  readonly isAsking = (): boolean => this.#waiting.length > 0;

  /** Gives a partial question all its choices, unless it is closed. */
  readonly complete = (question: Question, choices: Choice[]): void => {
    const open = this.#waiting.find((other) => other.question === question);
    if (!open) return;
    open.question = { ...question, choices, isPartial: false };
    if (open === this.#waiting[0]) this.emit({ type: 'question_choices', id: open.id, choices });
  };

  /** An answer to a closed question, or with a choice that was not offered, is ignored. */
  answer(id: number, answer: Answer | undefined): void {
    const [open] = this.#waiting;
    if (open?.id !== id || (answer && !open.question.choices.some((choice) => choice.id === answer.choice))) return;
    this.#waiting.shift();
    this.emit({ type: 'question_closed', id });
    open.settle(answer);
    this.#showNext();
  }

  dismissAll(): void {
    for (const unseen of this.#waiting.splice(1)) unseen.settle(undefined);
    if (this.#waiting[0]) this.answer(this.#waiting[0].id, undefined);
  }

  #withdraw(open: Open): void {
    const at = this.#waiting.indexOf(open);
    if (at === 0) this.answer(open.id, undefined);
    else this.#waiting.splice(at, 1)[0]?.settle(undefined);
  }

  #showNext(): void {
    const [next] = this.#waiting;
    if (next) this.emit({ type: 'question', id: next.id, question: next.question });
  }
}
