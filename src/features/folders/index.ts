import type { Feature } from '../../core/feature.ts';

export interface FoldersOptions {
  addedFolders: string[];
  /** The notes that the model has, or is about to get. */
  notes(): string[];
  tell(note: string): void;
}

const START = 'Folders added to the workspace: ';

function noteOn(folders: string[]): string {
  if (folders.length === 0) return `${START}none any more.`;
  const list = folders.map((folder) => JSON.stringify(folder)).join(', ');
  return `${START}${list}. Work there by absolute path; grep and glob search one when it is their path.`;
}

/** Tells the model of the added folders in a note, so that a change leaves the system prompt as it is. */
export function foldersFeature({ addedFolders, notes, tell }: FoldersOptions): Feature {
  let folders = addedFolders;
  return {
    setAddedFolders(next) {
      folders = next;
    },
    beforeTurn() {
      const told = notes().findLast((note) => note.startsWith(START)) ?? noteOn([]);
      if (told !== noteOn(folders)) tell(noteOn(folders));
    },
  };
}
