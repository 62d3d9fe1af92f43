import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultModel } from '../config/models.ts';
import { UsageError } from '../core/errors.ts';
import { inert, shellWord } from '../core/text.ts';
import { ERROR_CODES } from '../frontends/rpc/protocol.ts';
import { type ServerOptions, serveClient } from '../frontends/rpc/server.ts';
import { HELP, OWN_COMMANDS, QUIT } from '../frontends/tui/own-commands.ts';
import { describeError, isExpected } from '../system/log.ts';
import { EXIT } from './exit.ts';
import { LocalHost } from './host.ts';
import { locate, type Options } from './options.ts';
import { loadPlace, type Place } from './place.ts';
import { startScheduler } from './scheduler.ts';
import { servedHost } from './served-host.ts';

export interface ServeOptions extends Options {
  listen?: string | true;
  /** False with `--no-scheduler`. */
  scheduler: boolean;
}

const MAX_CLIENTS = 32;
/** How long interrupted turns have to reach their logs. */
const CLOSING_MS = 5000;

/** Settles at the first of `signals`. A second one ends the process at once. */
function stopSignal(signals: NodeJS.Signals[]): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of signals) {
      const exits = process.listeners(signal);
      process.removeAllListeners(signal).on(signal, () => {
        for (const exit of exits) process.on(signal, exit);
        resolve();
      });
    }
  });
}

async function listen(place: Place, given: string | true, options: ServerOptions): Promise<void> {
  const { listenOnSocket, socketPath } = await import('../system/host-socket.ts');
  const file = socketPath(place.paths, given);
  let clients = 0;
  async function serve(client: Socket): Promise<void> {
    if (++clients <= MAX_CLIENTS) await serveClient(client, client, options);
    else {
      const error = { code: ERROR_CODES.limit, message: `The host has ${MAX_CLIENTS} clients, which is the limit.` };
      client.on('error', () => {}).write(`${JSON.stringify({ jsonrpc: '2.0', id: null, error })}\n`);
    }
    client.destroy();
    clients--;
  }
  await listenOnSocket(file, serve);
  // It outlives the terminal that started it.
  process.removeAllListeners('SIGHUP').on('SIGHUP', () => {});
  process.stderr.on('error', () => {});
  const connect = `oxbow --connect${given !== true ? ` ${shellWord(file)}` : ''}`;
  process.stderr.write(inert(`Listening on ${file}, as process ${process.pid}.\nAttach with: ${connect}\n`));
}

/** Runs a host until it is told to stop or, on stdio, its client has gone. */
export async function runServe(options: ServeOptions): Promise<number> {
  if (options.continue || options.resume || options.plan)
    throw new UsageError('-c, -r and --plan belong to a session. Give them to oxbow --connect, or to session/open.');
  const place = await loadPlace(locate(options));
  if (place.settings.untrusted.length === 0) defaultModel(place.settings);
  const host = new LocalHost(place, [HELP, QUIT, ...OWN_COMMANDS]);
  process.on('exit', () => host.dispose());
  const server: ServerOptions = {
    host: servedHost(host, place),
    explain: (error) => ({ message: describeError(error), isBug: !isExpected(error) }),
  };
  const endings = [stopSignal(['SIGINT', 'SIGTERM'])];
  if (options.listen === undefined) endings.push(serveClient(process.stdin, process.stdout, server));
  else await listen(place, options.listen, server);

  const stopping = new AbortController();
  const scheduling = options.scheduler && startScheduler(place, host, stopping.signal);
  await Promise.race(endings);
  stopping.abort();
  const closing = (await host.list()).map(({ handle }) => host.close(handle));
  await Promise.race([Promise.allSettled([...closing, scheduling]), sleep(CLOSING_MS)]);
  return EXIT.completed;
}
