// The user points at an element, and the agent is told which.
import type { Locator, Page } from 'playwright-core';
import type { Enclosure } from '../../core/session.ts';
import { keepEnds, oneLine } from '../../core/text.ts';
import { untilAborted } from '../../core/until-aborted.ts';
import { marked } from '../../system/web/untrusted.ts';
import type { Browser } from './browser.ts';
import { picture } from './view.ts';

const STYLES = 'display position color background-color font margin padding border border-radius'.split(' ');
const MAX_HTML_CHARS = 2000;

/** It runs in the page. Hidden fields and scripts hold tokens. */
function read(element: Element, styles: string[]): { html: string; css: string } {
  const copy = element.cloneNode(true) as Element;
  for (const unseen of Array.from(copy.querySelectorAll('script, style, input[type=hidden]'))) unseen.remove();
  const style = getComputedStyle(element);
  return { html: copy.outerHTML, css: styles.map((name) => `${name}: ${style.getPropertyValue(name)}`).join('; ') };
}

/** The click that picks it does not reach the page. */
export async function pick(page: Page, signal: AbortSignal): Promise<Locator> {
  await page.bringToFront();
  try {
    return await untilAborted(page.pickLocator(), signal);
  } finally {
    await page.cancelPickLocator().catch(() => {});
  }
}

export async function describe(
  browser: Browser,
  element: Locator,
  signal: AbortSignal,
): Promise<{ label: string; enclosures: Enclosure[] }> {
  const page = element.page();
  const { secrets } = browser;
  await Promise.all([secrets.learn(page), browser.keepCookies()]);
  const { html, css } = await element.evaluate(read, STYLES, { timeout: 5000 });
  const { x = 0, y = 0, width = 0, height = 0 } = (await element.boundingBox()) ?? {};
  const image = await picture(browser, page, element, signal);
  const label = oneLine(secrets.clean(String(element)), 200);
  const text = [
    `Element: ${label}`,
    `Box: ${Math.round(width)}×${Math.round(height)} at ${Math.round(x)}, ${Math.round(y)}`,
    `Style: ${secrets.clean(css)}`,
    `HTML: ${keepEnds(secrets.clean(html), MAX_HTML_CHARS)}`,
  ].join('\n');
  const enclosures = [
    { name: 'the element that the user points at', text: marked(text, oneLine(secrets.clean(page.url()), 200)) },
    { name: 'element.png', image: image.base64 },
  ];
  return { label, enclosures };
}
