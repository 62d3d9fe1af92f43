// One call of the `browser` tool.
import type { Page } from 'playwright-core';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import { pageEnd, roomFor } from '../../core/long-output.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { CallContext, PreparedCall, ToolOutput } from '../../core/tool.ts';
import { untilAborted } from '../../core/until-aborted.ts';
import { marked } from '../../system/web/untrusted.ts';
import { webUrl } from '../../system/web/url.ts';
import { act, find, goBack, navigate, scroll, waitFor } from './act.ts';
import type { Browser } from './browser.ts';
import { type Browsing, browsing } from './gate.ts';
import { ACTS, type Input } from './input.ts';
import { changes } from './outline.ts';
import { picture, snapshot } from './view.ts';
import { Stuck, settle, withinLimit } from './waiting.ts';

type Action = NonNullable<Input['action']>;
type Call = Input & { action: Action; target: URL; subject: string };

const CALL_LIMIT_MS = 45_000;
const FRAME_CHARS = 450;
const NO_PAGE = 'The browser shows no web page. Open one first: {"action":"open","url":"https://…"}';
const NEEDS: Partial<Record<Action, ('ref' | 'text' | 'url')[]>> = {
  open: ['url'],
  click: ['ref'],
  hover: ['ref'],
  type: ['ref', 'text'],
  select: ['ref', 'text'],
  press: ['text'],
  wait: ['text'],
};

const isAct = (action: Action): boolean => (ACTS as readonly string[]).includes(action);

function paged(
  head: string,
  text: string,
  source: string,
  { offset = 0, action, ref, text: filter }: Call,
  { maxChars, isForScript }: CallContext,
): ToolOutput {
  if (offset > 0 && offset >= text.length) throw new ExpectedError(`It has only ${text.length} characters.`);
  const room = roomFor(text.slice(offset, offset + maxChars), maxChars - FRAME_CHARS - head.length);
  const end = isForScript ? text.length : pageEnd(text, offset, Math.max(300, room));
  const isListing = action === 'console' || action === 'network' || action === 'snapshot';
  const next = JSON.stringify({ ...(isListing ? { action, ref, text: filter } : { action: 'snapshot' }), offset: end });
  const footer =
    end < text.length
      ? `\n[${end} of ${text.length} characters. More: ${next}. With "text", only lines that have it.]`
      : '';
  return {
    text: marked(`${head}\n${text.slice(offset, end)}`.trim().toWellFormed(), source) + footer,
    isCut: footer !== '',
  };
}

async function linesFor(
  browser: Browser,
  page: Page,
  call: Call,
  { signal, isForScript, maxChars }: CallContext,
): Promise<string[]> {
  const { action, ref, text, offset } = call;
  const { running, seen } = browser;
  const matching = (lines: string[] = []): string[] => {
    // Clean first, or a search would tell what a secret is.
    const all = browser.secrets.clean(lines.join('\n')).split('\n');
    const found = all.filter((line) => line && (!text || line.toLowerCase().includes(text.toLowerCase())));
    return found.length > 0 ? found : ['Nothing.'];
  };
  if (action === 'console' || action === 'network') {
    await browser.secrets.learn(page);
    if (action === 'console') return matching(running?.evidence.messages(page));
    return ref && running ? [await running.evidence.details(page, ref)] : matching(running?.evidence.requests(page));
  }
  // An offset counts in the outline that it came with.
  if (action === 'snapshot' && offset && seen?.url === page.url()) return matching(seen.lines);
  const lines = await snapshot(browser, page, signal);
  if (action === 'snapshot') return matching(lines);
  const changed =
    action !== 'open' && seen?.url === page.url() && !isForScript ? changes(seen.lines, lines) : undefined;
  // No offset leads to the rest of a list of changes.
  if (!changed || changed.join('\n').length > maxChars / 2) return lines;
  return changed.length === 0 ? ['The page is unchanged.'] : changed;
}

async function report(browser: Browser, call: Call, context: CallContext): Promise<ToolOutput> {
  const { gate, secrets, page, url } = browser;
  if (!page || !url) throw new ExpectedError(NO_PAGE);
  await gate.clear(browsing(url, 'look'), `read ${url.origin}`);
  await browser.keepCookies();
  const element = call.action === 'screenshot' && call.ref ? await find(page, call.ref) : undefined;
  const image = call.action === 'screenshot' ? await picture(browser, page, element, context.signal) : undefined;
  const lines = image ? [] : await linesFor(browser, page, call, context);
  const title = oneLine(secrets.clean(await page.title()), 200);
  if (browser.url?.origin !== url.origin) return report(browser, call, context);

  const errors = browser.running?.evidence.takeErrors() ?? 0;
  const notes = [
    title && `Title: ${title}`,
    ...(await browser.takeNotes(url)),
    ...gate.takeBlocked().map((request) => `Blocked, as it is not approved: ${request}`),
    errors > 0 && call.action !== 'console' && `The console has ${plural(errors, 'new error')}.`,
  ];
  // The notes are no part of what an offset counts.
  const head = call.offset ? '' : secrets.clean(notes.filter(Boolean).join('\n')).slice(0, context.maxChars / 4);
  const source = oneLine(secrets.clean(page.url()), 200);
  const output = paged(head, secrets.clean(lines.join('\n')), source, call, context);
  return { ...output, summary: oneLine(title || url.host, 60), ...(image && { images: [image] }) };
}

