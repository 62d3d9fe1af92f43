// /terminal: how soon it opens and echoes, and what a flood of output costs.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from './percentile.mjs';
import { withRepl } from './product.mjs';

const PAUSE = '\x1d';

export const terminal = () =>
  withRepl([], async (repl) => {
    /** Each key is a letter that the screen does not show yet. */
    async function echoP95() {
      const delays = [];
      for (let at = 0; at < 60; at++) {
        const key = String.fromCharCode(0x430 + (at % 32));
        delays.push(await repl.timed(`\x15${key}`, key));
        await sleep(53);
      }
      repl.type('\x15');
      return percentile(delays, 0.95);
    }
    /** The shell's parent is the process that emulates the terminal. */
    async function flood(lines) {
      const ms = await repl.timed(
        `seq -f 'line %060g' ${lines}; echo "pid $PPID end-$((${lines}))."\r`,
        `end-${lines}.`,
      );
      const [, pid] = [...repl.output.matchAll(/pid (\d+) end/g)].at(-1);
      return { ms, rssMb: Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024 };
    }

    await repl.shown('scripted');
    await sleep(500);
    const openMs = await repl.timed(PAUSE, 'attach');
    const shellMs = openMs + (await repl.timed('echo ready-$((1 + 1))\r', 'ready-2'));
    await repl.timed('stty iutf8; echo cat-$((1 + 1)); cat\r', 'cat-2');
    const echoMs = await echoP95();
    repl.type('\x04');
    const usual = await flood(100_000);
    const tenfold = await flood(1_000_000);
    const pauseMs = await repl.timed(PAUSE, '/5038');
    await repl.timed('i', 'twice');
    await repl.timed('yes flood-$((1 + 1))\r', 'flood-2');
    await repl.timed(PAUSE + PAUSE, 'Ask for');
    const besideMs = await echoP95();
    await repl.timed('/jobs stop all\r', 'Stopped');
    return {
      '/terminal: screen shown, ms': openMs,
      '/terminal: first command answered, ms': shellMs,
      '/terminal: key echo, p95 ms': echoMs,
      '/terminal: 6.6 MB of output, ms': usual.ms,
      '/terminal: 66 MB of output, ms': tenfold.ms,
      '/terminal: its process after 6.6 MB, RSS MB': usual.rssMb,
      '/terminal: its process after 66 MB, RSS MB': tenfold.rssMb,
      '/terminal: full scrollback shown, ms': pauseMs,
      '/terminal: composer echo beside a hidden flood, p95 ms': besideMs,
      '/terminal: Oxbow after all that, RSS MB': repl.rssMb(),
    };
  });
