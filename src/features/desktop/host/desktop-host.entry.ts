// The process that holds the desktop. Its argument is the runtime's folder. To end it is to stop all that it does.
import { messageOf } from '../../../core/errors.ts';
import type { Desktop, HostMessage, HostRequest } from '../protocol.ts';
import { act } from './act.ts';
import { Connection } from './connection.ts';
import { readTree } from './elements.ts';
import { watchKillKeys } from './kill-switch.ts';
import { picture } from './picture.ts';
import { allowedWindows, appNames, confirmed } from './windows.ts';

/** Unlike an exit, it waits for no thread that a hung application holds. */
const end = (): void => void process.kill(process.pid, 'SIGKILL');
const tell = (message: HostMessage, then = (): void => {}): void => void process.send?.(message, then);

async function openDesktop(): Promise<Desktop> {
  const x = await Connection.open();
  x.events.on('end', end);
  await watchKillKeys(x, () => tell('kill switch', end));
  return {
    windows: (apps) => allowedWindows(x, apps),
    appNames: () => appNames(x),
    picture,
    tree: async (window) => readTree(x, await confirmed(x, window)),
    act: async (window, deed) => act(x, await confirmed(x, window), deed),
  };
}

let desktop: Desktop | undefined;
// After a failure, each request tries again and reports it.
let queue = openDesktop().then(
  (opened) => {
    desktop = opened;
  },
  () => {},
);

async function answer({ id, method, args }: HostRequest): Promise<void> {
  try {
    desktop ??= await openDesktop();
    tell({ id, result: await (desktop[method] as (...args: unknown[]) => Promise<unknown>)(...args) });
  } catch (error) {
    tell({ id, error: messageOf(error) });
  }
}

process.on('disconnect', end).on('message', (request: HostRequest) => {
  queue = queue.then(() => answer(request));
});
