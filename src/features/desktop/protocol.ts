// What Oxbow and the process that holds the desktop say to each other.

export const KILL_KEYS = 'Ctrl+Alt+Shift+Esc';

export const POINTER_ACTIONS = ['click', 'double_click', 'right_click', 'scroll_up', 'scroll_down'] as const;
export const ELEMENT_ACTIONS = ['set', 'focus', 'select', 'expand', 'collapse', 'increment', 'decrement'] as const;
export const ACTIONS = [...POINTER_ACTIONS, 'type', 'key', ...ELEMENT_ACTIONS] as const;
export type PointerAction = (typeof POINTER_ACTIONS)[number];
export type ActionName = (typeof ACTIONS)[number];

export interface Point {
  x: number;
  y: number;
}

export interface DesktopWindow {
  id: number;
  /** Its entry in the allow-list. */
  app: string;
  title: string;
  width: number;
  height: number;
}

export interface ElementRef {
  /** The ids that lead to it from its window. */
  path: string[];
  role: string;
  name: string;
}

export interface TreeElement extends ElementRef {
  depth: number;
  value?: string;
  states: string[];
}

export interface Tree {
  elements: TreeElement[];
  /** Why it is empty, or only a part. */
  note?: string;
}

/** `keysym` is X11's number for a key or a character. */
export interface Stroke {
  keysym: number;
  modifiers: ('ctrl' | 'alt' | 'shift')[];
}

export interface Deed {
  action: ActionName;
  element?: ElementRef;
  point?: Point;
  text?: string;
  strokes?: Stroke[];
}

/** Each method that takes a window checks anew that it belongs to its `app`. */
export interface Desktop {
  windows(apps: string[]): Promise<DesktopWindow[]>;
  /** For the user alone: what the allow-list would have to name. */
  appNames(): Promise<string[]>;
  /** A PNG. */
  picture(window: DesktopWindow): Promise<Uint8Array>;
  tree(window: DesktopWindow): Promise<Tree>;
  act(window: DesktopWindow, deed: Deed): Promise<void>;
}

export interface HostRequest {
  id: number;
  method: keyof Desktop;
  args: unknown[];
}

export type HostMessage = { id: number; result?: unknown; error?: string } | 'kill switch';
