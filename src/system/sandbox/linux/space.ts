import fs from 'node:fs';
import path from 'node:path';
import { type Helper, startHelper } from './helper.ts';
import type { Programs } from './programs.ts';

/** A folder in memory, which only the space's first process and Oxbow see whole. */
export const SCRATCH = '/dev/scratch';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty', 'shm'];
const STOP_GRACE_MS = 500;

// As process 1 it takes no signal from inside, and the kernel kills all the others when it exits, which it does when
// Oxbow's end of its input closes.
const SCRIPT = 'exec 3>&-; echo ready; while read -r signal ids; do kill -s "$signal" -- $ids 2>/dev/null; done';

interface Member {
  pid: number;
  group: number;
  session: number;
}

/** What a session's commands share, whatever each may do with files: process ids, a loopback and a `/tmp`. */
export class Space {
  /** Those of the sandbox's own processes. One that started outside shows as 0. */
  readonly ownSessions = new Set([0]);

  private constructor(
    private readonly programs: Programs,
    private readonly holder: Helper,
    private readonly pid: number,
  ) {}

  static async open(programs: Programs): Promise<Space> {
    const holder = await startHelper(
      [
        programs.bwrap,
        ...['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--as-pid-1', '--info-fd', '3'],
        // With `--dev`, bubblewrap would move on to a second user namespace, from which the others cannot be joined.
        ...['--dev-bind', '/', '/', '--proc', '/proc', '--tmpfs', '/dev'],
        ...DEVICES.flatMap((name) => ['--dev-bind-try', `/dev/${name}`, `/dev/${name}`]),
        ...['tmp', 'shm'].flatMap((name) => ['--perms', '1777', '--dir', `${SCRATCH}/${name}`]),
        ...[programs.bash, '--norc', '-c', SCRIPT, 'oxbow-sandbox'],
      ],
      [],
    );
    return new Space(programs, holder, JSON.parse(holder.info)['child-pid']);
  }

  get isOpen(): boolean {
    const { exitCode, signalCode, stdin } = this.holder.child;
    return exitCode === null && signalCode === null && !stdin?.destroyed;
  }

  /** How Oxbow reaches a path of the space. */
  outside(file: string): string {
    return path.join(`/proc/${this.pid}/root`, file);
  }

  /** The start of a command line that runs a program in these of its namespaces. */
  enter(...namespaces: ('mount' | 'pid' | 'ipc' | 'net')[]): [string, ...string[]] {
    const flags = namespaces.map((name) => `--${name}`);
    return [this.programs.nsenter, '--target', String(this.pid), '--user', '--preserve-credentials', ...flags, '--'];
  }

  /** The living processes of commands. */
  members(): Member[] {
    const folder = this.outside('/proc');
    const read = (name: string): Member[] => {
      try {
        const stat = fs.readFileSync(`${folder}/${name}/stat`, 'latin1');
        const [state, , group, session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 4);
        const isCommand = state !== 'Z' && !this.ownSessions.has(Number(session));
        return isCommand ? [{ pid: Number(name), group: Number(group), session: Number(session) }] : [];
      } catch {
        return [];
      }
    };
    const names = this.isOpen && fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return names.filter((name) => Number(name) > 1 && !this.ownSessions.has(Number(name))).flatMap(read);
  }

  /** Signals every process group in a session, or its leader if that has yet to start one. */
  signal(session: number, signal: 'TERM' | 'KILL'): void {
    const groups = new Set(this.members().flatMap((member) => (member.session === session ? -member.group : [])));
    this.holder.send(`${signal} ${groups.size > 0 ? [...groups].join(' ') : session}\n`);
  }

  /** Ends every process, after a moment to clean up. It blocks, since Oxbow may be exiting. */
  close(): void {
    const waitUntilEmpty = (): void => {
      const deadline = Date.now() + STOP_GRACE_MS;
      const clock = new Int32Array(new SharedArrayBuffer(4));
      while (this.members().length > 0 && Date.now() < deadline) Atomics.wait(clock, 0, 0, 5);
    };
    for (const signal of ['TERM', 'KILL']) {
      if (this.members().length === 0) break;
      this.holder.send(`${signal} -1\n`);
      waitUntilEmpty();
    }
    this.holder.child.stdin?.destroy();
  }
}
