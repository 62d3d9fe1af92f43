// Folders of text in a git repository, read and written as objects: no checkout, filter, hook or link takes part.
import os from 'node:os';
import { UsageError } from '../../core/errors.ts';
import { configVariables } from '../../system/git/reading.ts';
import { Git, type GitOutput, type GitRun } from '../../system/git/run.ts';
import { type Files, filesOf, isIgnored, refuseLarge } from './files.ts';

export interface Commit {
  id: string;
  date: string;
  subject: string;
}

const SETTINGS = { 'core.hooksPath': os.devNull, 'core.fsmonitor': 'false', 'log.showSignature': 'false' };

export class GitStore {
  readonly #git: Git;
  readonly #env: Record<string, string>;

  /** `gitDir` is named, so that a repository around `folder` is never taken for it. */
  constructor(folder: string, gitDir: string, secretEnvNames: string[]) {
    this.#git = new Git(folder, secretEnvNames);
    this.#env = { GIT_DIR: gitDir, GIT_NO_LAZY_FETCH: '1', ...configVariables(Object.entries(SETTINGS), {}) };
  }

  run(args: string[], run: GitRun = {}): Promise<GitOutput> {
    return this.#git.write(args, { ...run, env: this.#env });
  }

  /** Undefined when `revision` names no commit. */
  async resolve(revision: string): Promise<string | undefined> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
    return (await this.run(args, { okCodes: [1, 128] })).text.trim() || undefined;
  }

  /** The files under the folder `place`, or that one file under the name ''. Empty when there is nothing. */
  async texts(commit: string, place: string): Promise<[string, string][]> {
    const { text } = await this.run(['ls-tree', '-r', '-l', '-z', '--full-tree', commit], { paths: [place] });
    const blobs = [...text.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)]
      .map(([, mode = '', id, size, file = '']) => ({ mode, id, size: Number(size), file }))
      .map((blob) => ({ ...blob, name: place === '.' ? blob.file : blob.file.slice(place.length + 1) }))
      .filter(({ name }) => !isIgnored(name));
    const special = blobs.find(({ mode }) => !mode.startsWith('100'));
    if (special) throw new UsageError(`${special.file} is a link or a submodule. Only plain files are taken.`);
    if (blobs.length === 0) return [];
    refuseLarge(
      blobs.length,
      blobs.reduce((sum, { size }) => sum + size, 0),
    );
    const { bytes } = await this.run(['cat-file', '--batch'], { input: blobs.map(({ id }) => `${id}\n`).join('') });
    let end = -1;
    return blobs.map(({ name, size }) => {
      const start = bytes.indexOf('\n', end + 1) + 1;
      end = start + size;
      return [name, bytes.toString('utf8', start, end)];
    });
  }

  async files(commit: string, folder: string): Promise<Files> {
    return filesOf(await this.texts(commit, folder));
  }

  /** On the current branch. Each of `places` is replaced by a file's text, or by a folder's files. */
  async commit(places: Record<string, Files | string>, message: string): Promise<string> {
    const [parent, branch, identity] = await Promise.all([
      this.resolve('HEAD'),
      this.run(['symbolic-ref', '--quiet', 'HEAD'], { okCodes: [1] }),
      this.run(['var', 'GIT_COMMITTER_IDENT'], { okCodes: [128] }),
    ]);
    if (branch.code !== 0) throw new UsageError(`${this.#git.folder} is on no branch. Switch to one with git.`);
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
    const put = (file: string, text: string): string => `M 100644 inline ${file}\n${data(text)}`;
    const lines = [
      `commit ${branch.text.trim()}`,
      `committer ${identity.text.trim() || `Oxbow <> ${Math.floor(Date.now() / 1000)} +0000`}`,
      data(`${message}\n`),
      ...(parent ? [`from ${parent}`] : []),
      ...Object.entries(places).flatMap(([place, content]) =>
        typeof content === 'string'
          ? put(place, content)
          : [`D ${place}`, ...[...content].map(([file, text]) => put(`${place}/${file}`, text))],
      ),
    ];
    await this.run(['fast-import', '--quiet'], { input: `${lines.join('\n')}\n` });
    return (await this.resolve('HEAD')) as string;
  }

  /** Newest first. */
  async log(folder?: string): Promise<Commit[]> {
    if (!(await this.resolve('HEAD'))) return [];
    const { text } = await this.run(['log', '--format=%h%x00%cI%x00%s'], { paths: folder ? [folder] : undefined });
    return [...text.matchAll(/^(\w+)\0(.*)\0(.*)$/gm)].map(([, id = '', date = '', subject = '']) => ({
      id,
      date,
      subject,
    }));
  }
}
