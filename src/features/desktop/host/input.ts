// Real key and pointer events. They go wherever the focus or the pointer is, so each is checked and sent while no other
// program can change either.
import { setTimeout as sleep } from 'node:timers/promises';
import { ExpectedError } from '../../../core/errors.ts';
import type { DesktopWindow, Point, PointerAction, Stroke } from '../protocol.ts';
import type { Connection } from './connection.ts';
import { confirmed } from './windows.ts';

const [KEY_DOWN, KEY_UP, BUTTON_DOWN, BUTTON_UP, MOTION] = [2, 3, 4, 5, 6];
const MODIFIERS = {
  shift: { keysym: 0xffe1, mask: 1 },
  ctrl: { keysym: 0xffe3, mask: 4 },
  alt: { keysym: 0xffe9, mask: 8 },
};
/** Shift, Ctrl, Alt, Super and the mouse buttons. */
const HELD = 0x1f4d;
/** Caps Lock, and any layout but the first. */
const OTHER_SYMBOLS = 0x6002;
const BUTTONS: Record<PointerAction, number[]> = {
  click: [1],
  double_click: [1, 1],
  right_click: [3],
  scroll_up: [4, 4, 4, 4, 4],
  scroll_down: [5, 5, 5, 5, 5],
};
const ASYNC = 1;
const TO_WINDOW_MANAGER = 0x180000;
const FROM_USER = 2;
const REVERT_TO_PARENT = 2;
const FRONT_LIMIT_MS = 1500;
const POLL_MS = 25;

const pointerState = async (x: Connection): Promise<number> =>
  (await x.ask<{ keyMask: number }>('QueryPointer', x.root)).keyMask;

async function bringForward(x: Connection, id: number): Promise<void> {
  if ((await x.property(x.root, '_NET_SUPPORTING_WM_CHECK')).length === 0) {
    x.send('RaiseWindow', id);
    x.send('SetInputFocus', id, REVERT_TO_PARENT);
    return;
  }
  const type = await x.atom('_NET_ACTIVE_WINDOW');
  const message = { name: 'ClientMessage', format: 32, wid: id, message_type: type, data: [FROM_USER, 0, 0, 0, 0] };
  x.send('SendEvent', x.root, 0, TO_WINDOW_MANAGER, message);
}

/** A menu, a password prompt or a locked screen takes all input, whatever has the focus. */
async function isGrabbed(x: Connection, id: number, device: 'Keyboard' | 'Pointer'): Promise<boolean> {
  const args = device === 'Keyboard' ? [0, ASYNC, ASYNC] : [0, ASYNC, ASYNC, 0, 0, 0];
  const status = await x.ask<number>(`Grab${device}`, id, 0, ...args);
  x.send(`Ungrab${device}`, 0);
  return status !== 0;
}

async function hasFocus(x: Connection, id: number): Promise<boolean> {
  let { focus } = await x.ask<{ focus: number }>('GetInputFocus');
  // 0 is no window, and 1 whichever is under the pointer.
  while (focus > 1 && focus !== id) focus = (await x.ask<{ parent: number }>('QueryTree', focus)).parent;
  return focus === id;
}

async function isOnTopAt(x: Connection, id: number, point: Point): Promise<boolean> {
  let window = x.root;
  while (window && window !== id)
    window = (await x.ask<{ child: number }>('TranslateCoordinates', x.root, window, point.x, point.y)).child;
  return window === id;
}

/** Calls `send` until it finds no obstacle, which it otherwise returns. */
async function whenClear(x: Connection, window: DesktopWindow, send: () => Promise<string | undefined>): Promise<void> {
  for (const end = Date.now() + FRONT_LIMIT_MS; ; await sleep(POLL_MS)) {
    const obstacle = await x.alone(async () => {
      await confirmed(x, window);
      if ((await pointerState(x)) & HELD) return 'the user holds a key or a button';
      return send();
    });
    if (!obstacle) return;
    if (Date.now() > end) throw new ExpectedError(`Not sent: ${obstacle}. Act on an element, or tell the user.`);
  }
}

