// The process that runs llama.cpp. Its stderr is a log that only Oxbow reads.
import { messageOf, ProviderError } from '../../core/errors.ts';
import type { ModelEvent, Progress } from '../../core/model.ts';
import { Engine } from './engine.ts';
import { loadModel } from './load.ts';
import type { EngineCommand, EngineJob, EngineReport, EngineSetup } from './protocol.ts';

/** For the batch in hand and the saving of the state, once Oxbow has gone. */
const LEAVE_WITHIN_MS = 30_000;

const aborts = new Map<number, AbortController>();
let setup: EngineSetup;
let loading: Promise<Engine> | undefined;
let engine: Engine | undefined;
let queue = Promise.resolve();

const report = (message: EngineReport): void => void process.send?.(message, () => {});
// An orderly exit would wait for native code.
const die = (): boolean => process.kill(process.pid, 'SIGKILL');

async function run(id: number, { type, request }: EngineJob, signal: AbortSignal): Promise<void> {
  const emit = (event: ModelEvent): void => report({ id, event });
  const onLoadProgress = (progress: Progress): void => report({ event: { type: 'progress', ...progress } });
  try {
    loading ??= loadModel(setup, onLoadProgress).then((loaded) => new Engine(loaded, setup));
    engine = await loading;
    if (type === 'count') return report({ id, isDone: true, tokens: engine.count(request) });
    if (!signal.aborted) await engine[type](request, emit, signal);
    report({ id, isDone: true });
  } catch (error) {
    console.error(error);
    if (error instanceof ProviderError) {
      report({ id, failure: error.failure, message: error.message, sizes: error.sizes });
    } else report({ id, failure: 'fatal', message: `llama.cpp failed: ${messageOf(error)}` });
  } finally {
    aborts.delete(id);
  }
}

function leave(): void {
  if (!engine) die();
  setTimeout(die, LEAVE_WITHIN_MS);
  for (const job of aborts.values()) job.abort();
  void queue.then(() => engine?.save()).finally(die);
}

// llama.cpp creates the files of saved states itself.
process.umask(0o077);
process.stderr.on('error', () => {});
// The channel closes however Oxbow ends.
process.on('disconnect', leave);
if (!process.connected) die();

process.on('message', (command: EngineCommand) => {
  if (command.type === 'setup') setup = command.setup;
  else if (command.type === 'abort') aborts.get(command.id)?.abort();
  else {
    const controller = new AbortController();
    aborts.set(command.id, controller);
    const start = (): Promise<void> => run(command.id, command, controller.signal);
    if (command.type === 'count') void start();
    else queue = queue.then(start);
  }
});
