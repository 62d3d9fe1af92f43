// A variable or a header, as a review shows it.
import { isSecretHeader } from './providers.ts';

export const namesKey = (name: string): boolean => isSecretHeader(name) && !/path|file|dir|url|host|sock/i.test(name);

/** A key is hidden, but never what could be code, a path, or a variable that sends one of the user's own. */
export const shownValue = (name: string, value: string): string =>
  namesKey(name) && /^(Bearer |Basic )?\w[\w.+/=:-]*$/i.test(value) ? '(hidden)' : value;
