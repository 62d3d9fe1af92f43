import type { Feature } from '../../core/feature.ts';
import { defineTool } from '../../core/tool.ts';
import type { Browser, BrowserOptions } from './browser.ts';
import { inputSchema } from './input.ts';

const DESCRIPTION = `Use a real browser, with the user's sign-ins. Pages come as an outline with refs such as e5. Actions:
open {url}; back; snapshot {text?: only lines with it, offset?}; click {ref}; type {ref, text, submit?: then Enter}; select {ref, text}; press {text: a key}; hover {ref}; scroll {ref?, text?: "up"}; wait {text}; screenshot {ref?}; console; network {ref?: a request's bodies}; close.
Where a site needs a password, ask the user to run /browser login URL.`;

export interface BrowserFeature extends Feature {
  browser(): Promise<Browser>;
}

export const isBrowserFeature = (feature: Feature): feature is BrowserFeature => 'browser' in feature;

export function browserFeature(options: BrowserOptions): BrowserFeature {
  let loaded: Browser | undefined;
  async function browser(): Promise<Browser> {
    const { Browser } = await import('./browser.ts');
    loaded ??= new Browser(options);
    return loaded;
  }
  const tool = defineTool({
    name: 'browser',
    description: DESCRIPTION,
    schema: inputSchema,
    argumentAliases: { action: ['command'], ref: ['element', 'target'], text: ['value', 'key', 'option'] },
    onDemand: true,
    prepare: async (input) => (await import('./call.ts')).prepareCall(await browser(), input),
  });
  return {
    tools: [tool],
    browser,
    afterTurn: async () => void loaded?.handBack(),
    dispose: () => void loaded?.close(),
  };
}