const GRABBED = 'a menu or another program holds the keyboard or the pointer';

/** `point` is within the window. */
export async function point(x: Connection, window: DesktopWindow, action: PointerAction, at: Point): Promise<void> {
  const { id, width, height } = window;
  if (at.x < 0 || at.y < 0 || at.x >= width || at.y >= height)
    throw new ExpectedError(`That is outside the window, which is ${width}×${height}.`);
  const xtest = await x.extension('xtest');
  await bringForward(x, id);
  await whenClear(x, window, async () => {
    const origin = await x.rect(id);
    const target = { x: origin.x + at.x, y: origin.y + at.y };
    if (!(await isOnTopAt(x, id, target))) return 'another window covers that point';
    if (await isGrabbed(x, id, 'Pointer')) return GRABBED;
    xtest.FakeInput?.(MOTION, 0, 0, x.root, target.x, target.y);
    const { rootX, rootY } = await x.ask<{ rootX: number; rootY: number }>('QueryPointer', x.root);
    if (rootX !== target.x || rootY !== target.y) return 'that point is off the screen';
    for (const button of BUTTONS[action])
      for (const type of [BUTTON_DOWN, BUTTON_UP]) xtest.FakeInput?.(type, button, 0, x.root, 0, 0);
    return undefined;
  });
}

interface Chord {
  /** The modifiers, then the key. */
  codes: number[];
  mask: number;
}

function chordOf({ keysym, modifiers }: Stroke, keymap: Map<number, number[]>): Chord {
  const codeOf = (symbol: number, level: number): number | undefined =>
    [...keymap].find(([, symbols]) => symbols[level] === symbol)?.[0];
  const plain = codeOf(keysym, 0);
  const held = [...new Set(plain ? modifiers : [...modifiers, 'shift' as const])].map((name) => MODIFIERS[name]);
  const codes = [...held.map((modifier) => codeOf(modifier.keysym, 0)), plain ?? codeOf(keysym, 1)];
  if (!codes.every((code) => code !== undefined))
    throw new ExpectedError('Not sent: the keyboard has no key for a part of that. Name an element to type in.');
  return { codes, mask: held.reduce((sum, { mask }) => sum | mask, 0) };
}

/** The server refuses a shortcut that another program has. */
async function isShortcut(x: Connection, { codes, mask }: Chord): Promise<boolean> {
  const isTaken = await x.ask('GrabKey', x.root, 0, mask, codes.at(-1), ASYNC, ASYNC).then(
    () => false,
    () => true,
  );
  x.send('UngrabKey', x.root, codes.at(-1), mask);
  return isTaken;
}

export async function press(x: Connection, window: DesktopWindow, strokes: Stroke[]): Promise<void> {
  const [xtest, keymap] = await Promise.all([x.extension('xtest'), x.keymap()]);
  const chords = strokes.map((stroke) => chordOf(stroke, keymap));
  await bringForward(x, window.id);
  await whenClear(x, window, async () => {
    if (!(await hasFocus(x, window.id))) return 'another window has the focus';
    if (await isGrabbed(x, window.id, 'Keyboard')) return GRABBED;
    if ((await pointerState(x)) & OTHER_SYMBOLS) return 'Caps Lock or a second keyboard layout is on';
    for (const chord of new Map(chords.map((each) => [String(each.codes), each])).values())
      if (await isShortcut(x, chord)) throw new ExpectedError('Not sent: that key is a shortcut of another program.');
    for (const { codes } of chords) {
      for (const code of codes) xtest.FakeInput?.(KEY_DOWN, code, 0, x.root, 0, 0);
      for (const code of codes.toReversed()) xtest.FakeInput?.(KEY_UP, code, 0, x.root, 0, 0);
    }
    return undefined;
  });
}
