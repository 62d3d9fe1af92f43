import { UsageError } from '../../core/errors.ts';

/** Whisper's codes. `jw` is Javanese, and only the large models know `yue`. */
export const LANGUAGES = (
  'af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht hu hy id is ' +
  'it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd si sk ' +
  'sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh'
).split(' ');

export const languageName = (code: string): string =>
  new Intl.DisplayNames('en', { type: 'language' }).of(code) ?? code;

/** Takes `de`, `de-AT` or `German`. Undefined stands for `auto`. */
export function languageCode(given: string): string | undefined {
  const name = given.trim().toLowerCase();
  if (name === 'auto') return undefined;
  const code =
    LANGUAGES.find((known) => known === name.split(/[-_]/)[0]) ??
    LANGUAGES.find((known) => languageName(known).toLowerCase() === name);
  if (code) return code;
  throw new UsageError(`Whisper knows no language "${given}". Give a code such as de, an English name, or auto.`);
}
