// Patches that make commander, Ink and the Markdown renderer start and draw faster, and change no output.
// tests/build/terminal-patches.test.ts compares each with the original.
import { transformSync } from 'esbuild';
import { ours, replace } from './patch-plugin.mjs';

const SIMPLE_TEXT = ours('src/frontends/tui/terminal/simple-text.ts');
const CONTROL = String.raw`[\x00-\x1f\x7f-\x9f]`;
const prepend = (line, source) => `${line}\n${source}`;
/** Of a WebAssembly module whose memory starts at so many 64 KB pages, and may grow to 2 GB. */
const memorySection = (pages) => String.fromCharCode(5, 7, 1, 1, 0x80 | (pages & 0x7f), pages >> 7, 0x80, 0x80, 2);

/** Each Unicode property in a pattern costs a start up to a millisecond, and ordinary text needs none. */
const propertyPatches = Object.entries({
  'commander/lib/option.js': [[String.raw`/\p{ID_Continue}`, String.raw`flags.includes('...') && /\p{ID_Continue}`]],
  'ink/build/line-update.js': [[String.raw`\p{Control}`, CONTROL]],
  'ink/build/output.js': [[String.raw`!/^\p{Default_`, String.raw`character.value < '\x80' || !/^\p{Default_`]],
  'ink/build/parse-keypress.js': [
    ['const metaKeyCodeRe =', 'const metaKeyCodeRe = () =>'],
    ['metaKeyCodeRe.exec', String.raw`s[0] === '\x1b' && metaKeyCodeRe().exec`],
  ],
  'ink/build/sanitize-ansi.js': [
    [String.raw`\p{Control}`, CONTROL],
    ['const leadingMarksRegex =', 'const leadingMarksRegex = () =>'],
    ['leadingMarksRegex.exec', 'leadingMarksRegex().exec'],
  ],
}).map(([file, changes]) => ({
  name: `${file}: look up Unicode properties only when needed`,
  file,
  apply: (source) => changes.reduce((text, [from, to]) => replace(text, from, to), source),
}));

