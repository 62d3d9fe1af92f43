// The REPL asks its terminal for extended keys and marked pastes. A program in a pty expects neither.

export type Typed = { keys: string } | { paste: string };

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const UNFINISHED = /\x1b\[[\d;:]{0,20}$/;
const EXTENDED_KEY = /\x1b\[(?:27;(\d+);(\d{1,6})~|(\d{1,6})[\d:]*(?:;(\d+))?u)/g;
const MODIFIED_KEY = /\x1b\[(\d+);(\d+)([A-DFHPQS~])/g;
const [SHIFT, ALT, CTRL] = [1, 2, 4];
/** kitty's codes for the keypad's keys follow this one. Its other private codes mean nothing to an xterm. */
const FIRST_KEYPAD_CODE = 57_399;
const KEYPAD = [
  ...'0123456789./*-+\r=,',
  ...['D', 'C', 'A', 'B', '5~', '6~', 'H', 'F', '2~', '3~'].map((end) => `\x1b[${end}`),
];
const WITH_CTRL: Record<string, string> = {
  ...Object.fromEntries([...'2345678'].map((digit, at) => [digit, '\0\x1b\x1c\x1d\x1e\x1f\x7f'.charAt(at)])),
  ' ': '\0',
  '/': '\x1f',
  '-': '\x1f',
  '\x7f': '\b',
};

function plainKey(code: number, modifiers: number): string {
  if (code >= 0xe000 && code < 0xf900) return KEYPAD[code - FIRST_KEYPAD_CODE] ?? '';
  let key = String.fromCodePoint(code);
  if (modifiers & SHIFT) key = key === '\t' ? '\x1b[Z' : key.toUpperCase();
  if (modifiers & CTRL) key = WITH_CTRL[key] ?? (/^[@-~]$/.test(key) ? String.fromCharCode(code & 31) : key);
  return modifiers & ALT ? `\x1b${key}` : key;
}

/** kitty counts Caps Lock and Num Lock among the modifiers. */
function withoutLocks(_key: string, number: string, modifiers: string, final: string): string {
  const held = (Number(modifiers) - 1) & 63;
  return held ? `\x1b[${number};${held + 1}${final}` : `\x1b[${final === '~' ? number : ''}${final}`;
}

function plainKeys(bytes: string): string {
  return bytes
    .replace(MODIFIED_KEY, withoutLocks)
    .replace(EXTENDED_KEY, (_, xtermModifiers, xtermCode, code, modifiers) =>
      plainKey(Number(xtermCode ?? code), Number(xtermModifiers ?? modifiers ?? 1) - 1),
    );
}

/** Cuts the keyboard's bytes, in whatever pieces they come, into keys as a plain xterm sends them and whole pastes. */
export class Typing {
  #rest = '';
  #paste: string[] | undefined;

  read(bytes: string): Typed[] {
    const typed: Typed[] = [];
    let text = this.#rest + bytes;
    for (;;) {
      const mark = this.#paste ? PASTE_END : PASTE_START;
      const at = text.indexOf(mark);
      const unfinishedAt = this.#paste ? Math.max(0, text.length - mark.length) : UNFINISHED.exec(text)?.index;
      const end = at < 0 ? (unfinishedAt ?? text.length) : at;
      if (this.#paste) this.#paste.push(text.slice(0, end));
      else if (end > 0) typed.push({ keys: plainKeys(text.slice(0, end)) });
      this.#rest = text.slice(end);
      if (at < 0) return typed;
      if (this.#paste) typed.push({ paste: this.#paste.join('') });
      this.#paste = this.#paste ? undefined : [];
      text = text.slice(at + mark.length);
    }
  }
}
