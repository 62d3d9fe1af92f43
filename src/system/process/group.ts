import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';
import { openPipe } from './pipe.ts';
import { windowsProgram } from './shell.ts';
import { asWatchedSession, setWatched, signalStrays } from './watchdog.ts';

export interface Launch {
  file: string;
  /** `isMerged` says whether stdout and stderr are one pipe already. If not, only the program can order them. */
  args(isMerged: boolean): string[];
  cwd: string;
  env: Record<string, string>;
  /** It gets all the input and output. */
  terminal?: OwnTerminal;
}

/** A pty for one program. */
export interface OwnTerminal {
  start(launch: Launch): Promise<ProcessGroup>;
  /** In the place of `start`: the path of its device, for a program that is started some other way. */
  device(): Promise<string>;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A program and all that it starts: no terminal but a pty of its own, and no life after Oxbow's. */
export interface ProcessGroup {
  /** The program has exited and its output is delivered. What it started may live on. */
  exited: Promise<void>;
  /** Nothing is left of the group. */
  ended: Promise<void>;
  isAlive(): boolean;
  /** How the program exited, once it has. */
  exit(): Exit | undefined;
  /** Asks the group to end, at once, and kills what is left after a moment. */
  stop(): Promise<void>;
}

/** A program that is spoken to through its standard input and output. */
export interface StartedProgram {
  input: Socket;
  output: Socket;
  exited: Promise<Exit | undefined>;
  /** Ends all that it has started, too. */
  stop(): void;
}

export type StartProgram = (
  program: { command: string; args: string[]; env: Record<string, string> },
  onLog: (bytes: Buffer) => void,
) => Promise<StartedProgram>;

/** The first process of a group, wherever it runs. */
export interface Leader {
  exited: Promise<void>;
  exit(): Exit | undefined;
  /** Whether any process of its group is left. */
  hasMembers(): boolean;
  /** Whether its id has gone to a stranger. */
  isReplaced?(): boolean;
  signal(signal: 'TERM' | 'KILL'): void;
}

const IS_WINDOWS = process.platform === 'win32';
/** How long output may trail the program's exit, as that of `> >(tee log)` does. */
const TRAILING_OUTPUT_MS = 50;
const STOP_GRACE_MS = 500;
const POLL_MS = 500;

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

const exists = (pid: number): boolean => send(pid, 0);

function leaderOf(pid: number, exited: Promise<Exit>): Leader {
  let exit: Exit | undefined;
  return {
    exited: exited.then((how) => {
      exit = how;
    }),
    exit: () => exit,
    hasMembers: () => !IS_WINDOWS && exists(-pid),
    // The system reuses a pid only once its session is empty.
    isReplaced: () => exists(pid),
    signal(signal) {
      if (IS_WINDOWS && signal === 'TERM') {
        spawnSync(windowsProgram('taskkill.exe'), ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
      }
      send(-pid, `SIG${signal}`);
      signalStrays(pid, signal);
    },
  };
}

/** Waits for `event`, but not much longer than `ms`. What has already arrived is read before it gives up. */
function atMost(ms: number, event: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve), ms);
    void event.then(() => resolve(clearTimeout(timer)));
  });
}

export function supervise(leader: Leader, outputs: Socket[]): ProcessGroup {
  let isAlive = true;
  let isStopping = false;
  let poll: NodeJS.Timeout | undefined;
  let markEnded = (): void => {};
  const ended = new Promise<void>((resolve) => {
    markEnded = resolve;
  });
  const closed = Promise.all(outputs.map((output) => new Promise((resolve) => output.once('close', resolve))));

  function finish(): void {
    isAlive = false;
    clearInterval(poll);
    for (const output of outputs) output.destroy();
    markEnded();
  }

  function finishIfEmpty(): void {
    if (!isAlive || isStopping) return;
    if ((outputs.every((output) => output.destroyed) && !leader.hasMembers()) || leader.isReplaced?.()) finish();
  }

  const exited = leader.exited.then(async () => {
    await atMost(TRAILING_OUTPUT_MS, closed);
    finishIfEmpty();
    if (!isAlive || isStopping) return;
    for (const output of outputs) output.unref();
    poll = setInterval(finishIfEmpty, POLL_MS).unref();
  });

  /** What a program left behind is not our child, so only asking tells when it is gone. */
  async function leftoversGone(): Promise<void> {
    while (isAlive && leader.hasMembers()) await new Promise((resolve) => setTimeout(resolve, 20));
  }

  async function stop(): Promise<void> {
    isStopping = true;
    leader.signal('TERM');
    await atMost(STOP_GRACE_MS, Promise.all([leader.exit() ? leftoversGone() : exited, closed]));
    leader.signal('KILL');
    await atMost(STOP_GRACE_MS, exited);
    finish();
  }

  return {
    exited,
    ended,
    isAlive: () => isAlive,
    exit: leader.exit,
    stop() {
      if (isAlive && !isStopping) void stop();
      return ended;
    },
  };
}

export function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => child.once('exit', (code, signal) => resolve({ code, signal })));
}

/** The group of a process of the user's that leads a session. It ends with Oxbow, however that ends. */
export function superviseSession(pid: number, exited: Promise<Exit>, outputs: Socket[]): ProcessGroup {
  setWatched(pid, true);
  const group = supervise(leaderOf(pid, exited), outputs);
  void group.ended.then(() => setWatched(pid, false));
  return group;
}

/** Rejects with the system's error when the program cannot be started. */
export async function startGroup(launch: Launch, onOutput: (bytes: Buffer) => void): Promise<ProcessGroup> {
  if (launch.terminal) return launch.terminal.start(launch);
  const session = asWatchedSession(launch.env);
  const pipe = openPipe();
  const output = pipe?.writeFd ?? 'pipe';
  let child: ChildProcess;
  let reader: Socket | undefined;
  try {
    child = spawn(launch.file, launch.args(pipe !== undefined), {
      ...session,
      cwd: launch.cwd,
      stdio: ['ignore', output, output],
    });
  } finally {
    reader = pipe?.read().on('data', onOutput);
  }
  const { pid } = child;
  if (pid === undefined) throw await new Promise((resolve) => child.once('error', resolve));
  const outputs = reader ? [reader] : [child.stdout, child.stderr].map((end) => (end as Socket).on('data', onOutput));
  return superviseSession(pid, exitOf(child), outputs);
}
