// A window's accessibility tree. What is done to an element goes to that element, wherever the focus is.
import { ExpectedError, messageOf } from '../../../core/errors.ts';
import type { DesktopWindow, ElementRef, Point, Tree, TreeElement } from '../protocol.ts';
import type { Connection } from './connection.ts';
import { type Element, type Rect, xa11y } from './libraries.ts';
import { pidOf } from './windows.ts';

const MAX_ELEMENTS = 5000;
const READ_LIMIT_MS = 10_000;
/** A title bar or a shadow may count as part of a window. */
const FRAME_PIXELS = 80;
const GTK4_ID = /\/a11y\/[\da-f_]{36}$/;

export const isPassword = ({ raw }: Element): boolean => /password/i.test(raw.atspi_role ?? '');

/** GTK 4, known by its ids, may give a password in the clear, from a field that it does not tell from any other. */
const mayBePassword = (element: Element): boolean =>
  isPassword(element) || (element.role === 'text_field' && GTK4_ID.test(element.stableId ?? ''));

/** A nameless element goes by its text. */
const nameOf = (element: Element): string =>
  mayBePassword(element) && element.name === element.value ? '' : (element.name ?? '');

/** A named button holds only its own label and icon, and each look inside takes a round trip. */
const isLeaf = (element: Element): boolean =>
  isPassword(element) || Boolean(element.name && ['button', 'check_box', 'radio_button'].includes(element.role));

const isAt = (bounds: Rect | null, rect: Rect): boolean =>
  bounds !== null &&
  (['x', 'y', 'width', 'height'] as const).every((side) => Math.abs(bounds[side] - rect[side]) <= FRAME_PIXELS);

/** One process may show windows under several names, so a match that is in doubt is none. */
async function rootOf(x: Connection, { id, app, title }: DesktopWindow): Promise<Element> {
  const [pid = 0, rect] = await Promise.all([pidOf(x, id), x.rect(id)]);
  const missing = (why: string): ExpectedError =>
    new ExpectedError(`${app} gives no accessibility tree for this window (${why}). A screenshot and x, y still work.`);
  let windows: Element[];
  try {
    windows = await (await xa11y().App.byPid(pid, { timeout: 0 })).children();
  } catch (error) {
    // The library's account of a failed search lists the other applications.
    throw missing(
      /dlopen|native binding|shared object/i.test(messageOf(error))
        ? 'xa11y needs glibc and libxkbcommon'
        : 'it is not on the AT-SPI bus',
    );
  }
  const named = windows.filter(({ name }) => name === title);
  const placed = windows.filter(({ bounds }) => isAt(bounds, rect));
  const [root] = [named.filter((one) => placed.includes(one)), named, placed].find(({ length }) => length === 1) ?? [];
  if (!root) throw missing('none of its trees is clearly this one');
  return root;
}

function statesOf(element: Element): string[] {
  const { enabled, focused, selected, checked, expanded } = element;
  const states = {
    'password, not read': isPassword(element),
    'text not read: see a screenshot': mayBePassword(element) && !isPassword(element),
    disabled: !enabled,
    focused,
    selected,
    checked: checked === 'on',
    unchecked: checked === 'off',
    mixed: checked === 'mixed',
    expanded: expanded === true,
    collapsed: expanded === false,
  };
  return Object.entries(states).flatMap(([state, holds]) => (holds ? state : []));
}

function described(element: Element, path: string[], depth: number): TreeElement | undefined {
  const { role } = element;
  const name = nameOf(element);
  const value = mayBePassword(element) ? undefined : (element.value ?? element.numericValue?.toString());
  const isLayout = role === 'group' && !name && !value && element.actions.length === 0;
  return isLayout
    ? undefined
    : { path, depth, role, name, value: value === name ? undefined : value, states: statesOf(element) };
}

export async function readTree(x: Connection, window: DesktopWindow): Promise<Tree> {
  const end = Date.now() + READ_LIMIT_MS;
  const tree: Tree = { elements: [] };
  async function readChildren(parent: Element, above: string[], depth: number): Promise<void> {
    if (Date.now() > end) tree.note = 'The tree is too large to read whole.';
    // An element may vanish while it is read.
    for (const element of tree.note ? [] : await parent.children().catch(() => [])) {
      if (tree.elements.length === MAX_ELEMENTS) tree.note = `Only the first ${MAX_ELEMENTS} elements were read.`;
      else if (element.visible) {
        const path = [...above, element.stableId ?? ''];
        const own = described(element, path, depth);
        if (own) tree.elements.push(own);
        if (!isLeaf(element)) await readChildren(element, path, own ? depth + 1 : depth);
      }
    }
  }
  try {
    await readChildren(await rootOf(x, window), [], 0);
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    tree.note = error.message;
  }
  return tree;
}

/** The element, if it is still what the user was asked about. */
export async function findElement(
  x: Connection,
  window: DesktopWindow,
  { path, role, name }: ElementRef,
): Promise<Element> {
  let element: Element | undefined = await rootOf(x, window);
  for (const id of path) element = (await element?.children())?.find(({ stableId }) => stableId === id);
  if (element?.role !== role || nameOf(element) !== name)
    throw new ExpectedError('That element is gone or has changed. Read the tree again.');
  return element;
}

/** Its middle, within the window. GTK 4 and scaled applications give places that are not the screen's. */
export async function centreOf(x: Connection, window: DesktopWindow, { bounds, stableId }: Element): Promise<Point> {
  const [root, rect] = await Promise.all([rootOf(x, window), x.rect(window.id)]);
  if (!bounds || GTK4_ID.test(stableId ?? '') || !isAt(root.bounds, rect))
    throw new ExpectedError(`${window.app} does not tell where that element is. Give x and y from a screenshot.`);
  return { x: bounds.x + (bounds.width >> 1) - rect.x, y: bounds.y + (bounds.height >> 1) - rect.y };
}
