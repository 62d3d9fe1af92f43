// Builds `dist`: CommonJS chunks that load on demand. esbuild splits only ES modules, and V8's code cache
// takes only scripts on Node 20, so each chunk is split first and converted afterwards.
import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { writeGrammars } from './grammars.mjs';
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

async function toCommonJs(source) {
  const lazy = source.replace(/\bimport\(\s*("\.\/[\w.-]+\.js")\s*\)/g, 'Promise.resolve().then(() => require($1))');
  const root = source.includes('PACKAGE_ROOT') ? 'var PACKAGE_ROOT = require("node:path").dirname(__dirname);\n' : '';
  const { code } = await esbuild.transform(root + lazy, { ...OUTPUT, format: 'cjs', banner: '"use strict";' });
  // esbuild's interop defines a getter for every export of a built-in module, anew in each chunk.
  return code.replace(/__toESM\((require\("node:[\w/]+"\))(?:,1)?\)/g, '{__proto__:$1,default:$1}');
}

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
      'process.env.NODE_ENV': '"production"',
      'process.env.DEV': '"false"',
    },
  };
  const { launch, ...entries } = { ...entryPoints(), ...moreEntries };
  const results = await Promise.all([
    // The launcher loads the other chunks, so it shares none with them.
    esbuild.build({ ...common, entryPoints: { launch } }),
    esbuild.build({
      ...common,
      entryPoints: entries,
      splitting: true,
      plugins: [patchPlugin(patches, assets), ownZodPlugin],
    }),
  ]);

  fs.rmSync(dist, { recursive: true, force: true });
  fs.mkdirSync(dist, { recursive: true });
  const chunks = results.flatMap((result) => result.outputFiles);
  await Promise.all(chunks.map(async (chunk) => fs.writeFileSync(chunk.path, await toCommonJs(chunk.text))));
  for (const [name, bytes] of assets) fs.writeFileSync(path.join(dist, name), bytes);
  await writeGrammars(dist);
  writeNotices(dist, results[1].metafile);
  fs.writeFileSync(path.join(dist, 'build.json'), JSON.stringify({ id }));
}
