import fs from 'node:fs';
import xterm from '@xterm/headless';
import chalk from 'chalk';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { TEXT_COLOURS } from '../../src/core/theme-service.ts';
import { contrast, indexedColour, rgbOf } from '../../src/frontends/tui/terminal/theme-colours.ts';
import { stylesOf } from '../../src/frontends/tui/terminal/theme-styles.ts';

const FOLDER = new URL('../../config/themes/', import.meta.url);
const THEMES = fs.readdirSync(FOLDER).map((file) => [file, JSON.parse(fs.readFileSync(new URL(file, FOLDER), 'utf8'))]);
const INKS = TEXT_COLOURS.filter((name) => name !== 'foreground');
const { level } = chalk;
afterAll(() => {
  chalk.level = level;
});

const canvasOf = (palette) => ({ foreground: rgbOf(palette.foreground), background: rgbOf(palette.background) });

/** The least contrast that a terminal shows, of each text colour on each background. */
async function leastContrast(styles, { background }) {
  const inks = INKS.map((name) => styles[name]('x')).join('');
  const text = `x${inks}`;
  const rows = [
    inks,
    ...['bar', 'currentMatch', 'match', 'addedRow', 'removedRow'].map((tint) => styles[tint](text)),
    styles.addedRow(styles.addedWords(text) + text),
    styles.removedRow(styles.removedWords(text) + text),
    styles.currentMatch(styles.match(text) + text),
  ];
  const terminal = new xterm.Terminal({ allowProposedApi: true });
  await new Promise((resolve) => terminal.write(rows.join('\r\n'), resolve));
  const colourOf = (value, isRgb) => (isRgb ? [value >> 16, (value >> 8) & 255, value & 255] : indexedColour(value));
  const ratios = rows.flatMap((_, y) => {
    const line = terminal.buffer.active.getLine(y);
    return [...line.translateToString(true)].map((_, x) => {
      const cell = line.getCell(x);
      const behind = cell.isBgDefault() ? background : colourOf(cell.getBgColor(), cell.isBgRGB());
      return contrast(colourOf(cell.getFgColor(), cell.isFgRGB()), behind);
    });
  });
  expect(ratios.length).toBeGreaterThan(150);
  return Math.min(...ratios);
}

test('contrast is that of WCAG', () => {
  expect(contrast(rgbOf('#000000'), rgbOf('#ffffff'))).toBeCloseTo(21);
  expect(contrast(rgbOf('#767676'), rgbOf('#ffffff'))).toBeCloseTo(4.54);
  expect([16, 22, 179, 255].map(indexedColour)).toEqual(['#000000', '#005f00', '#d7af5f', '#eeeeee'].map(rgbOf));
});

test.each(THEMES)('%s is readable as written, and on every tint at both depths', async (_, palette) => {
  const canvas = canvasOf(palette);
  expect(TEXT_COLOURS.filter((name) => contrast(rgbOf(palette[name]), canvas.background) < 4.5)).toEqual([]);
  for (chalk.level of [2, 3])
    expect(await leastContrast(stylesOf(palette, canvas), canvas)).toBeGreaterThanOrEqual(4.5);
});

test('any theme stays readable on any background', async () => {
  const colour = fc.array(fc.nat(255), { minLength: 3, maxLength: 3 });
  const depth = fc.constantFrom(2, 3);
  const property = fc.asyncProperty(fc.constantFrom(...THEMES), colour, colour, depth, async (...chosen) => {
    const [[, palette], foreground, background] = chosen;
    chalk.level = chosen[3];
    const canvas = { foreground, background };
    expect(await leastContrast(stylesOf(palette, canvas), canvas)).toBeGreaterThanOrEqual(4.5);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('sixteen colours keep their meaning, with no tints and no yellow on white', () => {
  chalk.level = 1;
  for (const [file, palette] of THEMES) {
    const { good, bad, warning, addedRow } = stylesOf(palette, canvasOf(palette));
    const codes = [good, bad, warning, addedRow].map((style) => Number(/\d+/.exec(style('x'))));
    expect(codes, file).toEqual([32, 31, file === 'light.json' ? 35 : 33, 32]);
  }
});
