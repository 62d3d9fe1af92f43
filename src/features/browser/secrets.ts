// What the model never gets of a page: passwords, card numbers, one-time codes, cookies and tokens.
import type { Frame, Locator, Page } from 'playwright-core';
import { redact } from '../../system/secrets/redact.ts';
import { defused } from '../../system/web/untrusted.ts';
import { HIDDEN, withoutSecrets } from './cookies.ts';

/** By name too, since "show password" changes a field's type. */
const SECRET_FIELDS = `input:is([type=password], [autocomplete*=password], [name*=passw i], [id*=passw i],
  [autocomplete*=cc-number], [autocomplete*=cc-csc], [autocomplete*=one-time-code]):not([type=checkbox], [type=radio], [type=submit], [type=button])`;

const KEY = String.raw`[\w-]{0,40}(?:passw|pwd|secret|token|api_?key|session_?id|authorization|csrf|signature|card_?number|cv[cv])[\w-]{0,40}`;
const IN_QUERY = new RegExp(String.raw`((?:^|[?&#])(?:${KEY}|pass|code|otp)=)[^&#\s"]+`, 'gim');
const IN_JSON = new RegExp(String.raw`("(?:${KEY}|pass|otp)"\s*:\s*)"(?:[^"\\]|\\.)*"`, 'gi');
const IN_MULTIPART = new RegExp(String.raw`(name="${KEY}"\r?\n\r?\n).*`, 'gi');
/** A shorter one is hidden only in its field. */
const MIN_SEARCHED_CHARS = 5;

const framesOf = (page: Page): Frame[] => page.frames().filter((frame) => frame.url());

const valuesOf = (frame: Frame, fields: Locator): Promise<string[]> =>
  fields
    .evaluateAll((all) => all.map((field) => (field as HTMLInputElement).value))
    .catch((error: unknown) => (frame.isDetached() ? [] : Promise.reject(error)));

export class Secrets {
  cookies: string[] = [];
  readonly #typed = new Set<string>();

  /** Notes what the page's secret fields hold now. */
  async learn(page: Page): Promise<void> {
    const read = framesOf(page).map((frame) => valuesOf(frame, frame.locator(SECRET_FIELDS)));
    for (const value of (await Promise.all(read)).flat()) if (value) this.#typed.add(value);
  }

  isTyped(value: string): boolean {
    return [...this.#typed].some((secret) => secret.replace(/\s+/g, ' ').trim() === value);
  }

  /** Text of a page, fit for the model. */
  clean(text: string): string {
    const keyed = text
      .replace(IN_QUERY, `$1${HIDDEN}`)
      .replace(IN_JSON, `$1"${HIDDEN}"`)
      .replace(IN_MULTIPART, `$1${HIDDEN}`);
    return defused(redact(withoutSecrets(keyed, this.#searched())));
  }

  /** What a picture of the page must cover. */
  async masks(page: Page): Promise<Locator[]> {
    const searched = this.#searched();
    const pattern = searched.map((secret) => secret.replace(/\W/g, '\\$&')).join('|');
    const masksOf = async (frame: Frame): Promise<Locator[]> => {
      if (!pattern) return [frame.locator(SECRET_FIELDS)];
      // What a field holds is no text of the page.
      const fields = frame.locator('input, textarea');
      const holding = (await valuesOf(frame, fields)).flatMap((value, at) =>
        withoutSecrets(value, searched) === value ? [] : [fields.nth(at)],
      );
      return [frame.locator(SECRET_FIELDS), frame.getByText(new RegExp(pattern)), ...holding];
    };
    return (await Promise.all(framesOf(page).map(masksOf))).flat();
  }

  #searched(): string[] {
    return [...this.cookies, ...[...this.#typed].filter(({ length }) => length >= MIN_SEARCHED_CHARS)];
  }
}
