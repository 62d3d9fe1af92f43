// What the model gets to see of a page.
import type { Frame, Locator, Page } from 'playwright-core';
import type { Image } from '../../core/message.ts';
import { imageForModel } from '../../system/image.ts';
import type { Browser } from './browser.ts';
import { browsing } from './gate.ts';
import { type AriaNode, labelOf, nodesIn, outline } from './outline.ts';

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

/** The page's outline, which its references hold for until the next one. The lines are not yet clean. */
export async function snapshot(browser: Browser, page: Page, signal: AbortSignal): Promise<string[]> {
  const { secrets } = browser;
  const url = page.url();
  await secrets.learn(page);
  const tree = (await page.ariaSnapshotJSON({ mode: 'ai', signal })) as AriaNode[];
  await secrets.learn(page);
  const labels = new Map<string, string>();
  const closedFrames = new Map<string, string>();
  for (const node of nodesIn(tree)) {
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
  const mask = browser.secrets.masks(page);
  for (const frame of page.frames()) if (await isClosed(browser, frame)) mask.push(frame.locator(':root, body'));
  const options = { mask, maskColor: '#888', scale: 'css', timeout: 15_000 } as const;
  return imageForModel('The screenshot', await (element ?? page).screenshot(options), signal);
}
