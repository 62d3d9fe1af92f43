// Git's plumbing, at the top of one working tree. It runs the repository's filters, and none of its hooks.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ExpectedError } from '../../core/errors.ts';
import { native } from '../../system/files/byte-names.ts';
import { lstatIfExists } from '../../system/files/call-path.ts';
import { configVariables } from '../../system/git/reading.ts';
import { Git, type GitOutput, type GitRun } from '../../system/git/run.ts';
import { nulRecords } from '../../system/git/status.ts';
import { gitFolders } from '../../system/sandbox/repository.ts';

export interface Version {
  mode: string;
  id: string;
}

/** A side without a version has no such file. */
export interface Change {
  path: string;
  before?: Version;
  after?: Version;
}

export const SUBMODULE = '160000';

/** Of the commits that only hold a state, and are on no branch. They need no identity of the user's. */
const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: 'Oxbow',
  GIT_AUTHOR_EMAIL: '',
  GIT_COMMITTER_NAME: 'Oxbow',
  GIT_COMMITTER_EMAIL: '',
};

export const nulList = (items: string[]): Buffer => Buffer.from(native(items.map((item) => `${item}\0`).join('')));

export class Plumbing {
  readonly git: Git;

  constructor(
    readonly top: string,
    secretEnvNames: string[],
    readonly signal?: AbortSignal,
    private readonly indexFile?: string,
  ) {
    this.git = new Git(top, secretEnvNames);
  }

  /** The same, for steps that must not stop half-way. */
  get steady(): Plumbing {
    return new Plumbing(this.top, this.git.secretEnvNames, undefined, this.indexFile);
  }

  get gitDir(): string {
    const [own] = gitFolders(path.join(this.top, '.git'));
    if (!own) throw new ExpectedError(`${this.top} is gone, or its repository is. If that moved: git worktree repair`);
    return own;
  }

  at(top: string): Plumbing {
    return new Plumbing(top, this.git.secretEnvNames, this.signal);
  }

  run(args: string[], run: GitRun = {}): Promise<GitOutput> {
    const settings = configVariables(
      [
        ['core.hooksPath', os.devNull],
        ['core.fsmonitor', ''],
        ['core.safecrlf', 'false'],
        ...(this.indexFile ? [['core.splitIndex', 'false'] as [string, string]] : []),
      ],
      process.env,
    );
    const index: Record<string, string> = this.indexFile ? { GIT_INDEX_FILE: this.indexFile } : {};
    return this.git.write(args, { signal: this.signal, ...run, env: { ...settings, ...index, ...run.env } });
  }

  async line(args: string[], run?: GitRun): Promise<string> {
    return (await this.run(args, run)).text.trim();
  }

  /** `args` must ask for `-z`. */
  async list(args: string[], run?: GitRun): Promise<string[]> {
    return nulRecords((await this.run(args, run)).bytes).filter(Boolean);
  }

  async putInIndex(entries: [file: string, version: Version][]): Promise<void> {
    const input = nulList(entries.map(([file, { mode, id }]) => `${mode} ${id}\t${file}`));
    await this.run(['update-index', '-z', '--index-info'], { input });
  }

  async resolve(revision: string): Promise<string | undefined> {
    return (await this.line(['rev-parse', '--quiet', '--verify', revision], { okCodes: [1] })) || undefined;
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    if (older === newer) return true;
    return (await this.run(['merge-base', '--is-ancestor', older, newer], { okCodes: [1] })).code === 0;
  }

  commit(tree: string, parents: string[], message = 'State of the files'): Promise<string> {
    const from = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
    return this.line(['commit-tree', '--no-gpg-sign', ...from, '-m', message, tree], { env: OWN_IDENTITY });
  }

  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const records = await this.list(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to]);
    const version = (mode = '', id = ''): Version | undefined => (Number(mode) ? { mode, id } : undefined);
    return Array.from({ length: records.length / 2 }, (_, at) => {
      const [oldMode, newMode, oldId, newId] = (records[2 * at] ?? '').slice(1).split(' ');
      return { path: records[2 * at + 1] ?? '', before: version(oldMode, oldId), after: version(newMode, newId) };
    });
  }

  /** Does `work` on an index of its own, so that what the user has staged stays as it is. */
  async withIndex<Result>(start: 'empty' | 'copy', work: (git: Plumbing) => Promise<Result>): Promise<Result> {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'oxbow-index-'));
    try {
      const [own, file] = [path.join(this.gitDir, 'index'), path.join(folder, 'index')];
      // Git compares each file's time with the index's, to know which it must read again.
      if (start === 'copy' && fs.existsSync(own)) fs.cpSync(own, file, { preserveTimestamps: true });
      return await work(new Plumbing(this.top, this.git.secretEnvNames, this.signal, file));
    } finally {
      fs.rmSync(folder, { recursive: true, force: true });
    }
  }

  /** `file` is named from the top. */
  fileAt(file: string): string | Buffer {
    return native(path.join(this.top, file));
  }

  stat(file: string): fs.Stats | undefined {
    return lstatIfExists(this.fileAt(file));
  }

  /** The file or link that stands where `file` needs a folder. */
  obstacleAbove(file: string): string | undefined {
    const folder = path.posix.dirname(file);
    if (folder === '.') return undefined;
    return this.obstacleAbove(folder) ?? (this.stat(folder)?.isDirectory() === false ? folder : undefined);
  }

  /** Whether there is a file or a link that git would know by this path. */
  has(file: string): boolean {
    return this.stat(file)?.isDirectory() === false && !this.obstacleAbove(file);
  }
}
