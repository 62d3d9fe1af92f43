// What a call of `desktop_act` asks for, checked before the user is asked.
import { ExpectedError } from '../../core/errors.ts';
import { strokesOfKeys, strokesOfText } from './keys.ts';
import { type ActionName, type Deed, ELEMENT_ACTIONS, type ElementRef, POINTER_ACTIONS } from './protocol.ts';
import { labelOf } from './wording.ts';

export interface ActInput {
  window: string;
  action: ActionName;
  element?: number;
  x?: number;
  y?: number;
  text?: string;
}

const isAmong = (names: readonly string[], action: ActionName): boolean => names.includes(action);

export function deedOf({ action, x, y, text }: ActInput, element: ElementRef | undefined): Deed {
  if (isAmong(POINTER_ACTIONS, action)) {
    if (element) return { action, element };
    if (x === undefined || y === undefined) throw new ExpectedError(`${action} needs an element, or x and y.`);
    return { action, point: { x, y } };
  }
  if (!element && isAmong(ELEMENT_ACTIONS, action)) throw new ExpectedError(`${action} needs an element.`);
  if (!element && (x ?? y) !== undefined) throw new ExpectedError(`${action} takes no x and y. Click there first.`);
  if (!isAmong(['type', 'key', 'set'], action)) return { action, element };
  if (text === undefined || (!text && action !== 'set')) throw new ExpectedError(`${action} needs text.`);
  // D-Bus drops a program that sends one.
  if (text.includes('\0')) throw new ExpectedError('The text holds a NUL character. Leave it out.');
  if (action === 'key') return { action, element, text, strokes: strokesOfKeys(text) };
  return { action, element, text, strokes: element ? undefined : strokesOfText(text) };
}

/** Without its text. */
export function deedLine({ action, element, point }: Deed): string {
  const target = element ? labelOf(element, 60) : point && `at ${point.x}, ${point.y}`;
  return [action.replace('_', ' '), target].filter(Boolean).join(' ');
}
