// Each call has a new shell, in which `jobs`, `wait %1` and `kill %1` would mean nothing. We answer them ourselves,
// so the model can manage what it left running with words that it already knows.
import { ExpectedError } from '../../core/errors.ts';
import type { JobHandle } from '../../core/job.ts';
import { oneLine } from '../../core/text.ts';
import type { RunContext, ToolOutput } from '../../core/tool.ts';
import { redact } from '../../system/secrets/redact.ts';
import { follow, type Job } from './job.ts';
import { describeExit, formatElapsed, type Outcome, report } from './report.ts';

export interface JobRequest {
  verb: 'jobs' | 'wait' | 'kill';
  id: number | undefined;
}

const MAX_RUNNING = 32;
const MAX_ENDED_KEPT = 16;

export function parseJobRequest(command: string): JobRequest | undefined {
  const match = /^(jobs|wait|kill)(?: -\w+)?(?: %(\d+))?$/.exec(command.trim());
  if (!match || (match[1] !== 'jobs' && !match[2])) return undefined;
  return { verb: match[1] as JobRequest['verb'], id: match[2] ? Number(match[2]) : undefined };
}

function stateOf({ group, startedAt }: Job): string {
  if (group.isAlive()) return `running for ${formatElapsed(Date.now() - startedAt)}`;
  const exit = group.exit();
  return exit && exit.code !== 0 ? `ended, ${describeExit(exit)}` : 'ended';
}

export class BackgroundJobs {
  private readonly jobs = new Map<number, Job>();
  private lastId = 0;

  checkRoom(): void {
    if ([...this.jobs.values()].filter((job) => job.group.isAlive()).length < MAX_RUNNING) return;
    throw new ExpectedError(`${MAX_RUNNING} jobs are running already. See \`jobs\`, and stop one with \`kill %N\`.`);
  }

  all(): [id: number, job: Job][] {
    return [...this.jobs];
  }

  handles(): JobHandle[] {
    return this.all().map(([id, job]) => ({
      id: `%${id}`,
      command: job.command,
      isRunning: job.group.isAlive(),
      state: stateOf(job) + (job.screen ? ', interactive' : ''),
      output: async () => redact((await job.screen?.peek()) ?? job.capture.recent()),
      stop: () => job.group.stop(),
    }));
  }

  /** Returns the job's id. */
  keep(job: Job): number {
    const ended = [...this.jobs].filter(([, other]) => !other.group.isAlive());
    for (const [id] of ended.slice(0, -MAX_ENDED_KEPT)) this.jobs.delete(id);
    this.jobs.set(++this.lastId, job);
    return this.lastId;
  }

  /** Returns what the model needs to know about the new job. */
  add(job: Job): Outcome {
    const id = this.keep(job);
    return {
      summary: `job %${id} running`,
      note: `Running in the background. Run \`jobs %${id}\` for new output, \`wait %${id}\` to wait for its end, \`kill %${id}\` to stop it`,
    };
  }

  async answer({ verb, id }: JobRequest, timeoutS: number, context: RunContext): Promise<ToolOutput> {
    if (id === undefined) {
      const text = this.list();
      return { text, display: { kind: 'output', text } };
    }
    const job = this.jobs.get(id);
    if (!job) throw new ExpectedError(`There is no job %${id}. Jobs end when Oxbow exits.\n${this.list()}`);
    const startedAt = Date.now();
    const isStopping = verb === 'kill' && job.group.isAlive();
    if (isStopping) await job.group.stop();
    if (verb === 'wait') await follow(job, job.group.ended, timeoutS, context);
    await job.screen?.read();
    const state = isStopping ? 'stopped' : stateOf(job);
    const isError = verb !== 'kill' && !job.group.isAlive() && job.group.exit()?.code !== 0;
    const outcome = { summary: state, note: `Job %${id}: ${state}`, isError };
    return report(job, outcome, Date.now() - startedAt, context.maxChars);
  }

  private list(): string {
    const lines = [...this.jobs].map(([id, job]) => `%${id} ${stateOf(job)}: ${oneLine(job.command, 60)}`);
    return lines.join('\n') || 'No background jobs.';
  }
}
