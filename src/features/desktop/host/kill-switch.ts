import type { Connection } from './connection.ts';
import type { XEvent } from './libraries.ts';

const [RAW_KEY_DOWN, RAW_KEY_UP] = [13, 14];
const ALL_MASTER_DEVICES = 1;
/** Ctrl, Alt and Shift, left or right, and Esc. */
const CHORD = [[0xffe3, 0xffe4], [0xffe9, 0xffea], [0xffe1, 0xffe2], [0xff1b]];

/** Raw events come whatever has the focus or a grab. Keys that are no part of the chord are dropped at once. */
export async function watchKillKeys(x: Connection, onPressed: () => void): Promise<void> {
  const [xinput, keymap] = await Promise.all([x.extension('xinput'), x.keymap()]);
  const held = new Set<number>();
  x.events.on('event', ({ evtype, detail = 0 }: XEvent) => {
    const part = CHORD.findIndex((symbols) => symbols.includes(keymap.get(detail)?.[0] ?? 0));
    if (part < 0) return;
    if (evtype === RAW_KEY_UP) held.delete(part);
    else if (evtype === RAW_KEY_DOWN && held.add(part).size === CHORD.length) onPressed();
  });
  xinput.XISelectEvents?.(x.root, { deviceId: ALL_MASTER_DEVICES, mask: [RAW_KEY_DOWN, RAW_KEY_UP] });
  await x.ask('GetInputFocus');
}
