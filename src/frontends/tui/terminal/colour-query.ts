/** Each is `#rrggbb`. */
export interface TerminalColours {
  foreground?: string;
  background?: string;
}

export const COLOUR_QUERY = '\x1b]10;?\x1b\\\x1b]11;?\x1b\\';

const ESC = '\x1b';
const REPLY = /\x1b\](1[01]);([\w:/#?]{0,40})(?:\x07|\x1b\\)/g;
const REPLY_START = /\x1b(?:\](?:1(?:[01](?:;[\w:/#?]{0,40}\x1b?)?)?)?)?$/;
const RGB = /^rgba?:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})/i;
/** A lone ESC may be the key, so it waits only briefly, and only while a reply is likely. */
const ESC_WAIT_MS = 30;
const LIKELY_MS = 3000;

function hexOf(reply: string): string | undefined {
  const parts = RGB.exec(reply)?.slice(1);
  return parts && `#${parts.map((part) => part.repeat(2).slice(0, 2)).join('')}`.toLowerCase();
}

/** Takes the replies to `COLOUR_QUERY` out of the keyboard's bytes, however late they come and wherever they are cut. */
export class ColourReplies {
  readonly colours: TerminalColours = {};
  readonly #awaited = new Set<string>();
  #askedAt = 0;
  #held = '';
  #hasPassedEsc = false;
  #timer?: NodeJS.Timeout;

  constructor(private readonly onBackground: () => void) {}

  expect(): void {
    this.#awaited.add('10').add('11');
    this.#askedAt = Date.now();
  }

  /** The keys among `bytes`. `later` gets an ESC that was held back, and proved to be one. */
  keysIn(bytes: string, later: (key: string) => void): string {
    if (this.#awaited.size === 0) return bytes;
    clearTimeout(this.#timer);
    const start = this.#hasPassedEsc && bytes.startsWith(']1') ? ESC : this.#held;
    const keys = (start + bytes).replace(REPLY, (_, code: string, reply: string) => {
      this.#awaited.delete(code);
      this.colours[code === '10' ? 'foreground' : 'background'] = hexOf(reply);
      if (code === '11') this.onBackground();
      return '';
    });
    const tail = (this.#awaited.size > 0 && REPLY_START.exec(keys)?.[0]) || '';
    this.#hasPassedEsc = tail === ESC && Date.now() - this.#askedAt > LIKELY_MS;
    this.#held = this.#hasPassedEsc ? '' : tail;
    if (this.#held === ESC) {
      this.#timer = setTimeout(() => {
        [this.#held, this.#hasPassedEsc] = ['', true];
        later(ESC);
      }, ESC_WAIT_MS);
    }
    return keys.slice(0, keys.length - this.#held.length);
  }
}
