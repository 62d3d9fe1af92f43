import type { Client, Screen } from '../client.ts';
import { hang } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';
import { keyBar, titleBar } from './bars.ts';
import { isBackKey, keyOf, Scroller } from './scroller.ts';

export type KeyHint = [key: string, meaning: string];
export type KeyGroup = readonly [title: string, keys: KeyHint[]];

/** What `?` shows: all the keys of the screen called `name`. */
export function showKeyScreen(client: Client, name: string, groups: KeyGroup[]): void {
  const scroller = new Scroller({
    count: () => groups.length,
    draw(index, width) {
      const [title, keys] = groups[index] as KeyGroup;
      const rows = keys.flatMap(([key, meaning]) => hang(`   ${theme.accent(key.padEnd(13))}`, meaning, width));
      return ['', ...hang(' ', title, width).map((row) => theme.strong(row)), ...rows];
    },
  });
  const screen: Screen = {
    page: (width, height) =>
      scroller.page(
        width,
        height,
        () => titleBar(name, 'keys', '', width),
        keyBar(
          [
            ['↑↓', 'scroll'],
            ['esc', 'back'],
          ],
          width,
        ),
      ),
    press(press) {
      if (!scroller.press(press) && (isBackKey(press) || keyOf(press) === '?')) client.close(screen);
    },
  };
  client.show(screen);
}
