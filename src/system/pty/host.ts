import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import type { IPty } from '@lydell/node-pty';
import { attempt } from '../../core/errors.ts';
import type { TerminalFrame, TerminalSize } from '../../core/terminal-service.ts';
import { packagePath } from '../paths.ts';
import { Emulator } from './emulator.ts';

export interface Program {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** With this much output not yet emulated, the program has to wait. */
const MAX_BACKLOG_CHARS = 64_000;
/** Output that no key caused gives a frame at most this often. */
const FRAME_MS = 33;

/** Output that pauses this long is taken for an answer. */
const QUIET_MS = 250;
const POLL_MS = 20;

type NodePty = typeof import('@lydell/node-pty') & {
  native: { open(columns: number, rows: number): { master: number; pty: string } };
};

function nodePty(): NodePty {
  try {
    return createRequire(packagePath('package.json'))('@lydell/node-pty');
  } catch {
    throw new Error(
      `its prebuilt part for ${process.platform}-${process.arch} is missing or does not load. ` +
        'Install Oxbow again without --omit=optional. On Linux it needs glibc 2.28',
    );
  }
}

/** One pty with its emulator. `Pty` calls these methods from another process, so they take and give plain JSON. */
export class PtyHost {
  readonly #emulator: Emulator;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #pty: IPty | undefined;
  /** Of a pty that was opened for a program that we did not start. */
  #masterFd: number | undefined;
  #exitCode: number | undefined;
  #backlogChars = 0;
  #hasChanged = true;
  #nextFrameAt = 0;
  #hasTyped = false;
  #outputAt = 0;
  #hasNews = false;
  #waits = 0;

  constructor(size: TerminalSize) {
    this.#emulator = new Emulator(size);
    this.#emulator.terminal.onData((answer) => attempt(() => this.#write(answer)));
  }

  /** Gives the id of its process, which leads a session. */
  spawn({ file, args, cwd, env }: Program): number {
    const { cols, rows } = this.#emulator.terminal;
    const pty = nodePty().spawn(file, args, { cwd, env, cols, rows });
    this.#pty = pty;
    pty.onData((text) => this.#show(text, pty));
    pty.onExit(({ exitCode, signal }) => {
      this.#pty = undefined;
      this.#emulator.terminal.write('', () => {
        this.#exitCode = signal ? 128 + signal : exitCode;
        this.#events.emit('exit');
        this.#changed();
      });
    });
    return pty.pid;
  }

  /** Gives the path of the device. */
  open(): string {
    const { cols, rows } = this.#emulator.terminal;
    const { master, pty } = nodePty().native.open(cols, rows);
    this.#masterFd = master;
    const output = new ReadStream(master).setEncoding('utf8');
    output.on('data', (text: string) => this.#show(text, output)).on('error', () => {});
    return pty;
  }

  async exited(): Promise<number> {
    if (this.#exitCode === undefined) await once(this.#events, 'exit');
    return this.#exitCode as number;
  }

  type(keys: string): void {
    // A bare Enter starts no command.
    if (keys.includes('\r') && (this.#hasTyped || keys !== '\r')) this.#emulator.mark('command');
    this.#hasTyped = !keys.endsWith('\r');
    this.#nextFrameAt = 0;
    this.send(keys);
  }

  send(keys: string): void {
    this.#write(this.#emulator.keys(keys));
  }

  /** Keys are about to be sent: `settle` heeds only what follows them. */
  expectAnswer(): void {
    this.#hasNews = false;
    this.#emulator.mark('answer');
  }

  /** Waits for `text` or, without one, for a pause in new output or `silenceMs` of none. A later call ends the wait. */
  async settle({ text, silenceMs }: { text?: string; silenceMs: number }): Promise<void> {
    const wait = ++this.#waits;
    const startedAt = Date.now();
    const isSettled = (): boolean => {
      if (text) return this.#emulator.answer().includes(text.trimEnd());
      return this.#hasNews ? this.#isQuietFor(QUIET_MS) : Date.now() - startedAt >= silenceMs;
    };
    while (wait === this.#waits && !isSettled()) await sleep(POLL_MS);
  }

  /** Waits for the output that trails a program's end. */
  async drain(): Promise<void> {
    const deadline = Date.now() + QUIET_MS;
    do await sleep(POLL_MS);
    while (!this.#isQuietFor(POLL_MS) && (this.#backlogChars > 0 || Date.now() < deadline));
  }

  /** The screen as text, after whatever has scrolled off it since the last call. */
  read(): string {
    this.#waits++;
    this.#hasNews = false;
    return this.#emulator.read();
  }

  paste(text: string): void {
    this.#hasTyped = true;
    this.#write(this.#emulator.pasted(text));
  }

  resize({ columns, rows }: TerminalSize): void {
    this.#emulator.terminal.resize(columns, rows);
    this.#changed();
    // The pty closes a moment before its program is known to have ended.
    attempt(() => this.#pty?.resize(columns, rows));
  }

  async frame({ hasColour, isNext }: { hasColour: boolean; isNext: boolean }): Promise<TerminalFrame> {
    if (isNext && !this.#hasChanged) await once(this.#events, 'change');
    if (isNext && Date.now() < this.#nextFrameAt) await sleep(this.#nextFrameAt - Date.now());
    this.#hasChanged = false;
    this.#nextFrameAt = Date.now() + FRAME_MS;
    const program = path.basename(this.#pty?.process ?? '');
    return { ...this.#emulator.screen(hasColour), program, exitCode: this.#exitCode };
  }

  history(hasColour: boolean): string[] {
    return this.#emulator.history(hasColour);
  }

  text(part: 'all' | 'last'): string {
    return this.#emulator.text(part);
  }

  #write(bytes: string): void {
    this.#pty?.write(bytes);
    const fd = this.#masterFd;
    if (fd !== undefined && attempt(() => fs.writeSync(fd, bytes)) !== Buffer.byteLength(bytes))
      throw new Error('its program is not reading the keys');
  }

  #isQuietFor(ms: number): boolean {
    return this.#backlogChars === 0 && Date.now() - this.#outputAt >= ms;
  }

  #show(text: string, source: { pause(): void; resume(): void }): void {
    this.#backlogChars += text.length;
    if (this.#backlogChars > MAX_BACKLOG_CHARS) source.pause();
    this.#emulator.terminal.write(text, () => {
      this.#backlogChars -= text.length;
      this.#outputAt = Date.now();
      this.#hasNews = true;
      if (this.#backlogChars < MAX_BACKLOG_CHARS / 2) source.resume();
      this.#changed();
    });
  }

  #changed(): void {
    this.#hasChanged = true;
    this.#events.emit('change');
  }
}
