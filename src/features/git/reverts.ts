// A revert first keeps what it replaces, outside the repository: a record, and the file's bytes beside it.
import { randomUUID, subtle } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ExpectedError } from '../../core/errors.ts';
import type { GitService, Shown } from '../../core/git-service.ts';
import { parseJson } from '../../core/json.ts';
import { formatBytes } from '../../core/text.ts';
import { native } from '../../system/byte-names.ts';
import { fileError, lstatIfExists } from '../../system/call-path.ts';
import type { Git } from '../../system/git.ts';
import { makePrivateFolder, readTextIfExists, writePrivateFile } from '../../system/private-file.ts';
import { foldersDown } from '../../system/repository-top.ts';
import { saveFile } from '../../system/save-file.ts';
import { applyHunk } from './patch.ts';
import { changedSinceShown, checkShown } from './staging.ts';
import { stampOf } from './working-tree.ts';

/** What is at a path. A symbolic link's bytes are its target. */
type Version = { kind: 'missing' } | { kind: 'file' | 'link'; bytes: Buffer; stats: fs.Stats };

type RevertRecord = {
  path: string;
  kind: Version['kind'];
  mode: number;
  /** The fingerprint of what the revert left. A crash leaves none. */
  after?: string;
};

const MAX_BYTES = 100e6;
const KEPT_MS = 30 * 24 * 3600_000;

async function fingerprint(version: Version): Promise<string> {
  if (version.kind === 'missing') return version.kind;
  const hash = await subtle.digest('SHA-256', version.bytes as Uint8Array<ArrayBuffer>);
  return `${version.kind} ${Buffer.from(hash).toString('hex')}`;
}

export class Reverts {
  constructor(
    private readonly git: Git,
    private readonly folder: string,
  ) {}

  async revert(shown: Shown): Promise<void> {
    const { file } = shown;
    if (file.area === 'staged') throw new ExpectedError('This change is staged. Unstage it, then revert it.');
    if (file.area === 'conflict')
      throw new ExpectedError('A conflict cannot be reverted. Edit the file, then stage it.');
    if (file.area !== 'unstaged' && file.area !== 'untracked') throw new ExpectedError('This is no change to revert.');
    if (file.isRepository) throw new ExpectedError(`${file.path} is a repository. Revert its changes from inside it.`);
    const onDisk = path.join(this.git.folder, file.path);
    const stamp = stampOf(onDisk);
    try {
      const part = await checkShown(this.git, shown);
      const before = await this.#look(file.path);
      const mode = before.kind === 'missing' ? 0 : before.stats.mode & 0o7777;
      const record: RevertRecord = { path: file.path, kind: before.kind, mode };
      const name = await this.#keep(record, before);
      try {
        if (stampOf(onDisk) !== stamp) throw changedSinceShown(file.path);
        if (part && before.kind === 'file') {
          const content = applyHunk(before.bytes.toString('latin1'), part.hunk, 'back');
          overwrite(onDisk, Buffer.from(content, 'latin1'), before);
        } else if (file.letter === '?' || file.letter === 'A') fs.unlinkSync(native(onDisk));
        else await this.git.write(['checkout-index', '--force', '-z', '--stdin'], { input: native(`${file.path}\0`) });
      } catch (error) {
        const isUntouched = stampOf(onDisk) === stamp;
        if (isUntouched) this.#forget(name);
        throw error;
      }
      this.#note(name, { ...record, after: await fingerprint(await this.#look(file.path)) });
      // The entry that `git add -N` made would now show as a deletion.
      if (file.letter === 'A') await this.git.write(['reset', '--quiet'], { paths: [file.path] });
    } catch (error) {
      throw fileError(error, file.path);
    }
  }

