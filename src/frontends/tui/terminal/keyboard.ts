import type { ColourReplies } from './colour-query.ts';

/** xterm and tmux report keys such as Shift+Enter only after this request. Ink makes the same one of kitty. */
export const EXTENDED_KEYS_ON = '\x1b[>4;2m';
export const EXTENDED_KEYS_OFF = '\x1b[>4m';

const XTERM_KEY = /\x1b\[27;(\d+);(\d{1,6})~/g;
const CONTROL_KEY = /((?<!\x1b)[\x01-\x07\x0b\x0c\x0e-\x1a\x1c-\x1f])/;
const SHIFT = '2';

/** Input as Ink can parse it: xterm's extended keys in kitty's form, and each control key apart from other text. */
export function toInkInput(chunk: string): string[] {
  const translated = chunk.replace(XTERM_KEY, (_, modifiers: string, code: string) =>
    modifiers === SHIFT && Number(code) >= 32 && code !== '127'
      ? String.fromCodePoint(Number(code))
      : `\x1b[${code};${modifiers}u`,
  );
  // Ink would take Ctrl+] for text.
  if (chunk === '\x1d') return ['\x1b[93;5u'];
  return translated.split(CONTROL_KEY).filter(Boolean);
}

/** `stdin`, reading through `toInkInput`. Ink does not get what `replies` or `takeRaw` takes. */
export function keyboardOf(
  stdin: NodeJS.ReadStream,
  replies: ColourReplies,
  takeRaw: (bytes: string) => boolean,
): NodeJS.ReadStream {
  let pieces: string[] = [];
  const take = (keys: string): void => {
    if (keys && !takeRaw(keys)) pieces = toInkInput(keys).reverse();
  };
  const takeLater = (key: string): void => {
    take(key);
    stdin.emit('readable');
  };
  const read = (): string | null => {
    while (pieces.length === 0) {
      const bytes = stdin.read() as string | null;
      if (bytes === null) break;
      take(replies.keysIn(bytes, takeLater));
    }
    return pieces.pop() ?? null;
  };
  return new Proxy(stdin, {
    get(target, name) {
      const value: unknown = name === 'read' ? read : Reflect.get(target, name);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}
