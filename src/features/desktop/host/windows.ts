// Which windows there are, and whose. Of one that is not allowed, only the application's name is read.
import fs from 'node:fs';
import { attempt, ExpectedError } from '../../../core/errors.ts';
import type { DesktopWindow } from '../protocol.ts';
import { type Connection, request } from './connection.ts';

const VIEWABLE = 2;
const PID_MASK = 2;
/** How deep a window manager puts a window in its frame. */
const FRAME_DEPTH = 3;

function ancestors(pid: number): number[] {
  const status = attempt(() => fs.readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
  const parent = Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]);
  return parent ? [parent, ...ancestors(parent)] : [];
}

/** As the server knows it, and not as the window claims. */
export async function pidOf(x: Connection, id: number): Promise<number | undefined> {
  const specs = [{ client: id, mask: PID_MASK }];
  return (await request<{ value: number[] }[]>(await x.extension('res'), 'QueryClientIds', specs))[0]?.value[0];
}

/** In the terminal or editor that Oxbow runs in, the model could answer its own questions. */
async function hostsOxbow(x: Connection, id: number): Promise<boolean> {
  return id === Number(process.env.WINDOWID) || ancestors(process.pid).includes((await pidOf(x, id)) ?? 0);
}

async function managedIn(x: Connection, id: number, depth: number): Promise<number[]> {
  if ((await x.property(id, 'WM_STATE')).length > 0) return [id];
  const inner = depth > 0 ? await x.children(id) : [];
  return (await Promise.all(inner.map((child) => managedIn(x, child, depth - 1)))).flat();
}

const isShown = async (x: Connection, id: number): Promise<boolean> =>
  (await x.ask<{ mapState: number }>('GetWindowAttributes', id)).mapState === VIEWABLE;

/** A window may close while it is asked about. */
async function ofEach<Item>(ids: number[], ask: (id: number) => Promise<Item[]>): Promise<Item[]> {
  const skipClosed = (error: unknown): Item[] => {
    if (error instanceof ExpectedError) throw error;
    return [];
  };
  return (await Promise.all(ids.map((id) => ask(id).catch(skipClosed)))).flat();
}

/** The topmost first. */
async function shownWindows(x: Connection): Promise<number[]> {
  return ofEach((await x.children(x.root)).reverse(), async (top) => {
    if (!(await isShown(x, top))) return [];
    const managed = await managedIn(x, top, FRAME_DEPTH);
    return managed.length > 0 ? managed : [top];
  });
}

const namesOf = async (x: Connection, id: number): Promise<string[]> =>
  (await x.property(id, 'WM_CLASS')).toString().toLowerCase().split('\0').filter(Boolean);

export async function appNames(x: Connection): Promise<string[]> {
  const names = await ofEach(await shownWindows(x), async (id) =>
    (await hostsOxbow(x, id)) ? [] : (await namesOf(x, id)).slice(-1),
  );
  return [...new Set(names)].sort();
}

async function ifAllowed(x: Connection, id: number, apps: string[]): Promise<DesktopWindow[]> {
  const names = await namesOf(x, id);
  const app = apps.find((allowed) => names.includes(allowed));
  if (!app || !(await isShown(x, id)) || (await hostsOxbow(x, id))) return [];
  const title =
    (await x.property(id, '_NET_WM_NAME')).toString() || (await x.property(id, 'WM_NAME')).toString('latin1');
  const { width, height } = await x.rect(id);
  return width > 1 && height > 1 ? [{ id, app, title, width, height }] : [];
}

export async function allowedWindows(x: Connection, apps: string[]): Promise<DesktopWindow[]> {
  return ofEach(await shownWindows(x), (id) => ifAllowed(x, id, apps));
}

/** The window as it is now. The server gives the id of a closed window to other programs. */
export async function confirmed(x: Connection, { id, app }: DesktopWindow): Promise<DesktopWindow> {
  const [window] = await ofEach([id], () => ifAllowed(x, id, [app]));
  if (!window) throw new ExpectedError(`That window of ${app} is closed or hidden.`);
  return window;
}
