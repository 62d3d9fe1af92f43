// What the keys do to the current file or hunk. Each gives the words that report it, if any are needed.
import os from 'node:os';
import path from 'node:path';
import { ExpectedError } from '../../../../core/errors.ts';
import type { Shown } from '../../../../core/git-service.ts';
import { editSessionFile } from '../../terminal/user-editor.ts';
import { confirm } from '../confirm.ts';
import { oneRow } from '../names.ts';
import type { Browser, Review } from './browser.ts';

export type Action = (review: Review, browser: Browser) => Promise<string | undefined>;

const UNDO_HINT = 'z undoes this.';

async function shownIn(browser: Browser): Promise<Shown | undefined> {
  if (!browser.pane) await browser.settled();
  const { pane } = browser;
  if (!pane) return undefined;
  const { file, diff, line } = pane;
  if (browser.isInDiff && pane.anchor !== undefined) {
    throw new ExpectedError('A selection is for a comment. Esc ends it; this key then acts on the hunk.');
  }
  const hasParts = browser.isInDiff && 'MRC'.includes(file.letter);
  return { file, version: diff.version, hunk: hasParts ? line?.hunk : undefined };
}

const stage: Action = async (review, browser) => {
  const shown = await shownIn(browser);
  if (!shown) return undefined;
  const isUnresolved = shown.file.area === 'conflict' && browser.pane?.hasConflictMarkers;
  const title = `${oneRow(shown.file.path)} still has conflict markers. Mark it as resolved?`;
  if (!isUnresolved || (await confirm(review.client, title, 'Stage it as it is'))) await review.service.stage(shown);
  return undefined;
};

const unstage: Action = async ({ service }, browser) => {
  const shown = await shownIn(browser);
  if (shown) await service.unstage(shown);
  return undefined;
};

const revert: Action = async (review, browser) => {
  const shown = await shownIn(browser);
  if (!shown) return undefined;
  const { file, hunk } = shown;
  const name = oneRow(file.path);
  const deletes = file.letter === '?' || file.letter === 'A';
  const asks = hunk === undefined && !file.isRepository && (file.area === 'unstaged' || file.area === 'untracked');
  const title = deletes ? `Delete ${name}?` : `Revert the unstaged changes in ${name}?`;
  if (
    asks &&
    !(await confirm(review.client, title, `${deletes ? 'Delete' : 'Revert'} it, and keep a copy to undo from`))
  ) {
    return undefined;
  }
  await review.service.revert(shown);
  return `${deletes ? 'Deleted' : hunk === undefined ? 'Reverted' : 'Reverted a hunk of'} ${name}. ${UNDO_HINT}`;
};

const undoRevert: Action = async ({ service }) => {
  const undone = await service.undoRevert();
  if (!undone) return 'There is no revert to undo.';
  const name = oneRow(undone.path);
  if (!undone.beside) return `${name} is as it was before the revert.`;
  return `${name} has changed since the revert, and stays. What was reverted is in ${oneRow(undone.beside)}.`;
};

export const edit: Action = async ({ client }, browser) => {
  const file = browser.list.current;
  if (!file) return undefined;
  if (file.letter === 'D' || !file.path.isWellFormed()) return `${oneRow(file.path)} cannot be opened from here.`;
  const [root = ''] = await (await client.session.service('workspace')).folders();
  const name = file.area === 'turn' ? file.path.replace(/^~(?=\/)/, () => os.homedir()) : file.path;
  await editSessionFile(client, path.resolve(root, name), browser.pane?.line?.after);
  return undefined;
};

/** By key. They are the working tree's. */
export const CHANGES: Record<string, Action> = {
  s: stage,
  u: unstage,
  ' ': (review, browser) => (browser.list.current?.area === 'staged' ? unstage : stage)(review, browser),
  a: ({ service }) => service.stageAll().then(() => undefined),
  A: ({ service }) => service.unstageAll().then(() => undefined),
  x: revert,
  z: undoRevert,
};
