// Loads the bundle's chunks through V8's code cache, which spares each start the parsing and compiling.
import fs from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import { attempt } from '../core/errors.ts';
import { writePrivateFile } from '../system/files/private-file.ts';
import { userPaths } from '../system/paths.ts';
import type { Main } from './main.entry.ts';

/** The build leaves each chunk as such a function, in ASCII. */
type Wrapper = (module: { exports: unknown }, require: (id: string) => unknown, dirname: string) => void;

interface Chunk {
  module: { exports: unknown };
  script: Script;
  wasCached: boolean;
}

function homeFlag(args: string[]): string | undefined {
  const at = args.findIndex((arg) => arg === '--home' || arg.startsWith('--home='));
  return at < 0 ? undefined : args[at]?.slice('--home='.length) || args[at + 1];
}

const cacheRoot = path.join(userPaths(homeFlag(process.argv)).cache, 'code');
const cacheFolder = path.join(cacheRoot, `${BUILD_ID}-${process.versions.node}-${process.arch}`);
const chunks = new Map<string, Chunk>();

function load(id: string): unknown {
  if (!id.startsWith('./')) return require(id);
  let chunk = chunks.get(id);
  if (!chunk) {
    const name = path.sep + id.slice(2);
    const filename = __dirname + name;
    const cachedData = attempt(() => fs.readFileSync(cacheFolder + name));
    const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
    chunk = { module: { exports: {} }, script, wasCached: script.cachedDataRejected === false };
    chunks.set(id, chunk);
    (script.runInThisContext() as Wrapper)(chunk.module, load, __dirname);
  }
  return chunk.module.exports;
}

const CACHES_KEPT = 4;

function removeOldCaches(): void {
  const folders = fs.readdirSync(cacheRoot).map((name) => path.join(cacheRoot, name));
  folders.sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
  for (const folder of folders.slice(CACHES_KEPT)) fs.rmSync(folder, { recursive: true, force: true });
}

/** A cache holds only the functions that have run, so the first use of each kind adds to every chunk's. */
function saveCodeCache(use: string): void {
  const marker = path.join(cacheFolder, `${use}.done`);
  const isNewUse = !fs.existsSync(marker);
  attempt(() => {
    for (const [id, chunk] of chunks) {
      if (chunk.wasCached && !isNewUse) continue;
      writePrivateFile(path.join(cacheFolder, id), chunk.script.createCachedData());
      chunk.wasCached = true;
    }
    if (!isNewUse) return;
    writePrivateFile(marker, '');
    removeOldCaches();
  });
}

void (load('./main.js') as { main: Main }).main({ saveCodeCache });