export const terminalPatches = [
  ...propertyPatches,
  {
    // It fetches its own data: URL, which loads undici, and awaits at the top level, which a script cannot.
    // Its first 16 MB of memory would set off a full garbage collection.
    name: 'yoga: load the wasm from a file, with 1 MB to grow from',
    file: 'yoga-layout/dist/binaries/yoga-wasm-base64-esm.js',
    apply(source, emit) {
      const [, base64] = /base64,([\w+/=]{1000,})/.exec(source);
      const wasm = replace(Buffer.from(base64, 'base64').toString('latin1'), memorySection(256), memorySection(16));
      emit('yoga.wasm', Buffer.from(wasm, 'latin1'));
      return replace(replace(source, base64, ''), 'import.meta.url', 'undefined');
    },
  },
  {
    name: 'yoga: start synchronously',
    file: 'yoga-layout/dist/src/index.js',
    apply: (source) =>
      replace(
        prepend('import { readFileSync } from "node:fs";', source),
        'const Yoga = wrapAssembly(await loadYoga());',
        `const lib = {
          instantiateWasm(imports, done) {
            done(new WebAssembly.Instance(new WebAssembly.Module(readFileSync(PACKAGE_ROOT + "/dist/yoga.wasm")), imports));
            return lib.asm;
          },
        };
        loadYoga(lib);
        const Yoga = wrapAssembly(lib);`,
      ),
  },
  {
    // The rest of the bundle keeps its names, for the stack of a bug report.
    name: 'React: short names',
    file: 'react-reconciler/cjs/react-reconciler.production.js',
    apply: (source) => transformSync(source, { minifyIdentifiers: true }).code,
  },
  {
    name: 'ink: leave out the development tools',
    file: 'ink/build/reconciler.js',
    apply: (source) => replace(source, /^if \(process\.env\['DEV'\] === 'true'\) \{.*?^\}/gms, ''),
  },
  {
    // The global one loads all of Node's performance API.
    name: 'ink and React: a light clock',
    file: /^(ink\/build\/ink|scheduler\/cjs\/scheduler\.production)\.js$/,
    apply: (source) => prepend('const performance = { now: () => process.uptime() * 1000 };', source),
  },
  {
    name: 'ink: load its stack parser only for an error',
    file: 'ink/build/components/ErrorOverview.js',
    apply(source) {
      const [statement, made] = /^const stackUtils = (new StackUtils.*?^\}\));$/ms.exec(source);
      const lazy = `const stackUtils = { parseLine(line) { const StackUtils = require('stack-utils'); return ${made}.parseLine(line); } };`;
      return replace(replace(source, "import StackUtils from 'stack-utils';", ''), statement, lazy);
    },
  },
  {
    // Ink paints every cell of every row for each frame, though most rows are as they were. And where no text
    // overlaps, it paints one character in place of each run between two styles just as it would paint the run.
    name: 'ink: paint a stack of rows by runs, and remember them',
    file: 'ink/build/output.js',
    apply: (source) =>
      replace(
        prepend(
          `import QuickLRU from 'quick-lru'; import { isSimplyStyled } from ${SIMPLE_TEXT};
          const paintedRows = new QuickLRU({ maxSize: 50 });`,
          source,
        ),
        '    get() {',
        String.raw`get() {
          let height = 0;
          const isStacked = ({ type, x, y, text }) => type === 'write' && x === 0 && y === height && (height += text.split('\n').length);
          if (!this.operations.every(isStacked) || height !== this.height) return this.paint();
          const paintBlock = (text, transformers, key) => {
            if (!paintedRows.has(key)) {
              const block = new Output({ width: 0, height: text.split('\n').length });
              block.write(0, 0, text, { transformers });
              paintedRows.set(key, block.paint().output);
            }
            return paintedRows.get(key);
          };
          const blocks = this.operations.map(({ text, transformers }) => {
            const transformed = transformers.reduce((line, transform) => transform(line, 0), text);
            if (transformed !== text || !isSimplyStyled(text)) return paintBlock(text, transformers, text + '\0' + transformed);
            const runs = [];
            const outline = text.replace(/(\x1b.*?m)|[^\x1b\n]+/g, (run, style) => style ?? (runs.push(run), 'x'));
            let next = 0;
            const rows = paintBlock(outline, [], outline).replaceAll('x', () => runs[next++]).split('\n');
            return rows.map((row) => row.trimEnd()).join('\n');
          });
          return { output: blocks.join('\n'), height };
        }
        paint() {`,
      ),
  },
  {
    name: 'ink: sanitize only text that may need it, and remember that',
    file: 'ink/build/sanitize-ansi.js',
    apply: (source) =>
      replace(
        prepend(
          `import QuickLRU from 'quick-lru'; import { isSimplyStyled } from ${SIMPLE_TEXT};
          const known = new QuickLRU({ maxSize: 50 });`,
          source,
        ),
        'export default sanitizeAnsi;',
        'export default (text) => isSimplyStyled(text) ? text : known.get(text) ?? known.set(text, sanitizeAnsi(text)).get(text);',
      ),
  },
  {
    name: 'ink: remember the width of unchanged text',
    file: 'ink/build/render-node-to-output.js',
    apply: (source) =>
      replace(
        source,
        "import widestLine from 'widest-line';",
        `import measureText from './measure-text.js'; const widestLine = (text) => measureText(text).width;`,
      ),
  },
  {
    name: 'load child_process only to start a process',
    file: /^(commander\/lib\/command|terminal-size\/index)\.js$/,
    apply: (source) =>
      replace(
        source,
        /^import .* from 'node:child_process';$/gm,
        `const childProcess = { spawn: (...args) => require('node:child_process').spawn(...args) };
        const execFileSync = (...args) => require('node:child_process').execFileSync(...args);`,
      ),
  },
  {
    name: 'signal-exit: load no assert module',
    file: 'signal-exit/index.js',
    apply: (source) =>
      replace(source, "require('assert')", '{ equal(a, b, message) { if (a != b) throw new Error(message); } }'),
  },
  {
    name: 'segment simple text without Intl',
    file: /^(ink\/build\/line-update|@alcalzone\/ansi-tokenize\/build\/tokenize|(string-width|wrap-ansi|cli-truncate)\/index|slice-ansi\/tokenize-ansi)\.js$/,
    apply: (source) =>
      prepend(
        `import { segmenter as simpleSegmenter } from ${SIMPLE_TEXT};`,
        replace(source, /new Intl\.Segmenter\([^)]*\)/g, 'simpleSegmenter'),
      ),
  },
  {
    name: 'wrap-ansi: measure each character of a long word once',
    file: 'wrap-ansi/index.js',
    apply(source) {
      const shared = replace(
        source,
        'const getTokens = string => {',
        `const getTokens = string => {
        const known = new Map();
        const tokenOf = value => known.get(value) ?? known.set(value, {value, width: getStringWidth(value)}).get(value);`,
      );
      const ascii = replace(shared, '{value: character, width: 1}', 'tokenOf(character)');
      return replace(ascii, '{value: segment, width: getStringWidth(segment)}', 'tokenOf(segment)');
    },
  },
  {
    name: 'string-width: measure simple text without Unicode tables',
    file: 'string-width/index.js',
    apply(source) {
      const lazy = source.replace(/^const (\w+Regex) = (\/.*\\p\{.*\/\w*);$/gm, (_, name, literal) => {
        const [, pattern, flags] = /^\/(.*)\/(\w*)$/.exec(literal);
        return `let ${name}; makers.push(() => { ${name} = new RegExp(${JSON.stringify(pattern)}, "${flags}"); });`;
      });
      const fast = replace(lazy, String.raw`/^[\u0020-\u007E]*$/.test(string)`, 'NARROW_TEXT.test(string)');
      return prepend(
        `import { NARROW_TEXT, simpleWidth } from ${SIMPLE_TEXT}; const makers = [];`,
        replace(
          fast,
          'const eastAsianWidthOptions = {',
          `width = simpleWidth(string) ?? 0; if (width > 0) return width;
          while (makers.length) makers.pop()(); const eastAsianWidthOptions = {`,
        ),
      );
    },
  },
  {
    name: 'marked-terminal: leave out its highlighter, tables, emoji and images',
    file: 'marked-terminal/dist/index.js',
    apply(source) {
      const unused =
        /^import .* from "(cli-table3|node-emoji|supports-hyperlinks|emphasize|image-dimensions|supports-terminal-graphics|node:fs\/promises)";$/gm;
      const lean = replace(replace(source, unused, ''), 'createEmphasize(all)', 'undefined');
      return replace(lean, 'await import("terminal-image")', '{}');
    },
  },
];
