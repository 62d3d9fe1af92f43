// Keeps the words of every file in memory, and follows the changes that anyone makes.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../core/errors.ts';
import { statsOf } from '../../system/file-stamp.ts';
import { type Touched, Watcher } from '../../system/watcher.ts';
import { perform, type Work } from '../../system/work.ts';
import { type Corpus, listFiles, MAX_FILE_BYTES, namesOf, readInto, type Tally } from './corpus.ts';
import { countIn, KeyMaker, type KeyRange } from './word-keys.ts';

/** About 100 MB. */
const MAX_BYTES = 100e6;
const BYTES_PER_FILE = 500;
/** With new files in more folders than this, one listing of everything is quicker. */
const MAX_LISTED_FOLDERS = 4;
/** Bounds the watches in a tree that only a global ignore file hides. */
const MAX_DOUBTFUL_FOLDERS = 300;
/** A file that changed so lately may change again within one tick of the disk's clock. */
const RACY_MS = 2000;
const FILES_PER_STEP = 512;
const RULE_FILES = ['.gitignore', '.ignore', '.rgignore', '.git'];
const NO_WORDS = new Uint32Array();

interface Entry {
  words: Uint32Array;
  /** NaN when it must be read again. */
  changedMs: number;
  inode: number;
}

function countInto(counts: Uint8Array, entries: Entry[], ranges: (KeyRange | undefined)[]): void {
  let at = 0;
  for (const { words } of entries) {
    for (const range of ranges) counts[at++] = range ? countIn(words, range[0], range[1]) : 0;
  }
}

/** Quicker than `isInside`, for paths that are tidy. */
function holder(top: string): (file: string) => boolean {
  const prefix = path.join(top, path.sep);
  return (file) => file.startsWith(prefix) || file === top;
}

export class TooLarge extends Error {}

export class WordIndex {
  readonly #entries = new Map<string, Entry>();
  /** They are not read while the policy hides them. */
  readonly #hidden = new Set<string>();
  /** Whether each watched folder has listed files in it, or below. */
  readonly #folders = new Map<string, boolean>();
  readonly #watcher: Watcher;
  readonly #buffer = Buffer.allocUnsafe(MAX_FILE_BYTES);
  readonly #keys = new KeyMaker(MAX_FILE_BYTES);
  #bytes = 0;
  /** In the order of `#entries`, until a file comes or goes. */
  #listing?: Omit<Tally, 'counts'>;

