// Runs a session's subagents: how many at once, and whose turn it is to change files.
import { setMaxListeners } from 'node:events';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { CallContext, PreparedCall, ToolOutput } from '../../core/tool.ts';
import type { Apart, ApartRequest, Child, Definition, Parent, TaskInput } from './contract.ts';
import { Slots } from './slots.ts';
import { type Ending, Tracker } from './tracker.ts';
import { writeTurns } from './write-turns.ts';

const MAX_PER_TURN = 64;
const MAX_TITLE_CHARS = 60;

/** Of all sessions of this process, since they share the servers. */
const slotsByServer = new Map<string, Slots>();

interface Job {
  prompt: string;
  title: string;
  definition: Definition;
  usesWorktree: boolean;
  apart?: Apart;
}

export class Crew {
  readonly #writeLock = new Slots(1);
  readonly #children = new Set<Child>();
  /** Each subagent would give the same warnings about the workspace. */
  readonly #told = new Set<string>();
  #started = 0;
  #runningCalls = 0;

  constructor(private readonly parent: Parent) {}

  startTurn(): void {
    this.#started = 0;
    this.#told.clear();
  }

  /** The parent's own writes wait for its subagents to end. This is for what it changes within their calls. */
  lockForParent(signal: AbortSignal): Promise<() => void> | undefined {
    return this.#runningCalls > 0 ? this.#writeLock.take(signal) : undefined;
  }

  async prepare({ prompt, description, agent, worktree }: TaskInput): Promise<PreparedCall> {
    if (!prompt.trim()) throw new ExpectedError('prompt is empty. Say what the subagent is to do, and to report.');
    const definition = await this.parent.define(agent);
    const title = oneLine(description?.trim() || prompt, MAX_TITLE_CHARS);
    const usesWorktree = Boolean(worktree || definition.usesWorktree) && !definition.isReadOnly;
    return {
      subject: definition.name ? `${definition.name}: ${title}` : title,
      effects: [],
      run: async (context) => {
        this.#runningCalls++;
        try {
          return await this.#run({ prompt, title, definition, usesWorktree }, context);
        } finally {
          this.#runningCalls--;
        }
      },
    };
  }

  dispose(): void {
    for (const child of this.#children) child.dispose();
  }

  async #run(job: Job, context: CallContext): Promise<ToolOutput> {
    const { callId, signal } = context;
    if (this.#started === MAX_PER_TURN)
      throw new ExpectedError(`A turn may start ${MAX_PER_TURN} subagents. Do the rest yourself.`);
    setMaxListeners(0, signal);
    const identity = { id: callId, number: ++this.#started, agent: job.definition.name, title: job.title };
    const tracker = new Tracker(identity, this.parent, this.#told);
    const ending = await this.#whereItBelongs(job, tracker, context).catch(
      (error): Ending => (signal.aborted ? { outcome: 'cancelled' } : { outcome: 'failed', error: messageOf(error) }),
    );
    return tracker.finish(ending);
  }

  async #whereItBelongs(job: Job, tracker: Tracker, context: CallContext): Promise<Ending> {
    if (!job.usesWorktree || !this.parent.mayWrite()) return this.#whenServerIsFree(job, tracker, context.signal);
    const request: ApartRequest = {
      title: job.title,
      context,
      notify: (level, text) => tracker.follow({ type: 'notice', level, text }),
      progress: (doing) => tracker.update({ state: 'working', doing }),
    };
    let ending: Ending = { outcome: 'cancelled' };
    const handBack = await this.parent.inWorktree(request, async (apart) => {
      ending = await this.#whenServerIsFree({ ...job, apart }, tracker, context.signal);
      tracker.update({ doing: 'handing back' });
      return ending.outcome === 'completed';
    });
    return { ...ending, handBack };
  }

  /** A subagent keeps its slot to the end, since taking turns would cost each of them the server's cache at each step. */
  async #whenServerIsFree(job: Job, tracker: Tracker, signal: AbortSignal): Promise<Ending> {
    const { key, slots: size = Number.POSITIVE_INFINITY } = await this.parent.serverOf(job.definition, signal);
    const slots = slotsByServer.get(key) ?? new Slots(size);
    slotsByServer.set(key, slots);
    slots.size = size;
    if (slots.isFull) tracker.update({ state: 'queued', doing: 'waiting for the server' });
    const release = await slots.take(signal);
    try {
      return await this.#runChild(job, tracker, signal);
    } finally {
      // So that its end is told before the next one's start.
      setImmediate(release);
    }
  }

  async #runChild({ prompt, ...job }: Job, tracker: Tracker, signal: AbortSignal): Promise<Ending> {
    tracker.update({ state: 'working', doing: 'starting' });
    const onWait = (): void => tracker.update({ doing: 'waiting for its turn to write' });
    const child = await this.parent.open({
      ...job,
      callId: tracker.status.id,
      features: (mayChangeFiles) => (job.apart ? [] : [writeTurns({ lock: this.#writeLock, mayChangeFiles, onWait })]),
      emit: tracker.follow,
      ask: tracker.ask,
    });
    this.#children.add(child);
    try {
      return await child.run(prompt, signal);
    } finally {
      this.#children.delete(child);
      child.dispose();
    }
  }
}
