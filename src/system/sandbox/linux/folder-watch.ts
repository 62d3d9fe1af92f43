import fs from 'node:fs';
import path from 'node:path';

export interface Found {
  path: string;
  isFolder: boolean;
  isSocket: boolean;
  /** It stays the same when a folder above is renamed, and changes when a symlink is pointed elsewhere. */
  place: string;
}

interface Folder {
  identity: string;
  changedMs: number;
  watcher: fs.FSWatcher | undefined;
  children: Set<string>;
  found: Found[];
}

export const MAX_FOLDERS = 5000;
/** The kernel drops events beyond about this many, unannounced. */
const QUEUED_EVENTS = 16_000;
const UNSEARCHED = new Set(['.git', 'node_modules', 'site-packages', '__pycache__']);
const UNSEARCHED_PATHS = new Set(['/proc', '/sys', '/dev']);

/** Inode numbers are used again at once, so the time of birth is part of it. */
export const identityOf = (stats: fs.Stats): string => `${stats.ino}-${stats.birthtimeMs}`;

/** Lets the news of every change so far come in. */
export async function hearChanges(): Promise<void> {
  for (let turn = 0; turn < 2; turn++) await new Promise(setImmediate);
}

/** Finds entries under a folder, the nearest first, and from then on looks only where something has changed. */
export class FolderWatch {
  private readonly folders = new Map<string, Folder>();
  private readonly stale = new Set<string>();
  /** Checked by their time of change. The top is among them, as it matters most. */
  private readonly polled = new Set<string>();
  private all: Found[] = [];
  private events = 0;
  isWhole = true;

  constructor(
    readonly root: string,
    private readonly isWanted: (folder: string, entry: fs.Dirent) => boolean,
  ) {}

  /** With `isThorough` it relies on no news from the kernel. */
  found(isThorough = false): Found[] {
    if (!this.folders.has(this.root)) this.stale.add(this.root);
    for (const name of isThorough || this.events > QUEUED_EVENTS ? this.folders.keys() : this.polled) {
      if (this.stat(name)?.ctimeMs !== this.folders.get(name)?.changedMs) this.stale.add(name);
    }
    this.events = 0;
    if (this.stale.size === 0) return this.all;
    for (const name of this.stale) {
      this.stale.delete(name);
      this.list(name);
    }
    this.all = [...this.folders.values()].flatMap((folder) => folder.found);
    return this.all;
  }

  close(): void {
    this.forget(this.root);
  }

  private stat(name: string): fs.Stats | undefined {
    try {
      return fs.lstatSync(name, { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  }

  private forget(name: string): void {
    const folder = this.folders.get(name);
    folder?.watcher?.close();
    this.folders.delete(name);
    this.polled.delete(name);
    for (const child of folder?.children ?? []) this.forget(child);
  }

  private watch(name: string): fs.FSWatcher | undefined {
    try {
      const onEvent = (event: string): void => {
        this.events++;
        if (event === 'rename') this.stale.add(name);
      };
      return fs.watch(name, { persistent: false }, onEvent).on('error', () => this.polled.add(name));
    } catch {
      return undefined;
    }
  }

  private list(name: string): void {
    const stats = this.stat(name);
    const identity = stats?.isDirectory() ? identityOf(stats) : undefined;
    if (identity !== this.folders.get(name)?.identity) this.forget(name);
    if (!stats || !identity) return;
    let folder = this.folders.get(name);
    if (!folder && this.folders.size >= MAX_FOLDERS) {
      this.isWhole = false;
      return;
    }
    folder ??= { identity, changedMs: 0, watcher: this.watch(name), children: new Set(), found: [] };
    folder.changedMs = stats.ctimeMs;
    this.folders.set(name, folder);
    if (!folder.watcher || name === this.root) this.polled.add(name);
    try {
      this.read(name, folder);
    } catch {
      // It keeps what was last seen in it, until it can be read again.
      this.polled.add(name);
    }
  }

  private read(name: string, folder: Folder): void {
    const children = new Set<string>();
    const found: Found[] = [];
    for (const entry of fs.readdirSync(name, { withFileTypes: true })) {
      const [isFolder, isWanted] = [entry.isDirectory(), this.isWanted(name, entry)];
      if (!isFolder && !isWanted) continue;
      const file = path.join(name, entry.name);
      if (isFolder && !UNSEARCHED.has(entry.name) && !UNSEARCHED_PATHS.has(file)) children.add(file);
      if (!isWanted) continue;
      const target = entry.isSymbolicLink() ? fs.readlinkSync(file) : '';
      found.push({
        path: file,
        isFolder,
        isSocket: entry.isSocket(),
        place: `${folder.identity}/${entry.name}/${target}`,
      });
    }
    for (const child of folder.children) if (!children.has(child)) this.forget(child);
    for (const child of children) if (!this.folders.has(child)) this.stale.add(child);
    Object.assign(folder, { children, found });
  }
}
