import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { codeOf, ExpectedError } from '../../core/errors.ts';
import { packagePath } from '../../system/paths.ts';
import type { Download } from '../../system/web/download.ts';
import type { EngineName } from './options.ts';
import type { Body, PageText } from './page-text.ts';
import type { Results } from './results.ts';

export type ReadJob = Body & { engine?: EngineName };

const TIMEOUT_MS = 20_000;
const MAX_HEAP_MB = 512;

/** Parses one response in a worker, so that no page can hold up the screen or keep its memory afterwards. */
export class Reader {
  /** It loads while the response is on its way. */
  readonly #worker = new Worker(packagePath('dist', 'web.js'), {
    env: {},
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  }).on('error', () => {});

  constructor(private readonly signal: AbortSignal) {}

  page(download: Download): Promise<PageText> {
    return this.#read(download);
  }

  results(download: Download, engine: EngineName): Promise<Results> {
    return this.#read(download, engine);
  }

  close(): void {
    void this.#worker.terminate();
  }

  async #read<Result>({ url, headers, bytes }: Download, engine?: EngineName): Promise<Result> {
    const unreadable = (why: string): Error => new ExpectedError(`Cannot read what ${url.host} sent. ${why}`);
    const job: ReadJob = { bytes, contentType: headers['content-type'], url: url.href, engine };
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), TIMEOUT_MS);
    let answer: { result: Result; failure?: string };
    try {
      this.#worker.postMessage(job);
      [answer] = await once(this.#worker, 'message', { signal: AbortSignal.any([this.signal, controller.signal]) });
    } catch (error) {
      if (!controller.signal.aborted && codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw unreadable(`It takes over ${TIMEOUT_MS / 1000} s or ${MAX_HEAP_MB} MB to convert. Use another source.`);
    } finally {
      clearTimeout(timer);
    }
    if (answer.failure) throw unreadable(`${answer.failure} Use another source, or download it with a command.`);
    return answer.result;
  }
}
