// Builds `dist`: CommonJS chunks that load on demand. esbuild splits only ES modules, and V8's code cache
// takes only scripts on Node 20, so each chunk is split first and converted afterwards.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { writeGrammars } from './grammars.mjs';
import { joinChunks } from './join-chunks.mjs';
import { ownZodPlugin } from './mcp-patches.mjs';
import { writeNotices } from './notices.mjs';
import { patchPlugin } from './patch-plugin.mjs';
import { patches } from './patches.mjs';
import { protocolFiles } from './protocol.mjs';

const OUTPUT = {
  target: 'node20.19',
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 400,
  legalComments: 'none',
};

/** Every `NAME.entry.ts` becomes `dist/NAME.js`, which Node can run as a process or a worker. */
function entryPoints() {
  const files = fs.readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.entry.ts'));
  return Object.fromEntries(files.map((file) => [path.basename(file, '.entry.ts'), path.join('src', file)]));
}

/** Changes only with the code that `file` can run, so that what it has cached outlives most updates. */
async function hashOfCode(file) {
  const options = { ...OUTPUT, bundle: true, platform: 'node', format: 'esm', write: false };
  const { outputFiles } = await esbuild.build({ ...options, entryPoints: [file] });
  return createHash('sha256').update(outputFiles[0].contents).digest('hex').slice(0, 16);
}

async function toCommonJs(source) {
  const lazy = source.replace(/\bimport\(\s*("\.\/[\w.-]+\.js")\s*\)/g, 'Promise.resolve().then(() => require($1))');
  const root = source.includes('PACKAGE_ROOT') ? 'var PACKAGE_ROOT = require("node:path").dirname(__dirname);\n' : '';
  const { code } = await esbuild.transform(root + lazy, { ...OUTPUT, format: 'cjs', banner: '"use strict";' });
  // esbuild's interop defines a getter for every export of a built-in module, and a second for each of a chunk's own.
  return code
    .replace(/__toESM\d*\((require\("node:[\w/]+"\))(?:,1)?\)/g, '{__proto__:$1,default:$1}')
    .replace(/module\.exports=__toCommonJS\d*\(\s*(stdin_exports)\)/, 'module.exports=$1');
}

/** esbuild escapes all but what is in regular expressions, and one such character doubles the size of V8's copy. */
const inAscii = (code) =>
  code.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** What the launcher runs. Were it to add the wrapper itself, it would copy each chunk's text. */
const asFunction = (code) => `(function(module,require,__dirname){${inAscii(code)}})`;

/** `moreEntries` (name -> file) add to the product's own, or stand in for them. */
export async function build(id, dist = 'dist', moreEntries = {}) {
  const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  const assets = protocolFiles(dist);
  const common = {
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    outdir: dist,
    write: false,
    metafile: true,
    logLevel: 'warning',
    define: {
      VERSION: JSON.stringify(version),
      BUILD_ID: JSON.stringify(id),
      PROJECTION_ID: JSON.stringify(await hashOfCode('src/history/projection.ts')),
      'process.env.NODE_ENV': '"production"',
      'process.env.DEV': '"false"',
    },
  };
  const { launch, main, ...workers } = { ...entryPoints(), ...moreEntries };
  const split = (entryPoints, prefix = '') =>
    esbuild.build({
      ...common,
      entryPoints,
      splitting: true,
      chunkNames: `${prefix}[name]-[hash]`,
      plugins: [patchPlugin(patches, assets), ownZodPlugin],
    });
  // The launcher loads the other chunks, and a worker must not load joined ones, so neither shares any with `main`.
  // Joining renames a chunk's exports, so a worker's chunk of the same code needs a name of its own.
  const [ofMain, ...others] = await Promise.all([split({ main }), split(workers, 'worker-'), split({ launch })]);
  const apart = others.flatMap(({ outputFiles }) => outputFiles);
  const chunks = [
    ...(await joinChunks(ofMain)).map((chunk) => ({ ...chunk, finish: asFunction })),
    ...apart.map((file) => ({ name: path.basename(file.path), code: file.text, finish: (code) => code })),
  ];

  fs.rmSync(dist, { recursive: true, force: true });
  fs.mkdirSync(dist, { recursive: true });
  await Promise.all(
    chunks.map(async ({ name, code, finish }) =>
      fs.writeFileSync(path.join(dist, name), finish(await toCommonJs(code))),
    ),
  );
  for (const [name, bytes] of assets) fs.writeFileSync(path.join(dist, name), bytes);
  await writeGrammars(dist);
  writeNotices(
    dist,
    [ofMain, ...others].map(({ metafile }) => metafile),
  );
  fs.writeFileSync(path.join(dist, 'build.json'), JSON.stringify({ id }));
}