  constructor(
    private corpus: Corpus,
    private readonly signal: AbortSignal,
  ) {
    this.#watcher = new Watcher([corpus.root]);
    signal.addEventListener('abort', () => this.#watcher.close());
  }

  /** Lists and checks every file below `top`, and relies on no news from the kernel. */
  async sweep(corpus: Corpus, top = corpus.root): Promise<void> {
    this.corpus = corpus;
    const list = (): Promise<string[]> => listFiles(corpus, this.signal, corpus.walk.argsIn?.(top));
    let files = await list();
    // A file that is made between a listing and the first watch of its folder is found by listing once more.
    if (await perform(this.#watchFoldersOf(files, top), this.signal)) files = await list();
    await perform(this.#takeListing(files, top), this.signal);
  }

  /** Takes in every change so far. */
  async update(corpus: Corpus): Promise<void> {
    this.corpus = corpus;
    const touched = await perform(this.#watcher.drain());
    if (!touched) return this.sweep(corpus);
    const { grown, reshaped } = await perform(this.#follow(touched), this.signal);
    if (grown.length + reshaped.length === 0) return;
    const { argsIn } = corpus.walk;
    if (!argsIn) return this.sweep(corpus);
    if (reshaped.length > 0 || grown.length > MAX_LISTED_FOLDERS) {
      return this.sweep(corpus, this.#listedAbove([...grown, ...reshaped]));
    }
    const lists = grown.map((folder) => listFiles(corpus, this.signal, ['--max-depth=1', ...argsIn(folder)]));
    await perform(this.#add((await Promise.all(lists)).flat()), this.signal);
  }

  /** Of every file, since its path may have the words. A term without a range counts nowhere. */
  *tally(ranges: (KeyRange | undefined)[]): Work<Tally> {
    if (!this.#listing) {
      const files = [...this.#entries.keys()];
      this.#listing = { files, names: namesOf(this.corpus.root, files) };
    }
    const counts = new Uint8Array(this.#entries.size * ranges.length);
    const entries = [...this.#entries.values()];
    for (let from = 0; from < entries.length; from += FILES_PER_STEP) {
      countInto(counts.subarray(from * ranges.length), entries.slice(from, from + FILES_PER_STEP), ranges);
      yield;
    }
    return { ...this.#listing, counts };
  }

  /** Reads known files again. Gives the folders with new files, and those whose folders or ignore rules changed. */
  *#follow(touched: Touched): Work<{ grown: string[]; reshaped: string[] }> {
    const [grown, reshaped] = [new Set<string>(), new Set<string>()];
    for (const file of this.#hidden) if (!this.corpus.walk.hides?.(file)) this.#read(file);
    for (const [folder, names] of touched) {
      for (const name of names) {
        const file = path.join(folder, name);
        const stats = statsOf(file);
        if (RULE_FILES.includes(name) || stats?.isDirectory() || this.#folders.has(file)) reshaped.add(folder);
        if (this.#entries.has(file)) this.#read(file);
        else if (stats?.isFile() && !this.#hidden.has(file)) (this.#folders.get(folder) ? grown : reshaped).add(folder);
        yield;
      }
    }
    return { grown: [...grown], reshaped: [...reshaped] };
  }

  /** The deepest folder that holds them all and is known not to be ignored: ripgrep lists any that it is given. */
  #listedAbove(folders: string[]): string {
    let top = folders[0] as string;
    while (top !== this.corpus.root && !(this.#folders.get(top) && folders.every(holder(top)))) top = path.dirname(top);
    return top;
  }

  /** Tells whether it began to watch a folder. */
  *#watchFoldersOf(files: string[], top: string): Work<boolean> {
    if (!this.#watcher.isActive) return false;
    const folders = new Map([[top, true]]);
    for (const [at, file] of files.entries()) {
      for (let folder = path.dirname(file); !folders.has(folder); folder = path.dirname(folder))
        folders.set(folder, true);
      if (at % FILES_PER_STEP === 0) yield;
    }
    let isAnyNew = false;
    let doubts = 0;
    for (const [folder, isListed] of folders) {
      this.#watcher.watch(folder);
      isAnyNew ||= !this.#folders.has(folder);
      const names = attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
      const children = names.filter((entry) => entry.isDirectory() && entry.name !== '.git');
      yield;
      // Files that are not listed are ignored, either each by its name or with their whole folder.
      const isDoubtful = !isListed && children.length > 0 && children.length < names.length;
      if (isDoubtful && (++doubts > MAX_DOUBTFUL_FOLDERS || this.corpus.walk.ignores?.(folder))) continue;
      for (const { name } of children) {
        const child = path.join(folder, name);
        if (!folders.has(child)) folders.set(child, false);
      }
    }
    for (const folder of [...this.#folders.keys()].filter(holder(top))) {
      if (folders.has(folder)) continue;
      this.#watcher.forget(folder);
      this.#folders.delete(folder);
    }
    for (const [folder, isListed] of folders) this.#folders.set(folder, isListed);
    return isAnyNew;
  }

  /** `files` are all that are below `top` now. */
  *#takeListing(files: string[], top: string): Work {
    const listed = new Set(files);
    for (const file of [...this.#entries.keys(), ...this.#hidden].filter(holder(top))) {
      if (!listed.has(file)) this.#drop(file);
    }
    for (const file of files) {
      const entry = this.#entries.get(file);
      const stats = entry && attempt(() => fs.lstatSync(file));
      if (!stats || stats.ctimeMs !== entry.changedMs || stats.ino !== entry.inode) this.#read(file);
      yield;
    }
  }

  *#add(files: string[]): Work {
    for (const file of files) {
      if (this.#entries.has(file)) continue;
      this.#read(file);
      yield;
    }
  }

  #read(file: string): void {
    const isHidden = this.corpus.walk.hides?.(file);
    const read = isHidden ? undefined : readInto(this.#buffer, file);
    if (!read?.stats.isFile()) {
      this.#drop(file);
      if (isHidden) this.#hidden.add(file);
      return;
    }
    const { ctimeMs, ino } = read.stats;
    const words = read.bytes ? this.#keys.entriesOf(read.bytes) : NO_WORDS;
    this.#bytes += words.byteLength - (this.#entries.get(file)?.words.byteLength ?? -BYTES_PER_FILE);
    if (this.#bytes > MAX_BYTES) throw new TooLarge();
    if (!this.#entries.has(file)) this.#listing = undefined;
    this.#hidden.delete(file);
    this.#entries.set(file, { words, changedMs: Date.now() - ctimeMs < RACY_MS ? Number.NaN : ctimeMs, inode: ino });
  }

  #drop(file: string): void {
    const entry = this.#entries.get(file);
    if (entry) this.#bytes -= entry.words.byteLength + BYTES_PER_FILE;
    if (this.#entries.delete(file)) this.#listing = undefined;
    this.#hidden.delete(file);
  }
}
