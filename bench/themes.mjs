// What a theme costs: at the start, when the terminal tells its background, and in /theme.
import { setTimeout as sleep } from 'node:timers/promises';
import { withRepl } from './product.mjs';

const BLACK = '\x1b]11;rgb:0000/0000/0000\x07';
const INDEXED_COLOUR = '\x1b[38;5;';

export const themes = () =>
  withRepl([], async (repl) => {
    await repl.shown('\x1b]11;?');
    await sleep(300);
    const restyledMs = await repl.timed(BLACK, INDEXED_COLOUR);
    await repl.timed('/theme', 'density');
    await sleep(300);
    const openedMs = await repl.timed('\r', 'prices');
    await sleep(2000);
    await repl.timed('\x1b[B', 'charcoal');
    await sleep(300);
    return {
      "Terminal's reply to a frame in its theme, ms": restyledMs,
      'Open /theme, ms': openedMs,
      'Preview the next theme, ms': await repl.timed('\x1b[B', '\x1b]11;rgb:ff'),
    };
  });
