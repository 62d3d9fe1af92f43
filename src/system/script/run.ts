// Runs a script in QuickJS, in a worker that can be ended at any moment.
import { setMaxListeners } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../core/errors.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { SCRIPT_LIMITS, type ScriptLimits, type ScriptOutcome } from '../../core/script.ts';
import { packagePath } from '../paths.ts';
import { computedTooLong, type Ending, type FromWorker, type Reply, type Request, type ToWorker } from './protocol.ts';

export interface Script {
  /** The body of an async function. */
  code: string;
  /** Code that runs before it, and does not count in its line numbers. */
  prelude?: string;
  globals?: JsonObject;
  /**
   * Answers `ox.a.b(1, 2)`, as `['a', 'b']` and `[1, 2]`. The script can catch what it throws. `signal` aborts when
   * the script has failed or was stopped, and the call must then end promptly.
   */
  call(path: string[], args: Json[], signal: AbortSignal): Promise<Json | undefined>;
  limits?: Partial<ScriptLimits>;
  signal: AbortSignal;
  /** While it holds, the time does not count. */
  isAsking?(): boolean;
  onPrint?(text: string): void;
}

interface Thread {
  worker: Worker;
  /** See `Machine`. */
  deadline: Float64Array;
  idleTimer?: NodeJS.Timeout;
}

const TICK_MS = 100;
/** QuickJS stops a script by itself and names the line, unless one built-in function keeps it busy. */
const GRACE_MS = 1000;
const IDLE_MS = 5 * 60_000;
/** One for a script, and one for a script that it calls. */
const MAX_IDLE = 2;
/** Large enough that QuickJS meets the limit of its own stack first. */
const STACK_MB = 32;

const idle: Thread[] = [];

function retire(thread: Thread): void {
  if (idle.includes(thread)) idle.splice(idle.indexOf(thread), 1);
  void thread.worker.terminate();
}

function takeThread(): Thread {
  const waiting = idle.pop();
  clearTimeout(waiting?.idleTimer);
  if (waiting) return waiting;
  const deadline = new Float64Array(new SharedArrayBuffer(8));
  const options = { env: {}, workerData: deadline, resourceLimits: { stackSizeMb: STACK_MB } };
  const thread = { worker: new Worker(packagePath('dist', 'script.js'), options), deadline };
  thread.worker.on('error', () => retire(thread));
  return thread;
}

function keep(thread: Thread): void {
  thread.worker.unref();
  thread.idleTimer = setTimeout(retire, IDLE_MS, thread).unref();
  if (idle.push(thread) > MAX_IDLE) retire(thread);
}

/** Starts a worker for a script that is on its way. */
export function expectScript(): void {
  if (idle.length === 0) keep(takeThread());
}

/**
 * It never throws, and settles only when every call of the script has ended. An abort is a failure. Scripts may run
 * side by side, and one within a call of another.
 */
export async function runScript(script: Script): Promise<ScriptOutcome> {
  const { code, prelude = '', globals = {}, signal } = script;
  const interrupted = { failure: { message: 'It was interrupted.' } };
  if (signal.aborted) return { ...interrupted, printed: '' };
  const limits = { ...SCRIPT_LIMITS, ...script.limits };
  const thread = takeThread();
  const { worker, deadline } = thread;
  const post = (message: ToWorker): void => worker.postMessage(message);
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const open = new Set<Promise<void>>();
  let printed = '';
  let isReusable = false;
  let settle: (ending: Ending) => void;
  const ended = new Promise<Ending>((resolve) => {
    settle = resolve;
  });
  const fail = (message: string): void => settle({ failure: { message } });

  const replies: Reply[] = [];
  const sendReplies = (): void => {
    if (!over.signal.aborted) post({ type: 'replies', replies: replies.splice(0) });
  };
  async function answer({ id, json }: Request): Promise<void> {
    let reply: Reply;
    try {
      const [path, args] = JSON.parse(json) as [string[], Json[]];
      reply = { id, json: JSON.stringify(await script.call(path, args, over.signal)) };
    } catch (error) {
      reply = { id, error: messageOf(error) };
    }
    if (replies.push(reply) === 1) setImmediate(sendReplies);
  }
  const onMessage = (message: FromWorker): void => {
    if (message.type === 'calls') {
      for (const request of message.calls) {
        const call = answer(request).then(() => void open.delete(call));
        open.add(call);
      }
    } else if (message.type === 'print') {
      printed += message.text;
      script.onPrint?.(message.text);
    } else {
      isReusable = !message.isSpent;
      settle(message);
    }
  };
  const onError = (error: Error): void => fail(`The script engine failed: ${error.message}`);
  const onAbort = (): void => settle(interrupted);
  let spentMs = 0;
  const clock = setInterval(() => {
    if (!script.isAsking?.()) spentMs += TICK_MS;
    const due = deadline[0] as number;
    if (due > 0 && Date.now() > due + GRACE_MS) fail(computedTooLong(limits));
    if (spentMs > limits.totalMs) fail(`Stopped after ${limits.totalMs / 1000} s in all. Do less in one run.`);
  }, TICK_MS);

  worker.on('message', onMessage).on('error', onError);
  signal.addEventListener('abort', onAbort);
  post({ type: 'run', code, prelude, globals: JSON.stringify(globals), limits });
  const { json, failure } = await ended;
  clearInterval(clock);
  signal.removeEventListener('abort', onAbort);
  worker.off('message', onMessage).off('error', onError);
  over.abort();
  (isReusable ? keep : retire)(thread);
  await Promise.all(open);
  return failure ? { printed, failure } : { printed, value: json === undefined ? undefined : JSON.parse(json) };
}
