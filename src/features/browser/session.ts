import type { BrowserSession } from '../../core/browser.ts';
import { browserFolder, type Paths } from '../../system/paths.ts';

export function browserSession(paths: Paths): BrowserSession {
  return {
    async cookieHeader(url) {
      const { cookieHeader, savedCookies } = await import('./cookies.ts');
      return cookieHeader(savedCookies(browserFolder(paths)), url);
    },
    async withoutCookies(text) {
      const { savedCookies, secretValues, withoutSecrets } = await import('./cookies.ts');
      return withoutSecrets(text, secretValues(savedCookies(browserFolder(paths))));
    },
  };
}
