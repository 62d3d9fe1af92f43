import path from 'node:path';
import { ExpectedError } from '../../core/errors.ts';
import type { Area, ChangedFile } from '../../core/git-service.ts';
import { slashed } from '../../core/slashed.ts';
import { plural, someOf } from '../../core/text.ts';
import type { PreparedCall } from '../../core/tool.ts';
import { displayPath, resolvePath } from '../../system/files/workspace-path.ts';
import { asText, PATCH_FLAGS, type Section, sectionsOf } from '../../system/git/patch.ts';
import { Git } from '../../system/git/run.ts';
import { type GitStatus, nulRecords, readStatus } from '../../system/git/status.ts';
import { isInside } from '../../system/paths.ts';
import { MAX_DIFF_BYTES } from './describe.ts';
import { changedFiles } from './working-tree.ts';

export interface GitToolSettings {
  root: string;
  secretEnvNames: string[];
  /** Whether the policy keeps this file from the model. */
  hides(file: string): boolean;
}

interface DiffInput {
  path?: string;
  staged?: boolean;
  base?: string;
}

type Named = Pick<ChangedFile, 'path' | 'from'>;

const HEADINGS: [Area, string][] = [
  ['conflict', 'Conflicts'],
  ['staged', 'Staged'],
  ['unstaged', 'Not staged'],
  ['untracked', 'Untracked'],
];
const MAX_UNTRACKED_NAMES = 50;

const quoted = (name: string): string => (/[\p{Cc}\p{Cs}"]/u.test(name) ? JSON.stringify(name) : name);
const leftOut = (count: number): string[] => (count > 0 ? [`Left out, as secret: ${plural(count, 'file')}.`] : []);

/** `named` is what the call itself asked to read, which the policy has allowed. */
function visible<Item extends Named>({ root, hides }: GitToolSettings, items: Item[], named?: string): Item[] {
  const isHidden = (name?: string): boolean => name !== undefined && name !== named && hides(path.resolve(root, name));
  return items.filter((item) => !isHidden(item.path) && !isHidden(item.from));
}

function headline({ branch, commit, upstream, ahead, behind, operation }: GitStatus): string {
  const parts = [
    branch ? `On branch ${branch}` : `Detached at ${commit?.slice(0, 7)}`,
    !commit && 'no commits yet',
    ahead !== undefined && `${ahead} ahead of and ${behind} behind ${upstream}`,
    operation && `in the middle of a ${operation}`,
  ];
  return `${parts.filter(Boolean).join(', ')}.`;
}

function statusLine({ letter, from, path: file, note }: ChangedFile): string {
  return `${letter} ${from ? `${quoted(from)} -> ` : ''}${quoted(file)}${note ? `  (${note})` : ''}`;
}

export function prepareStatus(settings: GitToolSettings): PreparedCall {
  return {
    subject: '',
    effects: [{ kind: 'read', path: settings.root }],
    async run({ signal }) {
      const status = await readStatus(new Git(settings.root, settings.secretEnvNames), { submodules: true, signal });
      const all = changedFiles(status);
      const files = visible(settings, all);
      const groups = HEADINGS.flatMap(([area, heading]) => {
        const lines = files.filter((file) => file.area === area).map(statusLine);
        return lines.length > 0 ? [`${heading}:`, ...lines] : [];
      });
      const lines = [
        headline(status),
        ...(all.length > 0 ? groups : ['No changes.']),
        ...leftOut(all.length - files.length),
      ];
      return { text: lines.join('\n'), summary: files.length > 0 ? plural(files.length, 'change') : 'no changes' };
    },
  };
}

/** Only commits are taken: `HEAD:.env` would name a file that no path of the diff shows. */
async function revisionsOf(git: Git, base: string | undefined, signal: AbortSignal): Promise<string[]> {
  async function commitOf(name: string): Promise<string> {
    const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name || 'HEAD'}^{commit}`];
    const id = name.includes('\0') ? '' : (await git.read(args, { okCodes: [1], signal })).text.trim();
    if (base && !/^\w+$/.test(id)) throw new ExpectedError(`${name || 'HEAD'} is no commit, branch or tag here.`);
    // Before the first commit, everything is compared with the empty tree.
    return id || (await git.read(['hash-object', '-t', 'tree', '--stdin'], { signal })).text.trim();
  }
  const [, from = '', dots, to = ''] = /^(.*?)(?:(\.\.\.?)(.*))?$/s.exec(base ?? '') ?? [];
  return [dots ? `${await commitOf(from)}${dots}${await commitOf(to)}` : await commitOf(from)];
}

/** Without the lines that only git needs. */
function sectionText({ path: file, header, body }: Section): string {
  const facts = header.split('\n').filter((line) => /^(old|new|deleted|rename from|copy from|Binary) /.test(line));
  return [`diff ${quoted(file)}`, ...facts, asText(body).replace(/\n$/, '')].filter(Boolean).join('\n');
}

export function prepareDiff(settings: GitToolSettings, { path: given, staged, base }: DiffInput): PreparedCall {
  const { root } = settings;
  const target = resolvePath(root, given || '.');
  if (!isInside(root, target)) throw new ExpectedError(`${given} lies outside the workspace. Use git in bash there.`);
  const relative = slashed(path.relative(root, target)) || '.';
  return {
    subject: [staged && 'staged', base, given && displayPath(root, target)].filter(Boolean).join(' '),
    effects: [{ kind: 'read', path: target }],
    async run({ signal }) {
      const git = new Git(root, settings.secretEnvNames);
      const [, revisions] = await Promise.all([git.repository(), revisionsOf(git, base, signal)]);
      const run = { paths: [relative], signal, maxBytes: MAX_DIFF_BYTES };
      const showsDisk = !staged && !base?.includes('..');
      const [patch, others] = await Promise.all([
        git.read(['diff', ...PATCH_FLAGS, ...(staged ? ['--cached'] : []), ...revisions], run),
        showsDisk ? git.read(['ls-files', '-z', '--others', '--exclude-standard'], run) : undefined,
      ]);
      const changed = sectionsOf(patch.bytes);
      const untracked = others ? nulRecords(others.bytes).map((file) => ({ path: file })) : [];
      const sections = visible(settings, changed, relative);
      const names = visible(settings, untracked, relative).map((file) => quoted(file.path));
      const lines = [
        ...sections.map(sectionText),
        ...(names.length > 0 ? [`Untracked, so not shown: ${someOf(names, MAX_UNTRACKED_NAMES)}`] : []),
        ...leftOut(changed.length + untracked.length - sections.length - names.length),
      ];
      const count = sections.length + names.length;
      return { text: lines.join('\n') || 'No changes.', summary: count > 0 ? plural(count, 'file') : 'no changes' };
    },
  };
}
