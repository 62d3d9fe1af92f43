import type { Flags } from '../config/settings.ts';
import { UsageError } from '../core/errors.ts';
import { startLog } from '../system/log.ts';
import { type Paths, userPaths } from '../system/paths.ts';
import { type Place, workspaceRoot } from './place.ts';

/** The command line's options, as commander names them. */
export interface Options extends Flags {
  cwd?: string;
  home?: string;
  continue?: boolean;
  resume?: string | true;
  plan?: boolean;
  worktree?: string | true;
  json?: boolean;
}

/** Where a run takes place. It also starts the log there. */
export function locate(options: Options): { root: string; paths: Paths; flags: Flags } {
  const { model, baseUrl, profile, effort, permissionMode, trust } = options;
  const paths = userPaths(options.home);
  startLog(paths.cache);
  return {
    root: workspaceRoot(options.cwd ?? '.'),
    paths,
    flags: { model, baseUrl, profile, effort, permissionMode, trust },
  };
}

/** The session that `-c` or `-r ID` names. */
export function sessionToResume({ store, root }: Place, options: Options): string | undefined {
  if (typeof options.resume === 'string') return store.findHere(options.resume).id;
  if (!options.continue) return undefined;
  const latest = store.latestOwn();
  if (!latest) throw new UsageError(`There is no session to continue in ${root}. Start one without -c.`);
  return latest.id;
}
