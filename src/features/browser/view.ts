// What the model gets to see of a page.
import type { Frame, Locator, Page } from 'playwright-core';
import type { Image } from '../../core/message.ts';
import { imageForModel } from '../../system/image.ts';
import type { Browser } from './browser.ts';
import { browsing } from './gate.ts';
import { type AriaNode, labelOf, nodesIn, outline } from './outline.ts';

/** The driver's outline of more could outlast the call's time limit. */
const MAX_ELEMENTS = 100_000;
const TOO_LARGE = `The page has over ${MAX_ELEMENTS} elements, too many for an outline. Take a screenshot, or read it with web_fetch.`;

export const elementAt = (page: Page, ref: string): Locator => page.locator(`aria-ref=${ref}`);

/** A frame without an address of its own belongs to the one around it. */
export function urlOfFrame(frame: Frame): URL {
  const parent = frame.parentFrame();
  return parent && !/^https?:/.test(frame.url()) ? urlOfFrame(parent) : new URL(frame.url());
}

/** A frame of another site may show the user's account there. */
async function isClosed({ gate }: Browser, frame: Frame): Promise<boolean> {
  const url = urlOfFrame(frame);
  return url.origin !== new URL(frame.page().url()).origin && !(await gate.allows(browsing(url, 'look')));
}

/** The driver leaves out the text that stands directly in a rich text editor. */
async function addEditorsText(page: Page, nodes: AriaNode[]): Promise<void> {
  if ((await page.locator('[role=textbox]:not(input, textarea)').count()) === 0) return;
  const ownText = (element: HTMLElement): string =>
    Array.from(element.isContentEditable ? element.childNodes : [], (node) =>
      node.nodeType === 3 ? node.textContent : '',
    )
      .join(' ')
      .replace(/\s+/g, ' ')
      .trim();
  const add = async (node: AriaNode): Promise<void> => {
    if (!node.ref) return;
    node.text ||= await elementAt(page, node.ref).evaluate(ownText, undefined, { timeout: 1000 });
  };
  await Promise.allSettled(nodes.filter(({ role }) => role === 'textbox').map(add));
}

/** The page's outline, which its references hold for until the next one. The lines are not yet clean. */
export async function snapshot(browser: Browser, page: Page, signal: AbortSignal): Promise<string[]> {
  const { secrets } = browser;
  const url = page.url();
  await secrets.learn(page);
  if ((await page.evaluate(() => document.getElementsByTagName('*').length)) > MAX_ELEMENTS) {
    browser.seen = undefined;
    return [TOO_LARGE];
  }
  const tree = (await page.ariaSnapshotJSON({ mode: 'ai', signal })) as AriaNode[];
  await secrets.learn(page);
  const labels = new Map<string, string>();
  const closedFrames = new Map<string, string>();
  const nodes = nodesIn(tree);
  await addEditorsText(page, nodes);
  for (const node of nodes) {
    if (!node.ref) continue;
    labels.set(node.ref, labelOf({ ...node, name: node.name ?? (node.cursor && node.text) }));
    if (node.role !== 'iframe') continue;
    const element = await elementAt(page, node.ref)
      .elementHandle({ timeout: 1000 })
      .catch(() => undefined);
    const frame = await element?.contentFrame();
    if (!frame || (await isClosed(browser, frame)))
      closedFrames.set(node.ref, frame ? urlOfFrame(frame).host : 'unknown');
  }
  const lines = outline(tree, {
    origin: new URL(url).origin,
    closedFrames,
    isSecret: (value) => secrets.isTyped(value),
  });
  browser.seen = { url, lines, labels };
  return lines;
}

/** Of the window's content or of one element, with secrets and other sites covered. */
export async function picture(
  browser: Browser,
  page: Page,
  element: Locator | undefined,
  signal: AbortSignal,
): Promise<Image> {
  await browser.secrets.learn(page);
  const mask = await browser.secrets.masks(page);
  for (const frame of page.frames()) if (await isClosed(browser, frame)) mask.push(frame.locator(':root, body'));
  const options = { mask, maskColor: '#888', scale: 'css', timeout: 15_000 } as const;
  return imageForModel('The screenshot', await (element ?? page).screenshot(options), signal);
}
