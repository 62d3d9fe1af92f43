// A picture of one window. A copy of the screen would show what lies over it, so the window is moved to a buffer of
// its own, wiped and told to draw itself: no pixel can be another program's.
import { setTimeout as sleep } from 'node:timers/promises';
import { PNG } from 'pngjs';
import { ExpectedError } from '../../../core/errors.ts';
import type { DesktopWindow } from '../protocol.ts';
import { Connection } from './connection.ts';
import { confirmed } from './windows.ts';

const WIPED = 0xff7f8081;
const AUTOMATIC = 0;
const INCLUDE_INFERIORS = 1;
const Z_PIXMAP = 2;
const ALL_PLANES = 0xffffffff;
const POLL_MS = 30;
const DRAW_LIMIT_MS = 3000;
/** From its first stroke. One with an animation never comes to rest. */
const REST_LIMIT_MS = 300;
const PNG_OPTIONS = {
  colorType: 2,
  inputColorType: 2,
  inputHasAlpha: false,
  filterType: 2,
  deflateLevel: 3,
  deflateStrategy: 0,
} as const;

async function askToDraw(x: Connection, id: number): Promise<void> {
  x.send('ClearArea', id, 0, 0, 0, 0, 1);
  await Promise.all((await x.children(id)).map((child) => askToDraw(x, child)));
}

function toPng(bgrx: Buffer, { width, height }: DesktopWindow): Buffer {
  const data = Buffer.allocUnsafe(width * height * 3);
  for (let from = 0, to = 0; to < data.length; from += 4, to += 3) {
    data[to] = bgrx[from + 2] as number;
    data[to + 1] = bgrx[from + 1] as number;
    data[to + 2] = bgrx[from] as number;
  }
  return PNG.sync.write({ width, height, data } as PNG, PNG_OPTIONS);
}

async function draw(x: Connection, wanted: DesktopWindow): Promise<Buffer> {
  const composite = await x.extension('composite');
  const [pixmap, brush] = [x.send('AllocID'), x.send('AllocID')];
  const pixels = async ({ width, height }: DesktopWindow): Promise<Buffer> =>
    (await x.ask<{ data: Buffer }>('GetImage', Z_PIXMAP, pixmap, 0, 0, width, height, ALL_PLANES)).data;
  const { window, blank } = await x.alone(async () => {
    const window = await confirmed(x, wanted);
    const { id, width, height } = window;
    const { depth } = await x.ask<{ depth: number }>('GetGeometry', id);
    if (depth !== 24 && depth !== 32)
      throw new ExpectedError(`A picture needs 24-bit colour, and the display has ${depth}.`);
    composite.RedirectWindow?.(id, AUTOMATIC);
    composite.NameWindowPixmap?.(id, pixmap);
    x.send('CreateGC', brush, pixmap, { foreground: WIPED, subwindowMode: INCLUDE_INFERIORS });
    x.send('PolyFillRectangle', pixmap, brush, [0, 0, width, height]);
    await askToDraw(x, id);
    return { window, blank: await pixels(window) };
  });
  let last = blank;
  for (let end = Date.now() + DRAW_LIMIT_MS; Date.now() < end; ) {
    await sleep(POLL_MS);
    const next = await pixels(window);
    if (!next.equals(blank)) {
      if (next.equals(last)) break;
      end = Math.min(end, Date.now() + REST_LIMIT_MS);
    }
    last = next;
  }
  if (last.equals(blank)) throw new ExpectedError(`${window.app} does not draw its window. It may be busy: try again.`);
  return toPng(last, window);
}

export async function picture(window: DesktopWindow): Promise<Buffer> {
  const x = await Connection.open();
  try {
    return await draw(x, window);
  } finally {
    x.send('terminate');
  }
}
