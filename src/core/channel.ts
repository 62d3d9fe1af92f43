/** An unbounded queue with one reader: turns callbacks into an async iterable. */
export class Channel<T> implements AsyncIterableIterator<T> {
  #items: T[] = [];
  #read = 0;
  #end?: { error?: unknown };
  #waiting?: { resolve(result: IteratorResult<T>): void; reject(error: unknown): void };

  push(item: T): void {
    if (this.#end) return;
    const waiting = this.#waiting;
    this.#waiting = undefined;
    if (waiting) waiting.resolve({ value: item, done: false });
    else this.#items.push(item);
  }

  /** The reader still gets what was pushed, then the end, or `error` if there is one. */
  close(error?: unknown): void {
    this.#end ??= { error };
    const waiting = this.#waiting;
    this.#waiting = undefined;
    if (waiting) this.next().then(waiting.resolve, waiting.reject);
  }

  next(): Promise<IteratorResult<T>> {
    if (this.#read < this.#items.length) {
      const value = this.#items[this.#read++] as T;
      if (this.#read === this.#items.length) this.#read = this.#items.length = 0;
      return Promise.resolve({ value, done: false });
    }
    if (this.#end?.error !== undefined) return Promise.reject(this.#end.error);
    if (this.#end) return Promise.resolve({ value: undefined, done: true });
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
    });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

/** A new channel that is one of `channels` until `signal` aborts, which closes it. */
export function joinChannels<T>(channels: Set<Channel<T>>, signal: AbortSignal): Channel<T> {
  const channel = new Channel<T>();
  channels.add(channel);
  signal.addEventListener('abort', () => {
    channels.delete(channel);
    channel.close();
  });
  return channel;
}
