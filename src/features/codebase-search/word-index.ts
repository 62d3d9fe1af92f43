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

export class TooLarge extends Error {}

export class WordIndex {
  readonly #entries = new Map<string, Entry>();
  /** They are not read while the policy hides them. */
  readonly #hidden = new Set<string>();
  /** Whether each watched folder has listed files in it, or below. */
  #folders = new Map<string, boolean>();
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

  /** Lists and checks every file, and relies on no news from the kernel. */
  async sweep(corpus: Corpus): Promise<void> {
    this.corpus = corpus;
    await this.#relist();
    await perform(this.#recheck(), this.signal);
  }

  /** Takes in every change so far. */
  async update(corpus: Corpus): Promise<void> {
    this.corpus = corpus;
    const touched = await perform(this.#watcher.drain());
    if (!touched) return this.sweep(corpus);
    const folders = await perform(this.#follow(touched), this.signal);
    const { argsIn } = corpus.walk;
    if (folders?.length === 0) return;
    if (!folders || !argsIn || folders.length > MAX_LISTED_FOLDERS) return this.sweep(corpus);
    const lists = await Promise.all(folders.map((folder) => listFiles(corpus, this.signal, argsIn(folder))));
    await perform(this.#add(lists.flat()), this.signal);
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

  /** Reads known files again. Gives the folders with new files, or undefined when folders or ignore rules changed. */
  *#follow(touched: Touched): Work<string[] | undefined> {
    const folders = new Set<string>();
    let isReshaped = false;
    for (const file of this.#hidden) if (!this.corpus.walk.hides?.(file)) this.#read(file);
    for (const [folder, names] of touched) {
      for (const name of names) {
        const file = path.join(folder, name);
        const stats = statsOf(file);
        if (RULE_FILES.includes(name) || stats?.isDirectory() || this.#folders.has(file)) isReshaped = true;
        if (this.#entries.has(file)) this.#read(file);
        else if (stats?.isFile() && !this.#hidden.has(file)) folders.add(folder);
        yield;
      }
    }
    // ripgrep lists a folder that it is given, even an ignored one.
    return isReshaped || [...folders].some((folder) => !this.#folders.get(folder)) ? undefined : [...folders];
  }

  /** A file that is made between a listing and the first watch of its folder is found by listing once more. */
  async #relist(): Promise<void> {
    let files = await listFiles(this.corpus, this.signal);
    if (await perform(this.#watchFoldersOf(files), this.signal)) files = await listFiles(this.corpus, this.signal);
    await perform(this.#keepOnly(files), this.signal);
  }

  /** Tells whether it began to watch a folder. */
  *#watchFoldersOf(files: string[]): Work<boolean> {
    if (!this.#watcher.isActive) return false;
    const folders = new Map([[this.corpus.root, true]]);
    for (const [at, file] of files.entries()) {
      for (let folder = path.dirname(file); !folders.has(folder); folder = path.dirname(folder))
        folders.set(folder, true);
      if (at % FILES_PER_STEP === 0) yield;
    }
    let isAnyNew = false;
    for (const [folder, isListed] of folders) {
      this.#watcher.watch(folder);
      isAnyNew ||= !this.#folders.has(folder);
      const names = attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
      // A folder without listed files is either empty so far, or ignored. Files in it tell that it is the latter.
      if (!isListed && names.some((entry) => !entry.isDirectory())) continue;
      for (const entry of names) {
        const child = entry.isDirectory() && entry.name !== '.git' && path.join(folder, entry.name);
        if (child && !folders.has(child)) folders.set(child, false);
      }
      yield;
    }
    for (const folder of this.#folders.keys()) if (!folders.has(folder)) this.#watcher.forget(folder);
    this.#folders = folders;
    return isAnyNew;
  }

  *#keepOnly(files: string[]): Work {
    const listed = new Set(files);
    for (const file of [...this.#entries.keys(), ...this.#hidden]) if (!listed.has(file)) this.#drop(file);
    yield* this.#add(files);
  }

  *#add(files: string[]): Work {
    for (const file of files) {
      if (this.#entries.has(file)) continue;
      this.#read(file);
      yield;
    }
  }

  *#recheck(): Work {
    for (const [file, { changedMs, inode }] of this.#entries) {
      const stats = attempt(() => fs.lstatSync(file));
      if (stats?.ctimeMs !== changedMs || stats.ino !== inode) this.#read(file);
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
