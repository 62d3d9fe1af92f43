// What the user, or a parent agent, is told about a worktree.
import { plural, someOf } from '../../core/text.ts';
import { currentBranch } from '../../system/git/branch.ts';
import { tildePath } from '../../system/paths.ts';
import { branchOf, type Worktree } from './record.ts';
import type { Holdings, Kept } from './remove.ts';
import type { Outcome } from './transfer.ts';

/** How the reader runs an action on this worktree: `/worktree back`, or `oxbow worktree back NAME`. */
export type Spelling = (action: string) => string;

const NAMED_FILES = 10;

export const named = (files: string[]): string => someOf(files, NAMED_FILES);

export const destinationOf = ({ record }: Worktree): string => currentBranch(record.checkout) ?? 'your checkout';

export function describeHoldings({ files, commits, ignored, isAdrift }: Holdings, namesFiles = false): string {
  const parts = [
    files.length > 0 && `${plural(files.length, 'changed file')}${namesFiles ? ` (${named(files)})` : ''}`,
    commits > 0 && `${plural(commits, 'commit')}${isAdrift ? ' on no branch' : ''}`,
    ignored.length > 0 && `ignored: ${named(ignored)}`,
  ];
  return parts.filter(Boolean).join(', ') || 'nothing to hand back';
}

export function describeRefusal({ kind, files }: Exclude<Outcome, { kind: 'done' }>, spell: Spelling): string {
  const why = {
    conflict: `Both sides changed ${named(files)}. ${spell('update')} marks the conflicts in the worktree, to be resolved there.`,
    blocked: `In the way: ${named(files)}. Git does not see what is there, or it has just changed. Move it, and try again.`,
    unresolved: `Still to be resolved in the worktree: ${named(files)}. Remove the markers, and each ~checkout file.`,
  };
  return `Nothing was changed. ${why[kind]}`;
}

export function describeDone(worktree: Worktree, outcome: Extract<Outcome, { kind: 'done' }>, isBack: boolean): string {
  const { changes, commits, areCommitsLeft } = outcome;
  const files = changes.map((change) => change.path);
  const what = [commits > 0 && plural(commits, 'commit'), files.length > 0 && plural(files.length, 'changed file')];
  const brought = what.filter(Boolean).join(' and ');
  const where = destinationOf(worktree);
  const list = files.length > 0 ? `: ${named(files)}` : '';
  const lines = [
    brought && (isBack ? `Handed ${brought} back to ${where}${list}.` : `Brought in ${brought} from ${where}${list}.`),
    isBack &&
      areCommitsLeft &&
      `The commits do not merge cleanly into ${where}, so they stay on ${branchOf(worktree)}. What they change is in your files, uncommitted.`,
    !isBack && worktree.record.conflicts.length > 0 && `To resolve: ${named(worktree.record.conflicts)}.`,
  ];
  return lines.filter(Boolean).join('\n') || (isBack ? 'There is nothing to hand back.' : `${where} has nothing new.`);
}

export function describeRemoval({ name }: Worktree, { branch, folder }: Kept): string {
  return [
    `Removed the worktree ${name}.`,
    branch ? ` Its work is kept on the branch ${branch}.` : '',
    folder ? ` Its ignored files are in ${tildePath(folder)}.` : '',
  ].join('');
}

export const conflictPrompt = (files: string[]): string =>
  `The user's checkout was merged into this worktree, and these files conflict: ${files.join(', ')}. Resolve each so ` +
  'that the intent of both sides is kept, and remove the markers. A file without markers was deleted on one side, or ' +
  "has the user's version beside it under a name with ~, which must go once it is settled. Do not commit.";
