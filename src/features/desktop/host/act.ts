import { ExpectedError, messageOf } from '../../../core/errors.ts';
import type { Deed, DesktopWindow, PointerAction } from '../protocol.ts';
import type { Connection } from './connection.ts';
import { findElement, isPassword } from './elements.ts';
import { point, press } from './input.ts';
import type { Element } from './libraries.ts';

async function pointAt(
  x: Connection,
  window: DesktopWindow,
  action: PointerAction,
  { bounds }: Element,
): Promise<void> {
  if (!bounds) throw new ExpectedError('That element has no place on the screen. Give x and y.');
  const origin = await x.rect(window.id);
  const centre = { x: bounds.x + (bounds.width >> 1) - origin.x, y: bounds.y + (bounds.height >> 1) - origin.y };
  await point(x, window, action, centre);
}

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
      return element.actions.includes('press') ? element.press() : pointAt(x, window, action, element);
    case 'double_click':
    case 'right_click':
    case 'scroll_up':
    case 'scroll_down':
      return pointAt(x, window, action, element);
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
      : new ExpectedError(`The element did not take it: ${messageOf(error)}`);
  });
}
