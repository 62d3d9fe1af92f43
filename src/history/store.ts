import fs from 'node:fs';
import path from 'node:path';
import { ExpectedError, UsageError } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import { tryLock } from '../system/lock.ts';
import { workspaceKey } from '../system/paths.ts';
import { type Header, isHeader } from './record.ts';

const EXTENSION = '.jsonl';
const HEADER_BYTES = 8192;

export interface SessionInfo {
  id: string;
  file: string;
  title: string;
  /** The workspace, unless the file's first line is damaged. */
  cwd?: string;
  updatedAt: Date;
  bytes: number;
}

export function newId(): string {
  return Array.from({ length: 10 }, () => Math.floor(Math.random() * 36).toString(36)).join('');
}

const namesIn = (folder: string): string[] =>
  fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];

const filesIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => (name.endsWith(EXTENSION) ? `${folder}${path.sep}${name}` : []));

const idOf = (file: string): string => path.basename(file, EXTENSION);
const outputFolderOf = (file: string): string => `${file.slice(0, -EXTENSION.length)}.output`;

function describe(file: string, buffer: Buffer = Buffer.allocUnsafe(HEADER_BYTES)): SessionInfo {
  const descriptor = fs.openSync(file, 'r');
  try {
    const { mtime, size } = fs.fstatSync(descriptor);
    const start = buffer.subarray(0, fs.readSync(descriptor, buffer));
    const value = parseJson(start.toString('utf8', 0, Math.max(0, start.indexOf('\n'))).trim());
    const header: Header | undefined = isHeader(value) ? value : undefined;
    return { id: idOf(file), file, title: header?.title ?? '', cwd: header?.cwd, updatedAt: mtime, bytes: size };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The stored sessions, as seen from one workspace. */
export class SessionStore {
  readonly #folder: string;

  constructor(
    private readonly sessionsDir: string,
    readonly root: string,
  ) {
    this.#folder = path.join(sessionsDir, workspaceKey(root));
  }

  fileOf(id: string): string {
    return path.join(this.#folder, `${id}${EXTENSION}`);
  }

  /** Where a session's long command output is kept. */
  outputFolderOf(id: string): string {
    return outputFolderOf(this.fileOf(id));
  }

  /** Newest first, from each file's first line alone. */
  list(scope: 'workspace' | 'all' = 'workspace'): SessionInfo[] {
    const buffer = Buffer.allocUnsafe(HEADER_BYTES);
    const sessions = this.#files(scope).map((file) => describe(file, buffer));
    return sessions.sort((a, b) => b.updatedAt.getTime() - a.updatedAt.getTime());
  }

  /** The one session whose id starts with `prefix`, in this workspace or else in any. */
  find(prefix: string): SessionInfo {
    const matches = (file: string): boolean => prefix !== '' && idOf(file).startsWith(prefix.toLowerCase());
    const here = this.#files('workspace').filter(matches);
    const [file, ...others] = here.length > 0 ? here : this.#files('all').filter(matches);
    if (!file) throw new UsageError(`There is no session "${prefix}". \`oxbow sessions list\` shows the ids.`);
    if (others.length > 0) {
      throw new UsageError(`"${prefix}" fits several sessions: ${[file, ...others].slice(0, 5).map(idOf).join(', ')}.`);
    }
    return describe(file);
  }

  /** Like `find`, for a session that is to go on here. */
  findHere(prefix: string): SessionInfo {
    const session = this.find(prefix);
    if (session.file === this.fileOf(session.id)) return session;
    throw new UsageError(
      `Session ${session.id} belongs to ${session.cwd ?? 'another folder'}. Start Oxbow there, or bring a copy here: ` +
        `oxbow sessions export ${session.id} | oxbow sessions import -`,
    );
  }

  remove({ id, file }: SessionInfo): void {
    const release = tryLock(file);
    if (!release) throw new ExpectedError(`Session ${id} is open in another Oxbow process. Quit that one first.`);
    try {
      fs.rmSync(outputFolderOf(file), { recursive: true, force: true });
      fs.rmSync(file);
    } finally {
      release();
    }
  }

  #files(scope: 'workspace' | 'all'): string[] {
    if (scope === 'workspace') return filesIn(this.#folder);
    return namesIn(this.sessionsDir).flatMap((name) => filesIn(path.join(this.sessionsDir, name)));
  }
}
