// The matcher's worker.
import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../core/errors.ts';
import type { MatchJob } from './matcher.ts';
import { findMatches, substitute } from './matching.ts';

parentPort?.on('message', (job: MatchJob) => {
  try {
    parentPort?.postMessage({
      result: 'replacement' in job ? substitute(job.text, job) : findMatches(job.text, job.query),
    });
  } catch (error) {
    parentPort?.postMessage({ failure: messageOf(error).replace(/^Invalid regular expression: .*: /s, '') });
  }
});
