import { expect, test } from 'vitest';
import { listThemes, readTheme } from '../../src/config/themes.ts';
import { tempFolder } from '../support/folders.ts';

const withTheme = (text, file = 'mine.json') => ({ config: tempFolder({ [`themes/${file}`]: text }) });

test('a theme extends a built-in one, however it was saved', async () => {
  const paths = withTheme(
    '\ufeff{\r\n"Extends": "Light",\r\n\r\n"accent": " #F80 ", "bar": "EEEEEE"}\r\n',
    'Mine.JSON',
  );
  expect(await readTheme(paths, 'mine')).toMatchObject({ accent: '#ff8800', bar: '#eeeeee', background: '#ffffff' });
});

test('a file with the name of a built-in theme takes its place', async () => {
  const paths = withTheme('{ "extends": "dark", "good": "#00f" }', 'dark.json');
  expect(await readTheme(paths, 'dark')).toMatchObject({ good: '#0000ff' });
  expect((await listThemes(paths)).filter(({ name }) => name === 'dark')).toHaveLength(1);
});

test.each([
  ['{\n"accent": "#fff",\n}', 'mine.json:3 is not valid JSON'],
  ['[]', 'must hold an object'],
  ['{ "acent": "#fff" }', '"acent" is no key of a theme. Did you mean accent?'],
  ['{ "accent": "red\\u001b[2J" }', 'accent must be a colour such as "#ff8800" or "#f80", not "red\\u001b[2J".'],
  ['{ "accent": 1 }', 'accent must be text in quotes, not 1.'],
  ['{ "extends": "../x" }', 'extends must be one of dark, light'],
  [Buffer.from('{}', 'utf16le'), 'Save it as UTF-8'],
])('%s is refused with its cause, and listed so', async (text, message) => {
  const paths = withTheme(text);
  await expect(readTheme(paths, 'mine')).rejects.toThrow(message);
  expect((await listThemes(paths)).at(-1).fault).toContain(message);
});
