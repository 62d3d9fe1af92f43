import type { Scroller } from '../scroller.ts';

/** An item that is out of view is shown with what leads up to it. */
export function jump(scroller: Scroller, item: number, height: number): void {
  const { first, last } = scroller.shown;
  if (item < first || item > last) scroller.moveTo(item - Math.floor(height / 3), true);
  scroller.moveTo(item);
}

/** The current item, which was at `before`, is now at `item`. It stays in its row of the window. */
export function carry(scroller: Scroller, item: number, before: number): void {
  const first = Math.max(0, item - Math.max(0, before - scroller.shown.first));
  scroller.moveTo(first, true);
  scroller.moveTo(item);
  scroller.shown = { first, last: first + scroller.shown.last - scroller.shown.first };
}