async function perform(browser: Browser, page: Page, call: Call, context: CallContext): Promise<ToolOutput> {
  const { action, target, subject, text = '' } = call;
  const { signal, isAsking } = context;
  if (action !== 'open' && browser.url?.origin !== target.origin) {
    throw new ExpectedError('The browser has gone to another site meanwhile. Take a new snapshot.');
  }
  if (action === 'open') await navigate(browser, page, target, signal);
  else if (action === 'back') await goBack(browser, page, signal);
  else if (action === 'scroll') await scroll(page, call);
  else if (action === 'wait') await waitFor(page, text, signal);
  else if (isAct(action)) await act(browser, page, call, subject, signal);
  else return report(browser, call, context);
  await settle(browser, signal, isAsking);
  if (browser.gate.refusal) throw browser.gate.refusal;
  return report(browser, call, context);
}

/** The driver's messages quote the page. */
function failure(browser: Browser, error: unknown, { target }: Call): ToolOutput {
  const [first = '', ...log] = browser.secrets.clean(messageOf(error)).split('\n');
  const cause = log.findLast((line) => /intercepts|is not \w+|did not find/.test(line)) ?? '';
  const said = oneLine(`${first.replace(/^\w+\.\w+: (Error: )?/, '')} ${cause}`, 500);
  return { text: `It failed:\n${marked(said, target.origin)}`, summary: oneLine(said, 80), isError: true };
}

async function run(browser: Browser, call: Call, effect: Browsing, context: CallContext): Promise<ToolOutput> {
  const { signal, isAsking, onOutput } = context;
  const stop = (): void => browser.stop();
  let told = '';
  const onProgress = ({ label }: { label: string }): void => {
    if (label !== told) onOutput(`${label}\n`);
    told = label;
  };
  const page = await browser.start(false, { signal, onProgress });
  signal.addEventListener('abort', stop);
  browser.gate.begin(context, [effect]);
  try {
    return await withinLimit(untilAborted(perform(browser, page, call, context), signal), CALL_LIMIT_MS, isAsking);
  } catch (error) {
    if (error instanceof Stuck) await browser.page?.close();
    if (signal.aborted)
      return { text: 'The user interrupted. What was sent before that may have taken effect.', isError: true };
    if (browser.gate.refusal || error instanceof ExpectedError) throw browser.gate.refusal ?? error;
    return failure(browser, error, call);
  } finally {
    signal.removeEventListener('abort', stop);
    browser.gate.end();
  }
}

function subjectOf({ seen, secrets }: Browser, { action, ref, text, submit }: Input, target: URL): string {
  if (action === 'open') return `open ${target.href}`;
  const element = ref && oneLine(secrets.clean(seen?.labels.get(ref) ?? ref), 80);
  const words = [action, text !== undefined && JSON.stringify(text), text !== undefined && element && 'in', element];
  return [...words, submit && 'and submit', `on ${target.host}`].filter(Boolean).join(' ');
}

export function prepareCall(browser: Browser, given: Input): PreparedCall {
  const action = given.action ?? (given.url ? 'open' : 'snapshot');
  if (action === 'close') {
    return {
      subject: action,
      effects: [],
      run: () => browser.close().then(() => ({ text: 'The browser is closed.' })),
    };
  }
  const missing = NEEDS[action]?.filter((name) => given[name] === undefined) ?? [];
  if (missing.length > 0) throw new ExpectedError(`${action} needs ${missing.join(' and ')}.`);
  const ref = given.ref?.replace(/^\[?(ref=)?|\]$/g, '');
  if (ref !== undefined && !/^[a-z]\w*\d$/.test(ref))
    throw new ExpectedError('Give a ref from the latest snapshot, such as e5.');
  if (given.url && action !== 'open' && webUrl(given.url)?.href !== browser.url?.href) {
    throw new ExpectedError(`${action} works on the current page. Open that URL first.`);
  }
  const address = given.url?.trim() ?? '';
  // The outline gives a site's own links as paths.
  const site = /^\/(?!\/)/.test(address) ? (browser.url?.origin ?? '') : '';
  const target = action === 'open' ? webUrl(site + address) : browser.url;
  if (!target)
    throw new ExpectedError(action === 'open' ? 'Give a whole URL that starts with http:// or https://.' : NO_PAGE);
  const input = { ...given, action, ref };
  const subject = subjectOf(browser, input, target);
  const effect = browsing(target, !isAct(action) ? 'look' : given.submit ? 'submit' : 'act');
  return { subject, effects: [effect], run: (context) => run(browser, { ...input, target, subject }, effect, context) };
}
