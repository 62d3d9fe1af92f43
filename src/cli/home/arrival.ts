// The first start in a project whose sessions and memories came from another machine.
import fs from 'node:fs';
import path from 'node:path';
import { inert, shellWord } from '../../core/text.ts';
import { describeError, isExpected } from '../../system/log.ts';
import { workspaceKey } from '../../system/paths.ts';
import { projectRoot } from '../../system/worktree-origin.ts';
import { describeWorkspace, isHere, nameOf, readManifest, type Workspace } from './manifest.ts';
import type { Home } from './survey.ts';

/** What `oxbow home link` calls it. */
export const labelOf = (workspace: Workspace): string => workspace.project ?? workspace.key;

/** Those that are surely the project `here`, and those that only have its name. */
export function matchesOf(all: Workspace[], here: Workspace): { sure: Workspace[]; likely: Workspace[] } {
  const top = { key: workspaceKey(here.project as string) };
  const waiting = all.filter((each) => each.key !== top.key && !isHere(each));
  const isSure = ({ remote, fromHome }: Workspace): boolean =>
    remote && here.remote ? remote === here.remote : fromHome !== undefined && fromHome === here.fromHome;
  const hasName = (each: Workspace): boolean =>
    nameOf(each.project ? { key: workspaceKey(each.project.replaceAll('\\', '/')) } : each) === nameOf(top);
  return { sure: waiting.filter(isSure), likely: waiting.filter(hasName) };
}

/** Gives what to tell the user. A failure keeps no session from starting. */
export async function adoptProject(home: Home, root: string): Promise<string[]> {
  try {
    const here = describeWorkspace(projectRoot({ paths: home, root }));
    const { sure, likely } = matchesOf(readManifest(home)?.workspaces ?? [], here);
    if (sure[0]) {
      const results = await (await import('./link.ts')).linkProject(home, sure, here.project as string);
      const failure = results.find(({ outcome }) => outcome === 'failed');
      if (failure) return [inert(`Could not bring ${failure.name} over from ${labelOf(sure[0])}. ${failure.why}`)];
      return [inert(`This project was at ${labelOf(sure[0])}. Its sessions and memories are here now.`)];
    }
    const hasSessions = fs.existsSync(path.join(home.sessions, here.key));
    if (!likely[0] || hasSessions) return [];
    const way = `oxbow home link ${shellWord(labelOf(likely[0]))}`;
    return [inert(`If this project came from another machine, this brings its sessions and memories: ${way}`)];
  } catch (error) {
    if (!isExpected(error)) throw error;
    return [describeError(error)];
  }
}
