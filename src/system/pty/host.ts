import { EventEmitter, once } from 'node:events';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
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

function nodePty(): typeof import('@lydell/node-pty') {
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
  #exitCode: number | undefined;
  #backlogChars = 0;
  #hasChanged = true;
  #nextFrameAt = 0;
  #hasTyped = false;

  constructor(size: TerminalSize) {
    this.#emulator = new Emulator(size);
    this.#emulator.terminal.onData((answer) => this.#write(answer));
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

  async exited(): Promise<number> {
    if (this.#exitCode === undefined) await once(this.#events, 'exit');
    return this.#exitCode as number;
  }

  type(keys: string): void {
    // A bare Enter starts no command.
    if (keys.includes('\r') && (this.#hasTyped || keys !== '\r')) this.#emulator.mark();
    this.#hasTyped = !keys.endsWith('\r');
    this.#nextFrameAt = 0;
    this.#write(this.#emulator.keys(keys));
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
  }

  #show(text: string, source: { pause(): void; resume(): void }): void {
    this.#backlogChars += text.length;
    if (this.#backlogChars > MAX_BACKLOG_CHARS) source.pause();
    this.#emulator.terminal.write(text, () => {
      this.#backlogChars -= text.length;
      if (this.#backlogChars < MAX_BACKLOG_CHARS / 2) source.resume();
      this.#changed();
    });
  }

  #changed(): void {
    this.#hasChanged = true;
    this.#events.emit('change');
  }
}
