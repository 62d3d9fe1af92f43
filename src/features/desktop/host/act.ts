import { ExpectedError, messageOf } from '../../../core/errors.ts';
import type { Deed, DesktopWindow, PointerAction } from '../protocol.ts';
import type { Connection } from './connection.ts';
import { centreOf, findElement, isPassword } from './elements.ts';
import { point, press } from './input.ts';
import type { Element } from './libraries.ts';

function setValue(element: Element, text: string): Promise<void> {
  if (element.editable || element.numericValue === null) return element.setValue(text);
  if (!text.trim() || !Number.isFinite(Number(text))) throw new ExpectedError('That element takes a number.');
  return element.setNumericValue(Number(text));
}

async function actOn(x: Connection, window: DesktopWindow, element: Element, deed: Deed): Promise<void> {
  const { action, text = '', strokes = [] } = deed;
  switch (action) {
    case 'type':
      return element.typeText(text);
    case 'set':
      return setValue(element, text);
    case 'key':
      await element.focus();
      return press(x, window, strokes);
    case 'click':
      // To press a text field is to submit it.
      if (element.editable) return element.focus();
      return element.actions.includes('press')
        ? element.press()
        : point(x, window, action, await centreOf(x, window, element));
    case 'double_click':
    case 'right_click':
    case 'scroll_up':
    case 'scroll_down':
      return point(x, window, action, await centreOf(x, window, element));
    default:
      return element[action]();
  }
}

export async function act(x: Connection, window: DesktopWindow, deed: Deed): Promise<void> {
  if (deed.point) return point(x, window, deed.action as PointerAction, deed.point);
  if (!deed.element) return press(x, window, deed.strokes ?? []);
  const element = await findElement(x, window, deed.element);
  if (isPassword(element)) throw new ExpectedError('That is a password field. Ask the user to fill it in.');
  if (!element.enabled) throw new ExpectedError('That element is disabled.');
  await actOn(x, window, element, deed).catch((error: unknown) => {
    throw error instanceof ExpectedError
      ? error
      : new ExpectedError(`The element did not take it: ${messageOf(error)}. Try a click at x and y, then keys.`);
  });
}
