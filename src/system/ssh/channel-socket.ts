import { Duplex } from 'node:stream';
import type { ClientChannel } from 'ssh2';

type Done = (error?: Error | null) => void;

/** An SSH channel as node:http and node:tls expect a socket to be. A channel's own `destroy` reports no error. */
export class ChannelSocket extends Duplex {
  constructor(private readonly channel: ClientChannel) {
    super({ allowHalfOpen: false });
    channel.on('data', (chunk: Buffer) => this.push(chunk) || channel.pause());
    channel.on('end', () => this.push(null));
    channel.on('error', (error: Error) => this.destroy(error));
    // Its user sees the error; a socket that nobody uses must not crash the process.
    this.on('error', () => {});
  }

  override _read(): void {
    this.channel.resume();
  }

  /** A request's pieces leave as one packet. */
  override _writev(chunks: { chunk: Buffer }[], done: Done): void {
    this.channel.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), done);
  }

  override _final(done: Done): void {
    this.channel.end();
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    this.channel.resume().destroy();
    done(error);
  }

  // These concern the connection, which is shared.
  readonly setKeepAlive = (): this => this;
  readonly setNoDelay = (): this => this;
  readonly setTimeout = (): this => this;
  readonly ref = (): this => this;
  readonly unref = (): this => this;
}
