import type { Client, Screen } from '../client.ts';
import { isBackKey, keyOf } from '../input/keys.ts';
import { hang } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { keyBar, titleBar } from './bars.ts';
import { Scroller } from './scroller.ts';

export type KeyHint = [key: string, meaning: string];
export type KeyGroup = readonly [title: string, keys: KeyHint[]];

const KEYS: KeyHint[] = [
  ['↑↓', 'scroll'],
  ['esc', 'back'],
];

const rowsOf = ([title, keys]: KeyGroup, width: number): string[] => [
  '',
  ...hang(' ', title, width).map((row) => theme.strong(row)),
  ...keys.flatMap(([key, meaning]) => hang(`   ${theme.accent(key.padEnd(13))}`, meaning, width)),
];

/** What `?` shows: all the keys of the screen called `name`. */
export function showKeyScreen(client: Client, name: string, groups: KeyGroup[]): void {
  let rows: string[] = [];
  const scroller = new Scroller({
    count: () => rows.length,
    draw: (index) => rows[index] as string,
  });
  const screen: Screen = {
    page(width, height) {
      rows = groups.flatMap((group) => rowsOf(group, width));
      const more = (): string => (scroller.shown.last < rows.length - 1 ? theme.faint('↓ more') : '');
      return scroller.page(width, height, () => titleBar(name, 'keys', more(), width), keyBar(KEYS, width));
    },
    press(press) {
      if (!scroller.press(press) && (isBackKey(press) || keyOf(press) === '?')) client.close(screen);
    },
  };
  client.show(screen);
}
