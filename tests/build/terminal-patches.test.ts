import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import cliTruncate from 'cli-truncate';
import * as esbuild from 'esbuild';
import fc from 'fast-check';
import * as ink from 'ink';
import { Marked } from 'marked';
import { markedTerminal } from 'marked-terminal';
import { createElement } from 'react';
import stringWidth from 'string-width';
import { beforeAll, expect, test } from 'vitest';
import wrapAnsi from 'wrap-ansi';
import { patchPlugin, replace } from '../../scripts/build/patch-plugin.mjs';
import { terminalPatches } from '../../scripts/build/terminal-patches.mjs';
import { NARROW_TEXT, segmenter, simpleWidth } from '../../src/frontends/tui/terminal/simple-text.ts';

const original = { cliTruncate, ink, markedTerminal, createElement, stringWidth, wrapAnsi };
let patched = original;

beforeAll(async () => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'oxbow-patched-'));
  const assets = new Map();
  await esbuild.build({
    stdin: {
      resolveDir: process.cwd(),
      contents: `export * as ink from 'ink'; export { createElement } from 'react';
        export { markedTerminal } from 'marked-terminal'; export { default as cliTruncate } from 'cli-truncate';
        export { default as stringWidth } from 'string-width'; export { default as wrapAnsi } from 'wrap-ansi';`,
    },
    outfile: path.join(root, 'dist', 'patched.cjs'),
    bundle: true,
    platform: 'node',
    define: { PACKAGE_ROOT: JSON.stringify(root) },
    plugins: [patchPlugin(terminalPatches, assets)],
  });
  for (const [name, bytes] of assets) fs.writeFileSync(path.join(root, 'dist', name), bytes);
  patched = createRequire(import.meta.url)(path.join(root, 'dist', 'patched.cjs'));
  return () => fs.rmSync(root, { recursive: true });
});

const PIECES = [
  'word',
  ' ',
  ' ',
  'é',
  'e\u0301',
  'Ж',
  '─',
  '✓',
  '⠋',
  '©',
  '©\ufe0f',
  '日本',
  '한',
  '👍🏽',
  '👩‍👩‍👧',
  '🇫🇷',
  '1\u20e3',
  '\u00ad',
  '\r\n',
  '\n',
  '\t',
  '\x1b[1m',
  '\x1b[22m',
];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(''));
const widths = fc.integer({ min: 2, max: 14 });
const SEEDED = { seed: 3, numRuns: 300 };

test('every character on the fast path is one cell and one grapheme', () => {
  const narrow = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter((char) =>
    NARROW_TEXT.test(char),
  );
  expect(narrow.length).toBeGreaterThan(1000);
  expect(narrow.filter((char) => stringWidth(char) !== 1)).toEqual([]);
  const text = narrow.map((char) => `a${char}${char}`).join('');
  const graphemes = (own) => Array.from(own.segment(text), ({ segment, index }) => `${index}${segment}`);
  expect(graphemes(segmenter)).toEqual(graphemes(new Intl.Segmenter()));
});

test('each simple character has its width, and joins no neighbour', () => {
  const all = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter(simpleWidth);
  const full = new Intl.Segmenter();
  const differs = (one, at) => {
    const text = `${one}${all.at(at - 1)}${one}a${one}`;
    return simpleWidth(one) !== stringWidth(one) || [...full.segment(text)].length !== text.length;
  };
  // Ideographs and syllables are alike, so a sample of them will do.
  expect(all.filter((one, at) => (one < '\u4e00' || one > '\ud7a3' || at % 27 === 0) && differs(one, at))).toEqual([]);
  expect(patched.stringWidth('a界。한')).toBe(7);
});

test('text is measured, wrapped and cut as before', () => {
  const results = (lib, text, width) => [
    lib.stringWidth(text),
    lib.wrapAnsi(text, width, { hard: true }),
    lib.cliTruncate(text, width),
  ];
  fc.assert(
    fc.property(
      texts,
      widths,
      (text, width) => void expect(results(patched, text, width)).toEqual(results(original, text, width)),
    ),
    SEEDED,
  );
});

test('Ink lays out and draws as before', () => {
  const draw = ({ ink: { Box, Text, renderToString }, createElement: element }, text, width) =>
    renderToString(
      element(
        Box,
        { borderStyle: 'round', gap: 1 },
        element(Box, { width }, element(Text, {}, text)),
        element(Text, {}, text),
      ),
    );
  fc.assert(
    fc.property(
      texts,
      widths,
      (text, width) => void expect(draw(patched, text, width)).toBe(draw(original, text, width)),
    ),
    { ...SEEDED, numRuns: 60 },
  );
});

test('Ink draws a column of rows as before, also from memory', () => {
  const draw = ({ ink: { Box, Text, renderToString }, createElement: element }, rows, columns) => {
    const children = rows.map(([text, bold]) => element(Text, { wrap: 'truncate', bold }, text));
    return renderToString(element(Box, { flexDirection: 'column' }, ...children), { columns });
  };
  const styles = ['1', '22', '2', '31', '39', '0', '', '38;2;1;2;3', '1;44', '49'].map((codes) => `\x1b[${codes}m`);
  const pieces = fc.constantFrom('x', '$&m', ' ', ' ', '\u00a0', '─', '日本', '\n', ...styles);
  const styled = fc.array(pieces, { maxLength: 12, size: 'max' }).map((some) => some.join(''));
  const rows = fc.array(fc.tuple(fc.oneof(texts, styled, styled), fc.boolean()), { maxLength: 4 });
  const property = fc.property(rows, widths, (own, columns) => {
    expect([draw(patched, own, columns), draw(patched, own, columns)]).toEqual(
      Array(2).fill(draw(original, own, columns)),
    );
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test('a layout that outgrows Yoga’s first memory is as before', () => {
  const draw = ({ ink: { Box, Text, renderToString }, createElement: element }) => {
    const rows = Array.from({ length: 3000 }, (_, at) => element(Box, { key: at }, element(Text, {}, at)));
    return renderToString(element(Box, { flexDirection: 'column' }, rows), { columns: 8 });
  };
  expect(draw(patched)).toBe(draw(original));
});

test('marked-terminal renders inline Markdown as before', () => {
  const render = (lib) =>
    new Marked(lib.markedTerminal({ emoji: false, hyperlinks: false })).parse('**a** _b_ `c:d` [e](f) ~~g~~ :smile:');
  expect(render(patched)).toBe(render(original));
});

test('a patch whose text is gone fails', () => {
  expect(() => replace('new text', 'old text', '')).toThrow('is gone');
});
