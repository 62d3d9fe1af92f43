import { breakAnywhere } from '../terminal/layout.ts';

const MAX_WAITING_CHARS = 2000;

interface Queued {
  line: string;
  isFinal: boolean;
  isPicture?: boolean;
}

/** The lines on their way into the terminal's scrollback. They leave in order, each once it is final. */
export class Scrollback {
  #queue: Queued[] = [];
  #endsInGap = true;

  constructor(
    private readonly terminal: { columns: number },
    readonly onReady: () => void,
  ) {}

  get width(): number {
    return this.terminal.columns;
  }

  /** The last line printed is an empty one, or there is none. */
  get endsInGap(): boolean {
    return this.#endsInGap;
  }

  get isWaiting(): boolean {
    return this.#queue.some(({ isFinal }) => !isFinal);
  }

  print(lines: readonly string[]): void {
    for (const line of lines) this.printLater(line);
  }

  /** Prints what `better` resolves to. Until then `line` stands in for it in the live region. */
  printLater(line: string, better?: Promise<string>): void {
    const queued = { line, isFinal: !better };
    this.#queue.push(queued);
    this.#endsInGap = line === '';
    void better?.then((final) => {
      Object.assign(queued, { line: final, isFinal: true });
      this.onReady();
    });
  }

  /** A sequence that draws over several rows, and so has no place in the live region. */
  printPicture(sequence: string): void {
    this.#queue.push({ line: sequence, isFinal: true, isPicture: true });
    this.#endsInGap = false;
  }

  /** An empty line, unless there is one already. */
  gap(): void {
    if (!this.#endsInGap) this.print(['']);
  }

  /** The text that can be written now. With `all`, nothing is waited for. */
  take(all = false): string {
    const waitingAt = all ? -1 : this.#queue.findIndex(({ isFinal }) => !isFinal);
    const ready = this.#queue.splice(0, waitingAt < 0 ? this.#queue.length : waitingAt);
    return ready.map(({ line }) => `${line}\n`).join('');
  }

  /** The last `count` rows of what `take` left. */
  waitingRows(count: number): string[] {
    return this.#queue
      .slice(-count)
      .filter(({ isPicture }) => !isPicture)
      .flatMap(({ line }) =>
        breakAnywhere(
          line
            .slice(0, MAX_WAITING_CHARS)
            .replace(/\x1b[^m]*$/, '')
            .replaceAll('\t', '    '),
          this.width,
        ),
      );
  }
}
