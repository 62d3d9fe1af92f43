import path from 'node:path';
import { isInside } from '../system/paths.ts';
import { resolvePath } from '../system/workspace-path.ts';

export interface PlaceOptions {
  root: string;
  /** They count as part of the workspace. */
  addedFolders: string[];
  /** Folders outside the workspace that may be read unasked. */
  readable: string[];
  /** Oxbow's config and data folders. They count as outside even when they lie in the workspace. */
  ownFolders: string[];
}

/** Where a path lies. Every path given to it is absolute and free of symlinks. */
export interface Places {
  root: string;
  isOwn(file: string): boolean;
  isInWorkspace(file: string): boolean;
  isReadable(file: string): boolean;
  /** One of Oxbow's own folders that a search of `folder` would enter. */
  ownFolderUnder(folder: string): string | undefined;
  /** A file of the workspace that can run code or change Oxbow's behaviour, so that no blanket rule covers it. */
  isProtected(file: string): boolean;
}

// Some file systems ignore case, and Windows also trailing dots and stream names.
const PROTECTED_NAME = /^\.(?:git|oxbow|envrc|env(?:\.(?!(?:example|sample|template)$).*)?)[. ]*(?::.*)?$/i;

export function createPlaces(options: PlaceOptions): Places {
  const real = (folder: string): string => resolvePath(options.root, folder);
  const root = real('.');
  const readable = options.readable.map(real);
  const own = options.ownFolders.map(real);
  // A workspace deeper within one of our folders is still a workspace.
  const ownWithin = own.filter((folder) => isInside(root, folder));
  const isInWorkspace = (file: string): boolean =>
    isInside(root, file) && !ownWithin.some((folder) => isInside(folder, file));

  return {
    root,
    isInWorkspace,
    isOwn: (file) => own.some((folder) => isInside(folder, file)),
    isReadable: (file) => isInWorkspace(file) || readable.some((folder) => isInside(folder, file)),
    ownFolderUnder: (folder) => ownWithin.find((candidate) => isInside(folder, candidate)),
    isProtected: (file) =>
      path
        .relative(root, file)
        .split(path.sep)
        .some((name) => PROTECTED_NAME.test(name)),
  };
}