  async undo(): ReturnType<GitService['undoRevert']> {
    const name = this.#names().at(-1);
    if (!name) return undefined;
    const record = parseJson(readTextIfExists(path.join(this.folder, `${name}.json`)) ?? '') as
      | RevertRecord
      | undefined;
    if (!record) {
      fs.rmSync(path.join(this.folder, `${name}.json`));
      throw new ExpectedError(
        `The latest revert's record is damaged. The file is kept as ${path.join(this.folder, name)}.`,
      );
    }
    try {
      const bytes = await fs.promises.readFile(path.join(this.folder, name));
      const onDisk = path.join(this.git.folder, record.path);
      const stamp = stampOf(onDisk);
      const now = await this.#look(record.path).catch(() => undefined);
      const isAsLeft = now && (await fingerprint(now)) === record.after && stampOf(onDisk) === stamp;
      if (!isAsLeft && record.kind === 'missing') {
        this.#forget(name);
        throw new ExpectedError(`${record.path} has changed since it was brought back, so it is not deleted again.`);
      }
      const beside = isAsLeft ? undefined : this.#freeName(record.path);
      if (isAsLeft) putBack(onDisk, record, bytes, now);
      else putBack(path.join(this.git.folder, beside as string), record, bytes, { kind: 'missing' });
      this.#forget(name);
      return { path: record.path, beside };
    } catch (error) {
      throw fileError(error, record.path);
    }
  }

  /** The first of the folders above `file` that is now something else. */
  #obstacle(file: string): string | undefined {
    const root = this.git.folder;
    const folders = foldersDown(root, path.dirname(path.join(root, file)));
    return folders.find((folder) => lstatIfExists(native(folder))?.isDirectory() === false);
  }

  /** Throws where git would make room for the file by deleting something else. */
  async #look(file: string): Promise<Version> {
    const obstacle = this.#obstacle(file);
    if (obstacle) throw new ExpectedError(`${path.basename(obstacle)} is no longer a folder. Move it away first.`);
    const onDisk = native(path.join(this.git.folder, file));
    const stats = lstatIfExists(onDisk);
    if (!stats) return { kind: 'missing' };
    if (stats.isSymbolicLink()) return { kind: 'link', bytes: fs.readlinkSync(onDisk, 'buffer'), stats };
    if (!stats.isFile()) throw new ExpectedError(`${file} is no longer a file. Move it away first.`);
    if (stats.size > MAX_BYTES) {
      throw new ExpectedError(`${file} is over ${formatBytes(MAX_BYTES)}, too large to keep for an undo. It stays.`);
    }
    return { kind: 'file', bytes: await fs.promises.readFile(onDisk), stats };
  }

  #freeName(file: string): string {
    const base = this.#obstacle(file) ? path.basename(file) : file;
    for (let count = 1; ; count++) {
      const name = `${base}.reverted${count > 1 ? `-${count}` : ''}`;
      if (!lstatIfExists(native(path.join(this.git.folder, name)))) return name;
    }
  }

  /** Oldest first. */
  #names(): string[] {
    const files = fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
    return files.flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []).sort();
  }

  async #keep(record: RevertRecord, version: Version): Promise<string> {
    const names = this.#names();
    for (const old of names) if (Number.parseInt(old, 10) < Date.now() - KEPT_MS) this.#forget(old);
    const name = `${Math.max(Date.now(), Number.parseInt(names.at(-1) ?? '0', 10) + 1)}-${randomUUID()}`;
    try {
      makePrivateFolder(this.folder);
      const bytes = version.kind === 'missing' ? '' : version.bytes;
      await fs.promises.writeFile(path.join(this.folder, name), bytes, { mode: 0o600, flush: true });
      this.#note(name, record);
      return name;
    } catch (error) {
      throw fileError(error, `${this.folder} to keep a copy, so nothing was reverted`);
    }
  }

  #note(name: string, record: RevertRecord): void {
    writePrivateFile(path.join(this.folder, `${name}.json`), JSON.stringify(record));
  }

  #forget(name: string): void {
    for (const file of [`${name}.json`, name]) fs.rmSync(path.join(this.folder, file), { force: true });
  }
}

function overwrite(file: string, bytes: Buffer, old: { bytes: Buffer; stats: fs.Stats }): void {
  if (file.isWellFormed()) saveFile(file, bytes, old);
  else fs.writeFileSync(native(file), bytes);
}

function putBack(file: string, { kind, mode }: RevertRecord, bytes: Buffer, now: Version): void {
  if (kind === 'file' && now.kind === 'file') overwrite(file, bytes, now);
  else {
    if (now.kind !== 'missing') fs.unlinkSync(native(file));
    fs.mkdirSync(native(path.dirname(file)), { recursive: true });
    if (kind === 'link') fs.symlinkSync(bytes, native(file));
    if (kind === 'file') fs.writeFileSync(native(file), bytes, { flag: 'wx', mode });
  }
  if (kind === 'file') fs.chmodSync(native(file), mode);
}
