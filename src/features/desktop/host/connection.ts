import { ExpectedError } from '../../../core/errors.ts';
import { type Rect, type Requests, type XDisplay, x11 } from './libraries.ts';

const MAX_PROPERTY_WORDS = 1024;

export function request<Reply>(to: Requests, name: string, ...args: unknown[]): Promise<Reply> {
  return new Promise((resolve, reject) => {
    to[name]?.(...args, (error: Error | undefined, reply: Reply) => {
      if (error) reject(error);
      else resolve(reply);
      // The library's sign that the error is dealt with.
      return true;
    });
  });
}

/** A connection to the X server. What it has grabbed or made ends with it. */
export class Connection {
  readonly client: Requests;
  readonly root: number;

  private constructor(
    readonly display: XDisplay,
    readonly events: NodeJS.EventEmitter,
  ) {
    this.client = display.client;
    this.root = display.screen[Number(display.client.screenNum)]?.root ?? 0;
  }

  static open(): Promise<Connection> {
    return new Promise((resolve, reject) => {
      const fail = ({ message }: Error): void =>
        reject(
          new ExpectedError(`The X display ${process.env.DISPLAY} cannot be reached (${message}). Check DISPLAY.`),
        );
      const events: NodeJS.EventEmitter = x11()
        .createClient((error, display) => (error ? fail(error) : resolve(new Connection(display, events))))
        // Later errors are those of requests with no reply, about a window that has just closed.
        .on('error', fail);
    });
  }

  send(name: string, ...args: unknown[]): unknown {
    return this.client[name]?.(...args);
  }

  ask<Reply>(name: string, ...args: unknown[]): Promise<Reply> {
    return request(this.client, name, ...args);
  }

  extension(name: string): Promise<Requests> {
    return this.ask<Requests>('require', name).catch(() => {
      throw new ExpectedError(`Desktop control needs the X extension "${name}", which this display lacks.`);
    });
  }

  atom(name: string): Promise<number> {
    return this.ask('InternAtom', false, name);
  }

  async property(window: number, name: string): Promise<Buffer> {
    const atom = await this.atom(name);
    return (await this.ask<{ data: Buffer }>('GetProperty', 0, window, atom, 0, 0, MAX_PROPERTY_WORDS)).data;
  }

  async children(window: number): Promise<number[]> {
    return (await this.ask<{ children: number[] }>('QueryTree', window)).children;
  }

  /** On the screen. */
  async rect(window: number): Promise<Rect> {
    const [{ width, height }, { destX, destY }] = await Promise.all([
      this.ask<Rect>('GetGeometry', window),
      this.ask<{ destX: number; destY: number }>('TranslateCoordinates', window, this.root, 0, 0),
    ]);
    return { x: destX, y: destY, width, height };
  }

  /** No other program can move a window or take the focus during `work`. */
  async alone<Result>(work: () => Promise<Result>): Promise<Result> {
    this.send('GrabServer');
    try {
      return await work();
    } finally {
      this.send('UngrabServer');
      await this.ask('GetInputFocus');
    }
  }

  /** For each key code, the symbols that it gives. */
  async keymap(): Promise<Map<number, number[]>> {
    const { min_keycode: first, max_keycode: last } = this.display;
    const rows = await this.ask<number[][]>('GetKeyboardMapping', first, last - first + 1);
    return new Map(rows.map((symbols, at) => [first + at, symbols]));
  }
}
