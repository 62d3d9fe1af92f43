import type { Key } from 'ink';

/** A key by name, such as `ctrl+a` or `shift+tab`, or text that was typed or pasted. A paste may come in pieces. */
export type Press = { name: string } | { text: string; paste?: 'start' | 'more' };

/** Empty for text. */
export const keyName = (press: Press): string => ('name' in press ? press.name : '');

/** A key's name, or the one character that was typed. Other text is no key, even if it spells one. */
export function keyOf(press: Press): string {
  return 'text' in press && !press.paste && press.text.length === 1 ? press.text : keyName(press);
}

export const isBackKey = (press: Press): boolean => ['esc', 'q', 'ctrl+c'].includes(keyOf(press));

const NAMED_KEYS = {
  upArrow: 'up',
  downArrow: 'down',
  leftArrow: 'left',
  rightArrow: 'right',
  pageUp: 'pageup',
  pageDown: 'pagedown',
  home: 'home',
  end: 'end',
  return: 'enter',
  escape: 'esc',
  tab: 'tab',
  backspace: 'backspace',
  delete: 'delete',
} satisfies Partial<Record<keyof Key, string>>;

/** kitty names the key that Shift was held with, where other terminals send what it types. */
const SHIFTED: Record<string, string> = { ',': '<', '.': '>', '-': '_' };

export function pressOf(input: string, key: Key): Press {
  const named = Object.entries(NAMED_KEYS).find(([flag]) => key[flag as keyof Key])?.[1];
  if (named === 'esc') return { name: named };
  if (!named && !key.ctrl && !key.meta) return { text: input };
  const modifiers = `${key.ctrl ? 'ctrl+' : ''}${key.meta ? 'alt+' : ''}${key.shift && named ? 'shift+' : ''}`;
  return { name: modifiers + (named ?? ((key.shift && SHIFTED[input]) || input)) };
}

/** Pieces of one paste follow each other faster than this, and fingers do not. */
export const BURST_MS = 30;
/** A paste that has shown a line break may stall this long, as it does over a slow link. */
const PASTE_MS = 250;
/** Nobody types so far ahead. */
const PASTE_CHARS = 200;

/**
 * Tells a pasted line break from Enter where the terminal does not bracket pastes. Enter in a burst of text is held
 * for a moment: if more follows, it was pasted.
 */
export class PasteDetector {
  #burstUntil = 0;
  #pasteUntil = 0;
  #heldEnter?: NodeJS.Timeout;

  constructor(private readonly handle: (press: Press) => void) {}

  take(press: Press): void {
    const now = Date.now();
    const wasHeld = this.#release();
    const isPasting = wasHeld || now < this.#pasteUntil;
    let text =
      'text' in press ? press.text : press.name === 'enter' ? '\r' : press.name === 'tab' && isPasting ? '\t' : '';
    if (!text || (text === '\r' && !isPasting && now >= this.#burstUntil)) {
      if (wasHeld) this.handle({ name: 'enter' });
      this.#pasteUntil = 0;
      this.handle(press);
      return;
    }
    if (wasHeld) text = `\r${text}`;
    const breakAt = text.search(/\r|\n./s);
    const isPaste = isPasting || text.length > PASTE_CHARS || (breakAt >= 0 && breakAt < text.length - 1);
    const paste = isPasting || now < this.#burstUntil ? 'more' : 'start';
    if (!isPasting && breakAt === text.length - 1) {
      text = text.slice(0, -1);
      this.#heldEnter = setTimeout(() => {
        this.#heldEnter = undefined;
        this.handle({ name: 'enter' });
      }, BURST_MS);
    } else if (isPasting || breakAt >= 0) this.#pasteUntil = now + PASTE_MS;
    this.#burstUntil = now + BURST_MS;
    if (text) this.handle(isPaste ? { text, paste } : { text });
  }

  /** A paste that the terminal marked as one. An Enter just before it was a key, and comes first. */
  takeBracketed(text: string): void {
    if (this.#release()) this.handle({ name: 'enter' });
    this.#burstUntil = 0;
    this.#pasteUntil = 0;
    this.handle({ text, paste: 'start' });
  }

  /** Whether an Enter was held. */
  #release(): boolean {
    const wasHeld = this.#heldEnter !== undefined;
    clearTimeout(this.#heldEnter);
    this.#heldEnter = undefined;
    return wasHeld;
  }
}
