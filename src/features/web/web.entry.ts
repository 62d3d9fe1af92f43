// The reader's worker.
import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../core/errors.ts';
import { decode, pageText } from './page-text.ts';
import type { ReadJob } from './reader.ts';
import { readResults } from './results.ts';

parentPort?.once('message', ({ engine, ...body }: ReadJob) => {
  try {
    parentPort?.postMessage({ result: engine ? readResults(engine, decode(body).text) : pageText(body) });
  } catch (error) {
    parentPort?.postMessage({ failure: error instanceof RangeError ? 'It is too deeply nested.' : messageOf(error) });
  }
});
