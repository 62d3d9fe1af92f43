import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { codeOf, ExpectedError } from '../../core/errors.ts';
import type { Matches, TextQuery } from '../../core/files-service.ts';
import { inOrder } from '../../core/in-order.ts';
import { packagePath } from '../../system/paths.ts';
import type { Substitution, substitute } from './matching.ts';

export type MatchJob = { text: string } & ({ query: TextQuery } | Substitution);

const TIMEOUT_MS = 3000;
const IDLE_MS = 20_000;

/** Matches in a worker, since nothing else can stop a regex that backtracks for hours. */
export class Matcher {
  readonly #inOrder = inOrder();
  #worker?: Worker;
  #idling?: NodeJS.Timeout;

  find(text: string, query: TextQuery): Promise<Matches> {
    return this.#inOrder(() => this.#run({ text, query }));
  }

  substitute(text: string, { query, replacement, only }: Substitution): Promise<ReturnType<typeof substitute>> {
    return this.#inOrder(() => this.#run({ text, query, replacement, only }));
  }

  stop(): void {
    clearTimeout(this.#idling);
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #run<Result>(job: MatchJob): Promise<Result> {
    clearTimeout(this.#idling);
    let answer: { result: Result; failure?: string };
    try {
      if (!this.#worker) {
        this.#worker = new Worker(packagePath('dist', 'match.js'), { env: {} });
        await once(this.#worker, 'online');
      }
      this.#worker.postMessage(job);
      [answer] = await once(this.#worker, 'message', { signal: AbortSignal.timeout(TIMEOUT_MS) });
    } catch (error) {
      this.stop();
      if (codeOf(error) !== 'ABORT_ERR') throw error;
      throw new ExpectedError(`Stopped after ${TIMEOUT_MS / 1000} s. Try a simpler pattern.`);
    }
    this.#worker?.unref();
    this.#idling = setTimeout(() => this.stop(), IDLE_MS).unref();
    if (answer.failure) throw new ExpectedError(answer.failure);
    return answer.result;
  }
}
