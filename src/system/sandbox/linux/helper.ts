import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { ExpectedError } from '../../../core/errors.ts';

/** A long-lived process of the sandbox that speaks in lines. It does not keep Oxbow running. */
export interface Helper {
  child: ChildProcess;
  /** What bubblewrap wrote for `--info-fd 3`. */
  info: string;
  send(text: string): void;
}

const START_LIMIT_MS = 15_000;

/**
 * Resolves once the program has printed `ready`. `inputs` can be read from the descriptors 4 and up, and a number
 * is a descriptor of ours. It gets no environment, since it starts outside the sandbox.
 */
export async function startHelper(
  [file, ...args]: [string, ...string[]],
  inputs: (string | Buffer | number)[],
  onLine: (line: string) => void = () => {},
): Promise<Helper> {
  const stdio = ['', '', '', '', ...inputs].map((input) => (typeof input === 'number' ? input : 'pipe'));
  const child = spawn(file, args, { cwd: '/', env: {}, detached: true, stdio });
  const pipes = child.stdio as unknown as [Socket, Socket, Socket, Socket, ...Socket[]];
  const [stdin, stdout, stderr, infoPipe, ...inputPipes] = pipes;
  for (const pipe of pipes) pipe?.on('error', () => {}).unref();
  for (const [at, input] of inputs.entries()) if (typeof input !== 'number') inputPipes[at]?.end(input);
  let [complaint, info, partial] = ['', '', ''];
  stderr.on('data', (text) => {
    complaint = (complaint + text).slice(0, 1000);
  });
  infoPipe.on('data', (text) => {
    info += text;
  });

  const ready = new Promise<void>((resolve) => {
    stdout.on('data', (text) => {
      const lines = (partial + text).split('\n');
      partial = lines.pop()?.slice(0, 100) ?? '';
      for (const line of lines) line === 'ready' ? resolve() : onLine(line);
    });
  });
  const informed = args.includes('--info-fd') && new Promise((resolve) => infoPipe.once('close', resolve));
  const timer = setTimeout(() => child.kill('SIGKILL'), START_LIMIT_MS);
  await new Promise((resolve, reject) => {
    const fail = (): void => reject(new ExpectedError(complaint.trim() || `${file} ended without a word`));
    child.on('error', reject).once('exit', () => setTimeout(fail, 20));
    void Promise.all([ready, informed]).then(resolve);
  }).finally(() => clearTimeout(timer));
  child.unref();
  return { child, info, send: (text) => void stdin.write(text) };
}
