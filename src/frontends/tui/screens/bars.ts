// The first and the last row of every screen.
import { padEnd, printable, truncate, widthOf } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

/** `detail` is untrusted text, and gives way to `right`, which is styled already. */
export function titleBar(title: string, detail: string, right: string, width: number): string {
  const left = truncate(` ${theme.selected(title)}  ${printable(detail)}`, width - widthOf(right) - 2);
  return theme.bar(`${padEnd(left, width - widthOf(right) - 1)}${right} `);
}

/** As many keys as fit, from the first on, and always the last: the way out. */
export function keyBar(keys: [key: string, meaning: string][], width: number): string {
  const hints = keys.map(([key, meaning]) => `${key} ${theme.faint(meaning)}`);
  const row = (): string => ` ${hints.join(theme.faint(' · '))}`;
  while (hints.length > 1 && widthOf(row()) > width) hints.splice(-2, 1);
  return row();
}

/** The last hint of a screen that has a list of keys, so that no width drops the way to it. */
export const keysAndQuit = (meaning = 'close'): [string, string] => [`? ${theme.faint('keys ·')} q`, meaning];
