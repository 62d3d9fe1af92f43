// Pictures in scrollback, by kitty's graphics protocol or iTerm2's.
import type { Image } from '../../../core/message.ts';

const MAX_ROWS = 12;
/** A usual cell, in pixels. */
const CELL = { width: 9, height: 20 };
const KITTY_CHUNK_CHARS = 4096;

function protocol(): 'kitty' | 'iterm' | undefined {
  const { TERM = '', TERM_PROGRAM = '', LC_TERMINAL, TMUX, STY, ZELLIJ } = process.env;
  // A multiplexer inherits these variables, but keeps no picture.
  if (TMUX || STY || ZELLIJ || /^(tmux|screen|dumb)/.test(TERM)) return undefined;
  if (/kitty|ghostty/.test(TERM)) return 'kitty';
  const isIterm = TERM_PROGRAM ? /^(iTerm\.app|WezTerm|mintty)$/.test(TERM_PROGRAM) : LC_TERMINAL === 'iTerm2';
  return isIterm ? 'iterm' : undefined;
}

/** `q=2` keeps the terminal from answering, which would look like typing. */
function kittySequence(base64: string, columns: number, rows: number): string {
  let sequence = '';
  for (let at = 0; at < base64.length; at += KITTY_CHUNK_CHARS) {
    const end = at + KITTY_CHUNK_CHARS;
    const keys = `${at === 0 ? `a=T,f=100,c=${columns},r=${rows},` : ''}q=2,m=${end < base64.length ? 1 : 0}`;
    sequence += `\x1b_G${keys};${base64.slice(at, end)}\x1b\\`;
  }
  return sequence;
}

/** What draws `image` at the cursor, within `columns`, and leaves the cursor in its last row. Kitty takes only PNG. */
export function inlineImage({ mediaType, base64, width, height }: Image, columns: number): string | undefined {
  const way = protocol();
  if (!way || !width || !height) return undefined;
  const scale = Math.min(1, (columns * CELL.width) / width);
  const rows = Math.max(1, Math.min(MAX_ROWS, Math.floor((height * scale) / CELL.height)));
  // Given only the rows, an older kitty stretches the picture.
  const cells = Math.min(columns, Math.ceil((width * rows * CELL.height) / (height * CELL.width)));
  if (way === 'kitty') return mediaType === 'image/png' ? kittySequence(base64, cells, rows) : undefined;
  const size = Buffer.byteLength(base64, 'base64');
  return `\x1b]1337;File=inline=1;size=${size};height=${rows};preserveAspectRatio=1:${base64}\x07`;
}
